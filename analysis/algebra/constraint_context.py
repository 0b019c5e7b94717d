"""The input of the prover: facts, relations and guards of the values that reach an op.

These records hold no reference to the IR, so structurally equal ops produce equal records and share
one cache entry. Each relation holds over unbounded integers at the queried program point, and each
divisor in it is positive there.

Tuples of different classes compare equal, so each relation carries its `kind`.
"""

from typing import NamedTuple

from ..domains.integers.strided_interval import StridedInterval
from .linear import Linear


class Equal(NamedTuple):
    value: Linear
    kind: str = "equal"


class Minimum(NamedTuple):
    results: tuple[Linear, ...]
    kind: str = "minimum"


class Maximum(NamedTuple):
    results: tuple[Linear, ...]
    kind: str = "maximum"


class Induction(NamedTuple):
    """`max(lowers) + k * step` for some `k >= 0`, and less than every upper. `step >= 1`."""

    lowers: tuple[Linear, ...]
    uppers: tuple[Linear, ...]
    step: Linear
    kind: str = "induction"


Relation = Equal | Minimum | Maximum | Induction


class Variable(NamedTuple):
    """An SSA value. Variable i of `relation` refers to the earlier variable `operands[i]`."""

    fact: StridedInterval
    relation: Relation | None = None
    operands: tuple[int, ...] = ()


class Guard(NamedTuple):
    """`value >= 0`, or `value == 0`. Variable i of `value` is the variable `operands[i]`."""

    value: Linear
    operands: tuple[int, ...]
    is_equality: bool = False


class ConstraintContext(NamedTuple):
    variables: tuple[Variable, ...]
    guards: tuple[Guard, ...] = ()
