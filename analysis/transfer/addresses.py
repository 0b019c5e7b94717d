"""Byte addresses: sums that wrap around, and promises of alignment."""

from collections.abc import Iterable, Sequence
from math import gcd
from typing import NamedTuple

from ..algebra.constraint_context import Equal
from ..algebra.intervals import IntervalEvaluator
from ..algebra.linear import ZERO, Linear, LinearError
from ..domains.integers import arithmetic
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import ANY, StridedInterval
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, OperandLanes, PathCondition, TransferFunction, ValueState
from .conditions import Equals
from .narrowing import narrow_path_condition
from .operations import Binary
from .relations import LHS, RHS
from .sources import AssumedRange

MAX_ALIGNMENT = 2**32
"""The greatest alignment that LLVM accepts."""
PAGE_SIZE = 4096
"""An address keeps its remainder modulo this in every address space."""
_RING_OPERATIONS = {"add": LHS + RHS, "sub": LHS - RHS, "mul": LHS * RHS}


class AddressTerm(NamedTuple):
    """The summand `index * stride` of an address."""

    term_index: Linear
    stride: Linear
    axis: int | None = None
    """The dimension of a memref that `term_index` selects in, counted from the innermost as -1."""

    def substitute_variables(self, values: Sequence[Linear]) -> "AddressTerm":
        return AddressTerm(
            self.term_index.substitute_variables(values),
            self.stride.substitute_variables(values),
            self.axis,
        )


class AddressSum(TransferFunction):
    """The wrapping sum `value` of the operands, of which the first is an address.

    It has no relation, as the prover's integers do not wrap. `terms` sum to `value` less the first
    operand, and are kept apart to explain an alignment.
    """

    __slots__ = ("terms", "value", "width")

    def __init__(
        self,
        value: Linear,
        width: int,
        *operands: Definition,
        terms: tuple[AddressTerm, ...] | None = None,
    ) -> None:
        super().__init__(*operands)
        self.value, self.width = value, width
        offset = value - Linear.from_variable(0)
        self.terms = (AddressTerm(offset, ZERO + 1),) if terms is None else terms

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        fact = _evaluate_linear(self.value, operands)
        return ValueState(FixedWidthRange.from_wrapped(self.width, fact))

    def refine_operands(
        self, environment: AbstractEnvironment, result: FixedWidthRange
    ) -> Iterable[tuple[Definition, FixedWidthRange | None]]:
        ranges = list(filter(None, map(environment.get_range, self.operands)))
        if len(ranges) == len(self.operands) and self.operands[0].width == self.width:
            offset = _evaluate_linear(Linear.from_variable(0) - self.value, ranges)
            address = arithmetic.add(result.signed, offset)
            yield self.operands[0], FixedWidthRange.from_wrapped(self.width, address)


def _evaluate_linear(value: Linear, operands: Iterable[FixedWidthRange]) -> StridedInterval:
    try:
        return IntervalEvaluator([operand.signed for operand in operands]).get_fact(value)
    except LinearError:
        return ANY


class AddressConversion(TransferFunction):
    """The same location in another address space, where only the offset in its page is kept."""

    __slots__ = ("width",)

    def __init__(self, operand: Definition, width: int) -> None:
        super().__init__(operand)
        self.width = width

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        modulus, remainder, _, _ = operands[0].unsigned
        return ValueState(create_congruent_range(self.width, gcd(modulus, PAGE_SIZE), remainder))


class AlignedAddress(AssumedRange):
    """The operand, which the op promises to be a multiple of `alignment`."""

    __slots__ = ()

    def __init__(self, operand: Definition, alignment: int, note: str) -> None:
        super().__init__(operand, create_congruent_range(operand.width or 1, alignment), note)


class IrregularOffset(TransferFunction):
    """The operand, a count of elements without a fixed byte size, converted to bytes."""

    __slots__ = ("element_bits",)

    def __init__(self, operand: Definition, element_bits: int | None) -> None:
        super().__init__(operand)
        self.element_bits = element_bits

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> ValueState:
        divisor = get_irregular_divisor(operands[0].signed.divisor, self.element_bits)
        return ValueState(
            create_congruent_range(operands[0].width, 1 if divisor is None else divisor)
        )


def get_irregular_divisor(element_divisor: int, element_bits: int | None) -> int | None:
    """Return a divisor of the bytes in a multiple of `element_divisor` elements.

    It holds whether the elements are packed or padded to whole bytes. None if packed elements may
    end inside a byte.
    """
    if element_bits is None:
        return element_divisor
    byte_count, bit_count = divmod(element_divisor * element_bits, 8)
    return None if bit_count else gcd(byte_count, element_divisor)


class AlignmentAssumption(Equals):
    """The point after an assumption: `condition` is true, and each address has its alignment."""

    __slots__ = ()

    def __init__(self, condition: Definition, *addresses_and_alignments: Definition) -> None:
        super().__init__(condition, True)
        self.operands += addresses_and_alignments

    def compute_result(
        self, environment: AbstractEnvironment, *operands: FixedWidthRange
    ) -> PathCondition | None:
        path_condition = super().compute_result(environment, *operands)
        if path_condition is None:
            return None
        for address, alignment_range in zip(self.operands[1::2], operands[2::2], strict=True):
            alignment = alignment_range.unsigned.value
            if is_valid_alignment(alignment):
                aligned = create_congruent_range(address.width or 1, alignment or 1)
                inner = environment.with_condition(path_condition)
                # A false assumption gets a warning, and is otherwise ignored.
                path_condition = narrow_path_condition(inner, address, aligned) or path_condition
        return path_condition


def is_lanewise(function: TransferFunction) -> bool:
    """Return whether each lane of the result reads only scalars and that lane of the operands."""
    return function.operand_lanes in (None, OperandLanes.SCALAR)


def get_equality(
    environment: AbstractEnvironment, definition: Definition, wrapping_width: int | None
) -> Linear | None:
    """Return `definition` in terms of its operands, modulo 2^`wrapping_width` if that is given."""
    state, function = environment.get_state(definition), definition.transfer_function
    if function is None or not is_lanewise(function):
        return None
    if state is not None and isinstance(state.relation, Equal):
        return state.relation.value
    if not isinstance(function, Binary) or not wrapping_width or definition.width != wrapping_width:
        return None
    rhs_range = environment.get_range(function.operands[1])
    shift = rhs_range and rhs_range.unsigned.value
    if function.operation == "shl" and shift is not None and shift < wrapping_width:
        return LHS * (1 << shift)
    return _RING_OPERATIONS.get(function.operation)


def is_valid_alignment(alignment: int | None) -> bool:
    return alignment is not None and 0 < alignment <= MAX_ALIGNMENT and alignment.bit_count() == 1


def get_alignment(fact: StridedInterval) -> int:
    """Return the greatest power of two, up to `MAX_ALIGNMENT`, that divides every value."""
    return gcd(fact.divisor, MAX_ALIGNMENT)


def create_congruent_range(width: int, modulus: int, remainder: int = 0) -> FixedWidthRange:
    fact = StridedInterval.from_bounds(modulus, remainder) or ANY
    return FixedWidthRange.from_wrapped(width, fact)
