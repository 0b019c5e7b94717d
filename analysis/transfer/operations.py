"""Fixed-width arithmetic, shared by the `arith`, `index` and `llvm` dialects."""

from collections.abc import Callable, Iterable
from functools import lru_cache

from ..algebra.constraint_context import Equal, Maximum, Minimum
from ..algebra.queries import prove_extremum, prove_fact
from ..domains.integers import operations
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.operations import Flags
from ..domains.integers.strided_interval import StridedInterval
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, TransferFunction, ValueState
from .affine import CORRELATION_DEPTH, drop_dominated_results
from .relations import LHS, RHS, derive_relation
from .sources import SAME

WRAPPING = frozenset(("add", "sub", "mul", "shl", "align_up"))

_SUMS = {"add": LHS + RHS, "sub": LHS - RHS}
_COMMUTATIVE = ("add", "and_", "xor")


class Binary(TransferFunction):
    """A binary op. `operation` is a key of `BINARY_OPERATIONS`."""

    __slots__ = ("flags", "makes_assumption", "operation")

    def __init__(
        self, operation: str, lhs: Definition, rhs: Definition, flags: Flags, is_index: bool
    ) -> None:
        self.operands = (lhs, rhs)
        self.operation = operation
        self.flags = flags
        self.makes_assumption = is_index and operation in WRAPPING and Flags.NSW not in flags

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        lhs, rhs = operands
        is_assuming = environment.is_assuming and self.makes_assumption
        value_state = _apply_operation(self.operation, lhs, rhs, self.flags, is_assuming)
        relation = value_state.relation
        if not value_state.value_range.signed.modulus:
            return value_state
        if isinstance(relation, Minimum | Maximum):
            constraint_context, numbers = environment.extract_constraints(self.operands)
            extremum = prove_extremum(
                isinstance(relation, Minimum), relation.results, numbers, constraint_context
            )
            if extremum is None:
                return value_state
            return ValueState(
                _intersect_with_exact(value_state, extremum.fact),
                drop_dominated_results(relation, extremum),
                extremum,
            )
        if (
            lhs.signed.modulus
            and rhs.signed.modulus
            and may_be_related(environment, *self.operands)
        ):
            value_state = self._refine_with_relations(environment, value_state)
        if self.operation == "sub" and (
            identity_range := _match_division_identity(environment, *self.operands)
        ):
            return ValueState(
                value_state.value_range.meet(identity_range) or value_state.value_range,
                value_state.relation,
            )
        return value_state

    def _refine_with_relations(
        self, environment: AbstractEnvironment, value_state: ValueState
    ) -> ValueState:
        """Refine `value_state` by relations: `%i < %n` proves `%n - %i` positive."""
        relation = value_state.relation
        value = relation.value if isinstance(relation, Equal) else _SUMS.get(self.operation)
        if value is None or self.operation == "mul":
            return value_state
        constraint_context, numbers = environment.extract_constraints(
            self.operands, CORRELATION_DEPTH
        )
        exact = prove_fact(value, numbers, constraint_context)
        if exact is None:
            return value_state
        if relation is None and FixedWidthRange.create_unknown(
            value_state.value_range.width
        ).signed.is_superset(exact):
            relation = Equal(value)
        return ValueState(_intersect_with_exact(value_state, exact), relation)

    def refine_operands(
        self, environment: AbstractEnvironment, result: FixedWidthRange
    ) -> Iterable[tuple[Definition, FixedWidthRange | None]]:
        lhs, rhs = self.operands
        width, value = result.width, result.signed.value
        if (self.operation, value) in (("and_", -1), ("or_", 0)):
            yield lhs, result
            yield rhs, result
        if self.operation in _COMMUTATIVE and _is_constant(environment, lhs):
            lhs, rhs = rhs, lhs
        other = environment.get_range(rhs)
        if other is None or other.signed.value is None:
            return
        constant = other.unsigned.remainder
        match self.operation:
            case "add":
                yield lhs, operations.sub(result, other)
            case "sub":
                yield lhs, operations.add(result, other)
            case "xor":
                yield lhs, operations.xor(result, other)
            case "rems" if value is not None and constant:
                yield (
                    lhs,
                    FixedWidthRange.from_signed(
                        width, _create_congruence(value, other.signed.remainder)
                    ),
                )
            case "remu" if value is not None and constant:
                yield (
                    lhs,
                    FixedWidthRange.from_unsigned(
                        width, _create_congruence(result.unsigned.remainder, constant)
                    ),
                )
            case "and_" if value is not None and (constant + 1).bit_count() == 1:
                yield (
                    lhs,
                    FixedWidthRange.from_unsigned(width, _create_congruence(value, constant + 1)),
                )


class Unary(TransferFunction):
    __slots__ = ("function",)

    def __init__(
        self, function: Callable[[FixedWidthRange], FixedWidthRange], operand: Definition
    ) -> None:
        super().__init__(operand)
        self.function = function

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        return ValueState(self.function(operands[0]))


class Cast(TransferFunction):
    """A sign extension, zero extension or truncation to `width` bits."""

    __slots__ = ("flags", "is_signed", "width")

    def __init__(self, operand: Definition, width: int, is_signed: bool, flags: Flags) -> None:
        super().__init__(operand)
        self.width, self.is_signed, self.flags = width, is_signed, flags

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        (operand,) = operands
        cast = operations.cast_signed if self.is_signed else operations.cast_unsigned
        value_range = cast(operand, self.width, self.flags)
        return ValueState(value_range, SAME if self._keeps_value(operand) else None)

    def refine_operands(
        self, environment: AbstractEnvironment, result: FixedWidthRange
    ) -> Iterable[tuple[Definition, FixedWidthRange | None]]:
        operand = environment.get_range(self.operands[0])
        if operand is not None and self._keeps_value(operand):
            yield self.operands[0], FixedWidthRange.from_signed(operand.width, result.signed)
        elif operand is not None and operand.width < self.width:
            yield self.operands[0], FixedWidthRange.from_unsigned(operand.width, result.unsigned)

    def _keeps_value(self, operand: FixedWidthRange) -> bool:
        if operand.width < self.width:
            return self.is_signed or operand.signed.is_nonnegative
        return FixedWidthRange.create_unknown(self.width).signed.is_superset(operand.signed)


def may_be_related(environment: AbstractEnvironment, lhs: Definition, rhs: Definition) -> bool:
    """Return whether a relation or constraint may connect `lhs` and `rhs`."""
    results = environment.results
    return bool(
        results[lhs].relation
        or results[rhs].relation
        or environment.path_condition.constraints
        or lhs is rhs
    )


def _match_division_identity(
    environment: AbstractEnvironment, minuend: Definition, subtrahend: Definition
) -> FixedWidthRange | None:
    """Return the range of `minuend - subtrahend` if it is `x - x % d` or `x - x / d * d`.

    These equal `x / d * d` and `x % d`, and neither wraps for any sign of `x`.
    """
    match subtrahend.transfer_function:
        case Binary(operation="rems" | "remu") as division:
            pass
        case Binary(
            operation="mul", operands=(Definition(transfer_function=Binary() as division), factor)
        ):
            if division.operation not in ("divs", "divu") or division.operands[1] is not factor:
                return None
        case _:
            return None
    dividend, divisor = map(environment.get_range, division.operands)
    if division.operands[0] is not minuend or dividend is None or divisor is None:
        return None
    match division.operation:
        case "rems":
            return operations.mul(operations.divs(dividend, divisor), divisor, Flags.NSW)
        case "remu":
            return operations.mul(operations.divu(dividend, divisor), divisor, Flags.NUW)
    return (operations.rems if division.operation == "divs" else operations.remu)(dividend, divisor)


def _is_constant(environment: AbstractEnvironment, definition: Definition) -> bool:
    value_range = environment.get_range(definition)
    return value_range is not None and not value_range.signed.modulus


@lru_cache(8192)
def _apply_operation(
    operation: str, lhs: FixedWidthRange, rhs: FixedWidthRange, flags: Flags, is_assuming: bool
) -> ValueState:
    if is_assuming:
        flags |= Flags.ASSUME_NSW
    value_range = operations.BINARY_OPERATIONS[operation](lhs, rhs, flags)
    needs_relation = value_range.signed.modulus and value_range.width == lhs.width > 1
    return ValueState(
        value_range, derive_relation(operation, lhs, rhs, flags) if needs_relation else None
    )


def _intersect_with_exact(value_state: ValueState, exact: StridedInterval) -> FixedWidthRange:
    return (
        value_state.value_range.meet(
            FixedWidthRange.from_wrapped(value_state.value_range.width, exact)
        )
        or value_state.value_range
    )


def _create_congruence(remainder: int, modulus: int) -> StridedInterval:
    return StridedInterval(abs(modulus), remainder % abs(modulus), None, None)
