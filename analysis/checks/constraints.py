"""Errors in the types and counts of an op, from the type classes and constraints of its schema."""

from collections.abc import Callable, Iterator
from math import prod

from ...parser import Op
from ...parser.ops import DYNAMIC, Binding, Type, get_binding, parse_op, parse_type
from ...parser.ops.schema import ValueSchema, declare_groups
from ...parser.ops.type_text import get_element_type, replace_element_type
from ...parser.ops.value_groups import parse_value_groups
from .diagnostic import Diagnostic, create_error, format_count, get_op_name_span, quote_op_name
from .type_equality import are_different, expand_type_aliases

_Shape = tuple[int | None, ...]


class _BoundOp:
    """An op and its binding. Each query returns None or nothing where the answer is unknown."""

    def __init__(self, op: Op, binding: Binding) -> None:
        self.op = op
        self.binding = binding

    def get_texts(self, *names: str) -> list[str]:
        """Return the known types of the groups `names`."""
        return [text for name in names for text in self.binding.types.get(name, ()) if text]

    def get_text(self, name: str) -> str | None:
        return next(iter(self.get_texts(name)), None)

    def get_shape(self, name: str) -> _Shape | None:
        text = self.get_text(name)
        parsed = parse_type(self.op, text) if text else None
        return parsed.shape if parsed else None

    def get_count(self, name: str) -> int | None:
        values = self.binding.values.get(name)
        return None if values is None else len(values)


def get_scalar_type(op: Op, text: str | None) -> str | None:
    """Return the element type of the shaped type `text`, or `text` if it is a builtin scalar."""
    expanded = text and expand_type_aliases(op, text)
    if not expanded or expanded.startswith("!"):
        return None
    return get_element_type(expanded) or expanded


def check_constraints(op: Op) -> Iterator[Diagnostic]:
    """Report the first violation of the schema of `op`. It depends only on template and aliases."""
    binding = get_binding(op)
    if binding is None or binding.error:
        return
    for code, message in _find_violations(_BoundOp(op, binding)):
        if message:
            yield create_error(get_op_name_span(op), code, f"{quote_op_name(op)} {message}")
            return


def _find_violations(bound: _BoundOp) -> Iterator[tuple[str, str | None]]:
    schema = bound.binding.schema
    is_stable = "VersionDependent" not in schema.traits
    if is_stable:
        yield "operand-count", _check_value_counts(bound)
    for group in schema.operands + schema.results:
        if group.element_kinds or group.containers:
            for text in set(bound.get_texts(group.name)):
                yield "type-mismatch", _check_type_class(bound.op, group, text, is_stable)
    for relation, names in schema.constraints:
        if relation in _RELATIONS:
            code, check = _RELATIONS[relation]
            yield code, check(bound, *names)


def _check_value_counts(bound: _BoundOp) -> str | None:
    parsed, schema = parse_op(bound.op), bound.binding.schema
    if parsed.is_parsed:
        return None
    counts = []
    if parsed.signature:
        counts.append(("operand", schema.operands, len(parsed.operands)))
        counts.append(("result", schema.results, len(parsed.result_types)))
    elif named_count := len(bound.op.template.results):
        types = bound.binding.get_result_types()
        if types is not None and len(types) != named_count:
            return f"has {format_count(len(types), 'result')}, but {named_count} named"
    for noun, groups, count in counts:
        declared = parse_value_groups(declare_groups(groups))
        if not declared.accepts_count(count):
            bound_prefix = "at least " if declared.variadic else ""
            expected = format_count(declared.minimum_count, noun)
            return f"requires {bound_prefix}{expected}, but has {count}"
    return None


def _check_type_class(op: Op, group: ValueSchema, text: str, is_stable: bool) -> str | None:
    parsed = parse_type(op, text)
    if parsed is None or (kind := _get_element_kind(parsed.scalar)) == "other":
        return None
    # Versions differ in whether an integer may be an `index`, and in the containers of most ops.
    allowed = {"integer" if each == "index" else each for each in group.element_kinds}
    if allowed in ({"integer"}, {"float"}) and kind not in allowed:
        noun = "an integer" if "integer" in allowed else "a floating-point"
        return f"requires {noun} type for '{group.name}', but has {text}"
    dialect = parse_op(op).name.partition(".")[0]
    if is_stable and group.containers == (dialect,) and parsed.kind != dialect:
        return f"requires a {dialect} type for '{group.name}', but has {text}"
    return None


def _get_element_kind(scalar: Type) -> str:
    return "integer" if scalar.is_integer else "float" if scalar.float_format else "other"


def _find_mismatch(
    bound: _BoundOp, names: tuple[str, ...], noun: str, is_different: Callable[[str, str], bool]
) -> str | None:
    """Return a message if `is_different` holds for the first type and another in `names`."""
    typed = [(name, text) for name in names for text in bound.get_texts(name)]
    for name, text in typed[1:]:
        first_name, first = typed[0]
        if text != first and is_different(first, text):
            requirement = f"requires the same {noun} for '{first_name}' and '{name}'"
            return f"{requirement}, but has {first} and {text}"
    return None


def _check_same_type(bound: _BoundOp, *names: str) -> str | None:
    return _find_mismatch(bound, names, "type", lambda *texts: are_different(bound.op, *texts))


def _check_same_element_type(bound: _BoundOp, *names: str) -> str | None:
    def is_different(left: str, right: str) -> bool:
        op = bound.op
        return are_different(op, get_scalar_type(op, left), get_scalar_type(op, right))

    return _find_mismatch(bound, names, "element type", is_different)


def _create_shape_check(
    noun: str, is_different: Callable[[_Shape, _Shape], bool]
) -> Callable[..., str | None]:
    def check_shapes(bound: _BoundOp, *names: str) -> str | None:
        def compare_types(*texts: str) -> bool:
            first, second = (parse_type(bound.op, text) for text in texts)
            if first is None or second is None or first.shape is None or second.shape is None:
                return False
            return is_different(first.shape, second.shape)

        return _find_mismatch(bound, names, noun, compare_types)

    return check_shapes


def _are_shapes_incompatible(left: _Shape, right: _Shape) -> bool:
    return len(left) != len(right) or any(
        one != other and None not in (one, other) for one, other in zip(left, right, strict=True)
    )


def _are_element_counts_different(left: _Shape, right: _Shape) -> bool:
    return None not in left + right and prod(left) != prod(right)  # type: ignore[arg-type]


def _create_derived_type_check(
    derive_type: Callable[[str], str | None],
) -> Callable[..., str | None]:
    def check_derived_type(bound: _BoundOp, source: str, derived: str) -> str | None:
        text, actual = bound.get_text(source), bound.get_text(derived)
        expanded = text and expand_type_aliases(bound.op, text)
        expected = derive_type(expanded) if expanded else None
        if are_different(bound.op, expected, actual):
            return f"requires type {expected} for '{derived}', but has {actual}"
        return None

    return check_derived_type


def _check_tensor_results(bound: _BoundOp, outputs: str, results: str) -> str | None:
    """A destination-style op has one result for each tensor among its outputs, of that type."""
    op, texts, result_types = bound.op, bound.get_texts(outputs), bound.get_texts(results)
    if op.template.results and texts and "->" not in op.template.text:
        return f"has a result, so it requires '-> {texts[0]}'"
    if len(texts) == len(result_types):
        for expected, actual in zip(texts, result_types, strict=True):
            if are_different(op, expected, actual):
                return f"has result type {actual}, but its output has type {expected}"
    return None


def _check_subscripts(bound: _BoundOp, shaped: str, indices: str) -> str | None:
    shape, count = bound.get_shape(shaped), bound.get_count(indices)
    if shape is None or count in (None, len(shape)):
        return None
    actual = format_count(count or 0, "subscript")
    return f"has {actual}, but {bound.get_text(shaped)} has rank {len(shape)}"


def _check_dynamic_sizes(bound: _BoundOp, shaped: str, sizes: str) -> str | None:
    shape, count = bound.get_shape(shaped), bound.get_count(sizes)
    if shape is None or count in (None, shape.count(None)):
        return None
    expected = format_count(shape.count(None), "dynamic dimension")
    return f"has {format_count(count or 0, 'size')}, but {bound.get_text(shaped)} has {expected}"


def _check_elements(bound: _BoundOp, shaped: str, elements: str) -> str | None:
    shape, count = bound.get_shape(shaped), bound.get_count(elements)
    if shape is None or count is None or not _are_element_counts_different(shape, (count,)):
        return None
    return f"has {format_count(count, 'operand')}, which do not fill {bound.get_text(shaped)}"


def _is_leading_slice(bound: _BoundOp) -> bool:
    """Return whether a slice is valid in MLIR 13, which took unlisted dimensions in full."""
    constraints, lists = dict(bound.binding.schema.constraints), bound.binding.index_lists
    if "slice_shape" not in constraints or len({len(each) for each in lists.values()}) != 1:
        return False
    whole, sizes = bound.get_shape(constraints["list_per_dimension"][0]), lists.get("sizes")
    part = bound.get_shape(constraints["slice_shape"][0])
    if whole is None or sizes is None or len(sizes) >= len(whole):
        return False
    trailing = (DYNAMIC if extent is None else extent for extent in whole[len(sizes) :])
    return part is None or None in part or _is_slice_shape(part, (*sizes, *trailing))


def _check_list_lengths(bound: _BoundOp, shaped: str, *lists: str) -> str | None:
    shape = bound.get_shape(shaped)
    for name in lists:
        entries = bound.binding.index_lists.get(name)
        if shape is not None and entries is not None and len(entries) != len(shape):
            if _is_leading_slice(bound):
                return None
            rank = f"{bound.get_text(shaped)} has rank {len(shape)}"
            return f"has {format_count(len(entries), 'value')} in '{name}', but {rank}"
    return None


def _is_slice_shape(shape: _Shape, entries: tuple[int, ...]) -> bool:
    """The shape of a slice is its sizes, less any that are 1."""
    if DYNAMIC in entries:
        # xDSL also accepts a static extent for a dynamic size.
        expected = tuple(None if size == DYNAMIC else size for size in entries)
        is_valid = len(shape) < len(entries) or not _are_shapes_incompatible(shape, expected)
    else:
        is_valid = [each for each in shape if each != 1] == [each for each in entries if each != 1]
    return is_valid and len(shape) <= len(entries)


def _check_slice_shape(bound: _BoundOp, shaped: str, sizes: str) -> str | None:
    shape, entries = bound.get_shape(shaped), bound.binding.index_lists.get(sizes)
    if shape is None or entries is None:
        return None
    if _is_slice_shape(shape, entries) or _is_leading_slice(bound):
        return None
    written = ", ".join("?" if size == DYNAMIC else str(size) for size in entries)
    return f"has sizes [{written}], which do not match {bound.get_text(shaped)}"


def _check_position_shape(bound: _BoundOp, whole: str, position: str, part: str) -> str | None:
    """A position selects the trailing dimensions of a vector. A scalar may be `vector<1xT>`."""
    shape, entries = bound.get_shape(whole), bound.binding.index_lists.get(position)
    part_text = bound.get_text(part)
    part_type = parse_type(bound.op, part_text) if part_text else None
    if shape is None or entries is None or part_type is None:
        return None
    actual, expected = part_type.shape or (), shape[len(entries) :]
    if len(entries) <= len(shape) and actual in (expected, expected or (1,)):
        return None
    subscripts = format_count(len(entries), "subscript")
    return f"has {subscripts}, so it cannot access {part_text} in {bound.get_text(whole)}"


_TYPE_RELATIONS: dict[str, Callable[..., str | None]] = {
    "same_type": _check_same_type,
    "same_element_type": _check_same_element_type,
    "same_shape": _create_shape_check("shape", _are_shapes_incompatible),
    "same_rank": _create_shape_check("rank", lambda left, right: len(left) != len(right)),
    "same_element_count": _create_shape_check("number of elements", _are_element_counts_different),
    "element_of": _create_derived_type_check(get_element_type),
    "boolean_of": _create_derived_type_check(lambda text: replace_element_type(text, "i1")),
    "tensor_results": _check_tensor_results,
    "position_shape": _check_position_shape,
    "slice_shape": _check_slice_shape,
}
_COUNT_RELATIONS: dict[str, Callable[..., str | None]] = {
    "subscripts": _check_subscripts,
    "dynamic_sizes": _check_dynamic_sizes,
    "elements": _check_elements,
    "list_per_dimension": _check_list_lengths,
}
_RELATIONS = {
    **{name: ("type-mismatch", check) for name, check in _TYPE_RELATIONS.items()},
    **{name: ("operand-count", check) for name, check in _COUNT_RELATIONS.items()},
}
