"""The address of a load or store, as the address of a root plus a sum of terms."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import gcd
from typing import NamedTuple

from ...parser import Op, resolve_valid_use
from ...parser.ops import Trait, Type, get_affine_structure, get_typed_form, parse_op, parse_type
from ..algebra.intervals import IntervalEvaluator
from ..algebra.linear import ZERO, Linear, LinearError
from ..algebra.queries import prove_fact
from ..dialects.addresses import ADDRESS, OFFSET, MemrefLayout, Variables, scale_terms, sum_terms
from ..dialects.data_layout import get_bit_width, get_byte_size, get_natural_alignment
from ..domains.integers import arithmetic
from ..domains.integers.strided_interval import ANY, StridedInterval
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition
from ..session.analysis import Analysis
from ..solver.derived import DerivedInteger
from ..transfer.addresses import (
    MAX_ALIGNMENT,
    PAGE_SIZE,
    AddressConversion,
    AddressSum,
    AddressTerm,
    AlignedAddress,
    get_equality,
    get_irregular_divisor,
    is_lanewise,
)
from ..transfer.sources import Copy, Opaque
from .accesses import apply_subscripts

ACCESS_TRAITS = (
    Trait.ELEMENT_ACCESS,
    Trait.TRANSFER_ACCESS,
    Trait.MASKED_ACCESS,
    Trait.BUFFER_ACCESS,
    Trait.POINTER_ACCESS,
)
"""The traits of the ops that `locate_access` accepts."""

# An address that is derived in more steps than this gets the last one reached as its root.
_MAX_STEPS = 48
_MAX_INLINED_DEPTH = 4
_ONE = Linear.from_constant(1)


class AccessSite(NamedTuple):
    """The types of a load or store, and its distance from the address of its operand `base`."""

    op: Op
    base: MemrefLayout
    """Its type may also be that of a tensor or a pointer."""
    value_type: Type | None
    terms: tuple[AddressTerm, ...] | None
    """In elements, over the variables of `base`. None if the layout or subscripts are unknown."""

    @property
    def is_pointer(self) -> bool:
        return Trait.POINTER_ACCESS in parse_op(self.op).traits

    @property
    def element_type(self) -> Type | None:
        """The type that an index counts, or for a pointer the scalar type of the value."""
        if self.is_pointer:
            return self.value_type and self.value_type.scalar
        return self.base.memref_type.scalar

    @property
    def element_size(self) -> int | None:
        return self.element_type and get_byte_size(self.element_type, self.base.index_width)


class LocatedTerm(NamedTuple):
    """A summand of an address in bytes, and the op that adds it."""

    term: AddressTerm
    op: Op


class ExpandedAddress(NamedTuple):
    """The address of `root` plus `terms`, modulo `period`."""

    environment: AbstractEnvironment
    root: Definition
    root_fact: StridedInterval
    variables: Variables
    terms: list[LocatedTerm]
    period: int = MAX_ALIGNMENT

    @property
    def offset(self) -> Linear:
        return sum_terms(each.term for each in self.terms)

    def evaluate_linear(self, value: Linear) -> StridedInterval:
        return evaluate_linear(self.environment, value, self.variables)

    def add_offset(self, offset: StridedInterval) -> StridedInterval:
        """Return the congruence of the root's address plus `offset`, modulo a power of two."""
        address = arithmetic.add(self.root_fact, offset)
        return (
            StridedInterval.from_bounds(gcd(address.modulus, self.period), address.remainder) or ANY
        )

    def compute_congruence(self) -> StridedInterval:
        # A monomial that is a multiple of the root's modulus cannot change the result.
        limit, facts = (
            gcd(self.root_fact.modulus, self.period),
            _get_facts(self.environment, self.variables),
        )
        intervals, (monomials, constant) = IntervalEvaluator(facts), self.offset
        relevant = [
            (monomial, coefficient)
            for monomial, coefficient in monomials
            if intervals.evaluate_monomial(monomial).divisor * coefficient % limit
        ]
        offset = Linear(tuple(relevant), constant)
        congruence = self.add_offset(self.evaluate_linear(offset))
        if sum(bool(facts[index].modulus) for index in offset.walk_variables()) < 2:
            return congruence
        # Terms may also cancel through arithmetic that wraps, of which the prover knows nothing.
        variables = Variables()
        with suppress(LinearError):
            offset = self._inline_operands(offset, self.variables, variables, _MAX_INLINED_DEPTH)
            fact = IntervalEvaluator(_get_facts(self.environment, variables)).get_fact(offset)
            congruence = congruence.meet(self.add_offset(fact)) or congruence
        return congruence

    def _inline_operands(
        self, value: Linear, operands: Sequence[Definition], leaves: Variables, depth: int
    ) -> Linear:
        """Return `value` over `leaves`, with the sums and products among `operands` expanded."""
        used, replacements = set(value.walk_variables()), []
        for index, (operand, fact) in enumerate(
            zip(operands, _get_facts(self.environment, operands), strict=True)
        ):
            function = operand.transfer_function
            if index not in used or fact.value is not None:
                replacements.append(_ONE * fact.remainder)
                continue
            equality = get_equality(self.environment, operand, self.root.width) if depth else None
            if function is None or equality is None or any(equality.walk_divisions()):
                replacements.append(leaves.get_variable(operand))
            else:
                replacements.append(
                    self._inline_operands(equality, function.operands, leaves, depth - 1)
                )
        return value.substitute_variables(replacements)


def locate_access(analysis: Analysis, op: Op) -> AccessSite | None:
    """Return the site of `op`, which has one of `ACCESS_TRAITS`. None if it is malformed."""
    parsed, typed = parse_op(op), get_typed_form(op)
    if not parsed.is_parsed or not typed.is_parsed or op.has_parse_error:
        return None
    base_type = parse_type(op, typed.get_operand_types("base")[0] or "")
    base_value = resolve_valid_use(op, parsed.get_operand("base"))
    if base_type is None or base_value is None:
        return None
    value_text = (*typed.get_operand_types("value"), *typed.result_types, None)[0]
    if span := parsed.get_span("transferType"):
        value_text = parsed.text[span[0] : span[1]]
    base = MemrefLayout(analysis.get_definition(base_value), base_type, analysis.index_width)
    try:
        terms = () if Trait.POINTER_ACCESS in parsed.traits else _create_terms(analysis, op, base)
    except LinearError:
        terms = None
    return AccessSite(op, base, parse_type(op, value_text) if value_text else None, terms)


def _create_terms(analysis: Analysis, op: Op, base: MemrefLayout) -> tuple[AddressTerm, ...] | None:
    parsed, base_type = parse_op(op), base.memref_type
    indices = _get_variables(analysis, op, parsed.get_operands("indices"), base.variables)
    shifts = parsed.get_operands("element_offset") + parsed.get_operands("index_vector")
    offsets = _get_variables(analysis, op, shifts, base.variables)
    if indices is not None and Trait.AFFINE in parsed.traits:
        indices = apply_subscripts(get_affine_structure(op, "map"), indices)
    if indices is None or offsets is None or len(indices) != base.rank:
        return None
    if base_type.layout and base_type.strides is None:
        return None
    # MLIR versions disagree on how a gather's offsets cross the gaps of a strided layout.
    if Trait.GATHER_ACCESS in parsed.traits and base_type.layout and base_type.strides != (1,):
        return None
    offsets.append(_ONE * (parsed.get_integer("indexOffset") or 0))
    return (
        *base.create_terms(indices),
        *(AddressTerm(each, _ONE) for each in offsets if each != ZERO),
    )


def _get_variables(
    analysis: Analysis, op: Op, occurrences: Iterable[int], variables: Variables
) -> list[Linear] | None:
    linears = []
    for occurrence in occurrences:
        value = resolve_valid_use(op, occurrence)
        if value is None:
            return None
        definition = analysis.get_definition(value)
        integer = definition if definition.width else definition.get_at_width(analysis.index_width)
        linears.append(variables.get_variable(integer))
    return linears


def _get_facts(
    environment: AbstractEnvironment, variables: Iterable[Definition]
) -> list[StridedInterval]:
    ranges = map(environment.get_range, variables)
    return [value_range.signed if value_range else ANY for value_range in ranges]


def evaluate_linear(
    environment: AbstractEnvironment, value: Linear, variables: Sequence[Definition]
) -> StridedInterval:
    """Return the fact of `value`. The prover is asked only if two of its variables may cancel."""
    facts = _get_facts(environment, variables)
    try:
        fact = IntervalEvaluator(facts).get_fact(value)
        varying = [index for index in value.walk_variables() if facts[index].modulus]
        if len(varying) < 2:
            return fact
        order = list(dict.fromkeys(varying))
        renumbered = value.substitute_variables(
            [
                Linear.from_variable(order.index(index))
                if index in order
                else _ONE * each.remainder
                for index, each in enumerate(facts)
            ]
        )
    except LinearError:
        return ANY
    context, numbers = environment.extract_constraints([variables[index] for index in order])
    return fact.meet(prove_fact(renumbered, numbers, context) or ANY) or fact


def get_site_environment(
    analysis: Analysis, site: AccessSite, assumed: bool = False
) -> AbstractEnvironment | None:
    """Solve the nodes that locate `site`, and return the environment there. None if unreachable."""
    base = site.base
    if base.memref_type.kind == "memref":
        base.get_linear(OFFSET)
    return analysis.get_environment(site.op, [base.get_node(ADDRESS), *base.variables], assumed)


def expand_address(
    environment: AbstractEnvironment, address: Definition, stops_at_promise: bool = True
) -> ExpandedAddress:
    """Expand the solved `address` back to its origin, or to the last promise of its alignment."""
    variables, terms, period = Variables(), [], min(MAX_ALIGNMENT, 1 << (address.width or 0))
    for _ in range(_MAX_STEPS):
        function = address.transfer_function
        if not isinstance(function, AddressSum | AddressConversion | Copy) or not is_lanewise(
            function
        ):
            break
        source = function.operands[0]
        if not isinstance(source, DerivedInteger) and source.builder is not None:
            break
        if stops_at_promise and _is_promised(environment, address, source):
            break
        if isinstance(function, AddressSum):
            terms += _locate_terms(function.terms, function.operands, address.op, variables)
        elif isinstance(function, AddressConversion):
            period = min(period, PAGE_SIZE)
        address = source
    root_range = environment.get_range(address)
    root_fact = root_range.signed if root_range else ANY
    return ExpandedAddress(environment, address, root_fact, variables, terms, period)


def _locate_terms(
    terms: Iterable[AddressTerm], operands: Sequence[Definition], op: Op, variables: Variables
) -> list[LocatedTerm]:
    """Return the `terms` that `op` adds, renumbered from `operands` to `variables`."""
    values = [variables.get_variable(operand) for operand in operands]
    return [LocatedTerm(term.substitute_variables(values), op) for term in terms]


def _is_promised(environment: AbstractEnvironment, address: Definition, source: Definition) -> bool:
    """Return whether an assumption says more of `address` than follows from `source`."""
    function, address_range = address.transfer_function, environment.get_range(address)
    if isinstance(function, AlignedAddress) or address in environment.path_condition.narrowed:
        return isinstance(function, AddressSum) or address_range != environment.get_range(source)
    return False


def expand_access(
    environment: AbstractEnvironment, site: AccessSite, stops_at_promise: bool = True
) -> ExpandedAddress:
    """Expand the address of the first element of `site`, whose base is a memref or a pointer."""
    base, element_size = site.base, site.element_size
    address = expand_address(environment, base.get_node(ADDRESS), stops_at_promise)
    if site.is_pointer:
        return address
    if isinstance(address.root.transfer_function, Opaque) and not address.terms:
        # The op that defines the memref does not state its type.
        alignment = get_natural_alignment(base.memref_type.scalar, base.index_width)
        aligned = address.root_fact.meet(StridedInterval(alignment, 0, None, None))
        address = address._replace(root_fact=aligned or address.root_fact)
    if site.terms is None or element_size is None:
        divisor = _get_byte_divisor(environment, site, ZERO)
        return address._replace(period=gcd(address.period, 1 if divisor is None else divisor))
    terms = scale_terms(site.terms, element_size)
    address.terms[:0] = _locate_terms(terms, base.variables, site.op, address.variables)
    return address


def compute_offset_divisor(environment: AbstractEnvironment, site: AccessSite) -> int | None:
    """Return the divisor of the bytes between the base address of `site` and its first element."""
    if site.is_pointer:
        address = expand_access(environment, site, stops_at_promise=False)
        return address.evaluate_linear(address.offset).divisor
    is_memref = site.base.memref_type.kind == "memref"
    return _get_byte_divisor(environment, site, site.base.get_linear(OFFSET) if is_memref else ZERO)


def _get_byte_divisor(
    environment: AbstractEnvironment, site: AccessSite, start: Linear
) -> int | None:
    """Return the divisor of the bytes in `start` elements plus the terms of `site`."""
    divisor = 1
    if site.terms is not None:
        offset = start + sum_terms(site.terms)
        divisor = evaluate_linear(environment, offset, site.base.variables).divisor
    if site.element_size is not None:
        return divisor * site.element_size
    element_bits = get_bit_width(site.base.memref_type.scalar, site.base.index_width)
    return get_irregular_divisor(divisor, element_bits)
