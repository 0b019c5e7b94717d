"""The per-axis nodes of values, and the rule of each op that has one."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from functools import partial
from math import prod

from ...parser import Role
from ...parser.ops import PREDICATES, Trait, Type, parse_op
from ..domains.axes import arithmetic, shapes
from ..domains.axes.arithmetic import Operand
from ..domains.axes.facts import AxisFacts, Shape
from ..domains.axes.hints import create_hints
from ..domains.integers.fixed_width_range import MAX_WIDTH
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext, UnsupportedOpError
from ..solver.derived import DerivedInteger, Quantity, get_derived_integer
from ..transfer.axes import AxisMerge, AxisOperation, AxisTransfer, AxisValue, Rule
from ..transfer.kernels import SIGNED_DIVISIONS
from ..transfer.loops import Induction
from ..transfer.merges import Merge
from .kernels import DIVISIBILITY, find_kernel, get_hint, get_value_type
from .pointers import get_address
from .triton import get_step

_HINT_NAMES = ("tt.contiguity", DIVISIBILITY, "tt.constancy")
_SHAPED_KINDS = ("tensor", "vector")


class AxisDomain(StrEnum):
    TRUE = "axes"
    """What holds, proved or assumed."""
    TRITON = "Triton's axes"
    """What Triton's AxisInfo infers, true or not. It decides the code that Triton emits."""


class _Origin(Quantity):
    """A quantity that only control flow forwards, so its node has the edges of any value."""


def get_shape(value_type: Type) -> Shape:
    """Return the shape of a tensor or vector, and an empty one for any other type."""
    return value_type.shape or () if value_type.kind in _SHAPED_KINDS else ()


def get_axis_value(
    definition: Definition, domain: AxisDomain, value_type: Type, index_width: int
) -> AxisValue:
    """Return the node in `domain` of `definition`, whose type is `value_type`."""
    shape, step = get_shape(value_type), get_step(value_type)

    def build_transfer(context: BuildContext) -> TransferFunction | None:
        return _AxisBuilder(context, definition, domain, value_type).build_transfer()

    top = AxisFacts.create_unknown(shape, step)
    node = definition.derive_node(f"{domain} {shape} {step}", build_transfer, top)
    scalar, integer = value_type.scalar, None
    if domain is AxisDomain.TRUE and scalar.is_pointer:
        integer = get_address(definition, index_width)
    elif domain is AxisDomain.TRUE and scalar.is_integer and (scalar.width or 0) <= MAX_WIDTH:
        integer = definition.get_at_width(definition.width or scalar.width or index_width)
    return AxisValue(node, shape, integer)


class _AxisBuilder:
    """Builds the transfer function of `definition` in `domain`."""

    def __init__(
        self, context: BuildContext, definition: Definition, domain: AxisDomain, value_type: Type
    ) -> None:
        self.context, self.definition, self.domain = context, definition, domain
        self.value_type, self.parsed = value_type, parse_op(definition.op)
        self.result = get_axis_value(definition, domain, value_type, context.graph.index_width)
        self.shape, self.step = self.result.shape, self.result.node.top.step
        self.is_triton = domain is AxisDomain.TRITON

    def build_transfer(self) -> AxisTransfer | None:
        context, value = self.context, self.definition.value
        if value is None:
            return None
        context.dependencies.append(self.definition)
        if not self.is_triton:
            context.point = context.graph.points.get_guard(context.op)
        is_result = value[0].template.values[value[1]].role is Role.RESULT
        build_result = _find_builder(self) if is_result and self.parsed.is_parsed else None
        try:
            transfer_function = build_result(self) if build_result else self._build_merge()
        except UnsupportedOpError:
            transfer_function = None
        transfer_function = transfer_function or self.apply_rule(lambda: self.result.node.top)
        transfer_function.hints = create_hints(
            self.shape, [get_hint(value, name) for name in _HINT_NAMES]
        )
        if transfer_function.hints and not self.is_triton:
            hinted = get_axis_value(
                self.definition, AxisDomain.TRITON, self.value_type, context.graph.index_width
            )
            transfer_function.hinted_groups = hinted.node
        return transfer_function

    def get_source(self, occurrence: int) -> AxisValue:
        return self._get_axis_value(self.context.get_value(occurrence))

    def get_elementwise_sources(self, occurrences: Sequence[int]) -> list[AxisValue]:
        sources = [*map(self.get_source, occurrences)]
        if not sources or any(source.shape != self.shape for source in sources):
            raise UnsupportedOpError
        return sources

    def apply_rule(self, rule: Rule, *sources: AxisValue, reads_sign: bool = False) -> AxisTransfer:
        is_in_kernel = bool(sources and not self.is_triton and find_kernel(self.context.op))
        return AxisOperation(self.result, rule, sources, is_in_kernel, reads_sign)

    def rearrange_source(self, function: Callable[[AxisFacts, Shape], AxisFacts]) -> AxisTransfer:
        """Apply `function` to the facts and shape of the first operand."""
        source = self.get_source(self.parsed.operands[0])
        if source.node.top.step != self.step:
            raise UnsupportedOpError
        return self.apply_rule(lambda operand: function(operand.facts, operand.shape), source)

    def _get_axis_value(self, definition: Definition) -> AxisValue:
        self.context.dependencies.append(definition)
        value_type = definition.value and get_value_type(definition.value)
        if value_type is None:
            # Only operands of elementwise ops and of merges get past the builders' shape tests.
            value_type = self.value_type._replace(element=Type("other"), pointee=None)
        return get_axis_value(definition, self.domain, value_type, self.context.graph.index_width)

    def _build_merge(self) -> AxisTransfer | None:
        context = self.context
        if self.is_triton and self.definition.width and not self.shape:
            induction = context.get_transfer_function(self.definition)
            if isinstance(induction, Induction):
                lower, _, step = map(self._get_axis_value, induction.operands)
                return self.apply_rule(arithmetic.add_elements, lower, step)
        origin = get_derived_integer(self.definition, _Origin(), context.graph.index_width)
        context.dependencies.append(origin)
        merge = context.get_transfer_function(origin)
        if not isinstance(merge, Merge) or (self.is_triton and Trait.CALL in self.parsed.traits):
            return None
        owners = [edge.value.owner for edge in merge.edges if type(edge.value) is DerivedInteger]
        sources = [*map(self._get_axis_value, owners)]
        if len(sources) < len(merge.edges) or not all(map(self.has_result_layout, sources)):
            return None
        points = [None if self.is_triton else edge.point for edge in merge.edges]
        return AxisMerge(self.result, sources, points, merge.defaults_to_top)

    def has_result_layout(self, source: AxisValue) -> bool:
        """Return whether `source` has the shape and step of the result."""
        return source.shape == self.shape and source.node.top.step == self.step


_Builder = Callable[[_AxisBuilder], AxisTransfer | None]


def _find_builder(builder: _AxisBuilder) -> _Builder | None:
    parsed = builder.parsed
    if Trait.CONSTANT in parsed.traits:
        return _build_constant
    if parsed.operation in arithmetic.BINARY_RULES:
        return _build_binary
    if parsed.operation:
        return _BUILDERS_BY_OPERATION.get(parsed.operation, _build_elementwise)
    if builder.is_triton and parsed.name in _OPAQUE_TO_TRITON:
        return None
    return _BUILDERS.get(parsed.name)


def _build_constant(builder: _AxisBuilder) -> AxisTransfer | None:
    elements, shape = builder.parsed.get_integers("value"), builder.shape
    if not elements or not builder.value_type.scalar.is_integer:
        return None
    extents = [extent or 0 for extent in shape]
    if len(elements) == 1:
        facts = AxisFacts.from_constant(shape, elements[0])
    elif len(elements) == prod(extents) and not builder.is_triton:
        facts = shapes.measure_elements(extents, elements)
    else:
        return None
    return builder.apply_rule(lambda: facts)


def _build_binary(builder: _AxisBuilder) -> AxisTransfer:
    operation = builder.parsed.operation or ""
    sources = _get_integer_sources(builder)
    reads_sign = operation in SIGNED_DIVISIONS or operation in ("minu", "maxu")
    return builder.apply_rule(arithmetic.BINARY_RULES[operation], *sources, reads_sign=reads_sign)


def _get_integer_sources(builder: _AxisBuilder) -> list[AxisValue]:
    """Return the operands of an elementwise op. Without ranges, the rules would be Triton's."""
    sources = builder.get_elementwise_sources(builder.parsed.operands)
    if builder.is_triton:
        return sources
    if any(source.node.top.step > 1 for source in sources):
        raise UnsupportedOpError
    return [
        source._replace(integer=builder.context.get_operand(position))
        for position, source in enumerate(sources)
    ]


def _build_elementwise(builder: _AxisBuilder) -> AxisTransfer:
    sources = builder.get_elementwise_sources(builder.parsed.operands)
    return builder.apply_rule(arithmetic.keep_constancy, *sources)


def _build_compare(builder: _AxisBuilder) -> AxisTransfer | None:
    predicate = builder.parsed.get_word("predicate")
    if predicate not in PREDICATES:
        return None
    return builder.apply_rule(
        partial(arithmetic.compare_elements, predicate), *_get_integer_sources(builder)
    )


def _build_select(builder: _AxisBuilder) -> AxisTransfer | None:
    condition, *arms = map(builder.get_source, builder.parsed.operands)
    if condition.shape not in ((), builder.shape) or not all(map(builder.has_result_layout, arms)):
        return None
    return builder.apply_rule(arithmetic.select_elements, condition, *arms)


def _build_cast(builder: _AxisBuilder) -> AxisTransfer:
    is_signed, width = builder.parsed.operation == "casts", builder.definition.width or 0

    def cast_operand(operand: Operand) -> AxisFacts:
        is_extension = operand.value_range is not None and operand.value_range.width < width
        facts = arithmetic.remove_wrapping(operand, is_signed) if is_extension else operand.facts
        keeps_constant = operand.is_triton and Trait.TRUNCATION not in builder.parsed.traits
        return facts if keeps_constant else facts._replace(constant=None)

    return builder.apply_rule(
        cast_operand, *_get_integer_sources(builder), reads_sign=not is_signed
    )


def _build_range(builder: _AxisBuilder) -> AxisTransfer | None:
    if len(builder.shape) != 1:
        return None
    facts = shapes.create_range(builder.parsed.get_integer("start") or 0, builder.shape[0])
    return builder.apply_rule(lambda: facts)


def _build_broadcast(builder: _AxisBuilder) -> AxisTransfer | None:
    shape, source_shape = builder.shape, _get_source_shape(builder)
    pairs = zip(source_shape[::-1], shape[::-1], strict=False)
    if len(source_shape) > len(shape) or any(old not in (1, new) for old, new in pairs):
        return None
    return builder.rearrange_source(partial(shapes.broadcast_axes, shape=shape))


def _build_reshape(builder: _AxisBuilder) -> AxisTransfer:
    _get_source_shape(builder)
    may_reorder = builder.parsed.has_attribute("allow_reorder") and not builder.is_triton
    if may_reorder and builder.parsed.get_integer("allow_reorder") != 0:
        return builder.rearrange_source(
            lambda facts, _: shapes.shuffle_elements(facts, builder.shape)
        )
    return builder.rearrange_source(partial(shapes.reshape_axes, shape=builder.shape))


def _build_transpose(builder: _AxisBuilder) -> AxisTransfer | None:
    parsed, source_shape = builder.parsed, _get_source_shape(builder)
    order = parsed.get_integers("order") or parsed.get_integers("permutation") or (1, 0)
    if sorted(order) != [*range(len(source_shape))]:
        return None
    if tuple(source_shape[index] for index in order) != builder.shape:
        return None
    return builder.rearrange_source(lambda facts, _: shapes.permute_axes(facts, order))


def _build_join(builder: _AxisBuilder) -> AxisTransfer | None:
    sources, rank = [*map(builder.get_source, builder.parsed.operands)], len(builder.shape)
    if any(
        (*each.shape, 2) != builder.shape or each.node.top.step != builder.step for each in sources
    ):
        return None

    def join_operands(lhs: Operand, rhs: Operand) -> AxisFacts:
        joined = shapes.insert_axis(lhs.facts.join(rhs.facts), rank)
        return joined.replace_axes(joined.axes[-rank:])

    return builder.apply_rule(join_operands, *sources)


def _build_split(builder: _AxisBuilder) -> AxisTransfer | None:
    if _get_source_shape(builder) != (*builder.shape, 2) or not builder.shape:
        return None
    return builder.rearrange_source(lambda facts, _: facts.replace_axes(facts.axes[:-1]))


def _get_source_shape(builder: _AxisBuilder) -> Shape:
    """Return the shape of the first operand, which its definition must declare."""
    value = builder.context.get_value(builder.parsed.operands[0]).value
    value_type = value and get_value_type(value)
    if value_type is None:
        raise UnsupportedOpError
    return get_shape(value_type)


def _build_bitcast(builder: _AxisBuilder) -> AxisTransfer | None:
    sources, step = builder.get_elementwise_sources(builder.parsed.operands), builder.step
    if builder.value_type.scalar.float_format:
        return builder.apply_rule(arithmetic.keep_constancy, *sources)
    return builder.apply_rule(lambda operand: shapes.change_step(operand.facts, step), *sources)


def _build_addptr(builder: _AxisBuilder) -> AxisTransfer | None:
    pointer, offsets = builder.get_elementwise_sources(builder.parsed.operands)
    has_range = builder.is_triton or offsets.integer is not None
    if not builder.has_result_layout(pointer) or not has_range:
        return None
    return builder.apply_rule(arithmetic.add_offsets, pointer, offsets)


def _build_load(builder: _AxisBuilder) -> AxisTransfer:
    """Equal addresses load equal values. A masked lane without `other` is undefined."""
    groups = {name: builder.parsed.get_operands(name) for name in _LOAD_OPERANDS}
    if groups["offsets"]:
        del groups["pointer"]
    sources = builder.get_elementwise_sources(sum(groups.values(), ()))
    has_undefined_lanes = groups["mask"] and not (groups["other"] or groups["pass_through"])

    def load_elements(*operands: Operand) -> AxisFacts:
        facts, mask = arithmetic.keep_constancy(*operands), operands[-1]
        is_defined = builder.is_triton or mask.assumes_no_wrap or mask.facts.constant
        if has_undefined_lanes and not is_defined:
            return builder.result.node.top
        return facts._replace(step=builder.step)

    return builder.apply_rule(load_elements, *sources)


_LOAD_OPERANDS = ("pointer", "offsets", "index_vector", "mask", "other", "pass_through")
_OPAQUE_TO_TRITON = frozenset(("tt.join", "tt.split", "tt.ptr_to_int", "tt.int_to_ptr"))

_BUILDERS_BY_OPERATION: dict[str, _Builder] = {
    "cmp": _build_compare,
    "select": _build_select,
    "casts": _build_cast,
    "castu": _build_cast,
}

_BUILDERS: dict[str, _Builder] = {
    **dict.fromkeys(("tt.make_range", "vector.step"), _build_range),
    **dict.fromkeys(
        ("tt.splat", "tt.broadcast", "vector.broadcast", "vector.splat", "tensor.splat"),
        _build_broadcast,
    ),
    **dict.fromkeys(
        ("tt.reshape", "tt.expand_dims", "ttg.convert_layout", "vector.shape_cast"), _build_reshape
    ),
    **dict.fromkeys(("tt.trans", "vector.transpose"), _build_transpose),
    **dict.fromkeys(("tt.bitcast", "tt.ptr_to_int", "tt.int_to_ptr"), _build_bitcast),
    **dict.fromkeys(("tt.load", "amdg.buffer_load", "vector.gather"), _build_load),
    "tt.join": _build_join,
    "tt.split": _build_split,
    "tt.addptr": _build_addptr,
}
