"""The `affine` dialect."""

import re

from ..traits import Trait
from .attributes import parse_dictionary, skip_attribute
from .cursor import Cursor, OpParseError
from .definition import AffineAttribute, OpDefinition
from .parsed_op import DYNAMIC, AffineKind, AffineSource, ParsedOp
from .syntax import (
    INDEX,
    TERMINATOR,
    attach_map,
    parse_arrow_types,
    parse_assignments,
    parse_attributes_and_colon,
    parse_indices,
    parse_integer_attribute,
    parse_mixed_list,
)
from .type_text import get_element_type

_OCCURRENCE = re.compile(r"(symbol\s*+\(\s*+)?(%0)(?:\s*+#\d++)?(?(1)\s*+\))")


def _parse_applied_map(cursor: Cursor, parsed: ParsedOp, name: str) -> tuple[int, ...]:
    """Parse a map or set into attribute `name`, and return its `(dims)[symbols]` operands."""
    start = cursor.position
    kind = AffineKind.INLINE
    if cursor.is_at("#"):
        kind = AffineKind.ALIAS
        cursor.parse_name("#", "a map")
    elif cursor.accept_keyword("affine_map") or cursor.accept_keyword("affine_set"):
        if not cursor.is_at("<"):
            raise cursor.create_error("'<'")
        cursor.skip_group()
    else:
        _skip_bare_map(cursor)
    end = cursor.end
    list_start = cursor.position
    dims = cursor.parse_enclosed("(", cursor.parse_value, ")")
    operands = (*dims, *(parse_indices(cursor) if cursor.is_at("[") else ()))
    text = cursor.text[start:end]
    parsed.spans[name] = (start, end)
    parsed.literals[name] = AffineSource(
        kind, start, end, text, operands, (list_start, cursor.end), len(dims)
    )
    return operands


def _skip_bare_map(cursor: Cursor) -> None:
    """Skip a map or set without `affine_map<…>`, as MLIR printed them before 2020."""
    start = cursor.position
    if cursor.is_at("("):
        cursor.skip_group()
        if cursor.is_at("["):
            cursor.skip_group()
        if (cursor.accept_token("->") or cursor.accept_token(":")) and cursor.is_at("("):
            cursor.skip_group()
            return
    raise OpParseError("a map", start, is_certain=cursor.text.startswith("(%", start))


def _parse_apply(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = _parse_applied_map(cursor, parsed, "map")
    parsed.operand_types = (INDEX,) * len(parsed.operands)
    parsed.result_types = (INDEX,)


def _normalize_apply(cursor: Cursor, parsed: ParsedOp) -> None:
    attach_map(parsed, "map", parsed.operands)


def _parse_bound(cursor: Cursor, parsed: ParsedOp, name: str, keyword: str) -> tuple[int, ...]:
    has_keyword = cursor.accept_keyword(keyword)
    start = cursor.position
    if cursor.is_at(("#", "affine_map", "(")):
        if has_keyword:
            parsed.literals[keyword] = 1
        return _parse_applied_map(cursor, parsed, name)
    operands: tuple[int, ...] = ()
    if cursor.is_at("%"):
        operands, text = (cursor.parse_value(),), "()[s0] -> (s0)"
    else:
        text = f"() -> ({cursor.parse_integer()})"
    parsed.spans[name] = (start, cursor.end)
    parsed.literals[name] = AffineSource(AffineKind.IMPLIED, start, cursor.end, text, operands)
    return operands


def _parse_for(cursor: Cursor, parsed: ParsedOp) -> None:
    variable = cursor.parse_value()
    cursor.skip_location()
    cursor.expect_token("=")
    lower = _parse_bound(cursor, parsed, "lowerBoundMap", "max")
    cursor.expect_keyword("to")
    upper = _parse_bound(cursor, parsed, "upperBoundMap", "min")
    parsed.literals["step"] = 1
    if cursor.accept_keyword("step"):
        parse_integer_attribute(cursor, parsed, "step")
    carried, initial = parse_assignments(cursor) if cursor.accept_keyword("iter_args") else ([], [])
    parsed.result_types = parse_arrow_types(cursor)
    cursor.expect_region()
    parsed.set_segments(lower, upper, initial)
    parsed.operand_types = (INDEX,) * (len(lower) + len(upper)) + parsed.result_types
    parsed.arguments = (variable, *carried)
    parsed.argument_types = (INDEX, *parsed.result_types)


def _normalize_for(cursor: Cursor, parsed: ParsedOp) -> None:
    attach_map(parsed, "lowerBoundMap", parsed.segments[0])
    attach_map(parsed, "upperBoundMap", parsed.segments[1])


def _parse_if(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = _parse_applied_map(cursor, parsed, "condition")
    parsed.operand_types = (INDEX,) * len(parsed.operands)
    parsed.result_types = parse_arrow_types(cursor)
    cursor.expect_region()
    if cursor.accept_keyword("else"):
        cursor.expect_region()


def _normalize_if(cursor: Cursor, parsed: ParsedOp) -> None:
    attach_map(parsed, "condition", parsed.operands)


def _find_dims_and_symbols(cursor: Cursor, start: int, end: int) -> tuple[list[int], list[int]]:
    """Return the dim and the symbol occurrences in the expressions from `start` to `end`."""
    dims: list[int] = []
    symbols: list[int] = []
    for found in _OCCURRENCE.finditer(cursor.text, start, end):
        (symbols if found[1] else dims).append(cursor.get_occurrence_at(found.start(2)))
    # In MLIR the first occurrence of a value decides its kind, but both kinds evaluate alike.
    return dims, symbols


def _parse_parallel_bounds(
    cursor: Cursor, parsed: ParsedOp, side: str, keyword: str
) -> tuple[int, ...]:
    """Parse `(max(%a, 0), 0)` into one map, and the number of its results for each variable."""
    start = cursor.position
    groups = []
    spans = []
    for _ in cursor.iterate_list("(", ")"):
        if cursor.accept_keyword(keyword):
            group = cursor.parse_enclosed("(", lambda: skip_attribute(cursor), ")")
        else:
            group = [skip_attribute(cursor)]
        groups.append(len(group))
        spans += group
    dims, symbols = _find_dims_and_symbols(cursor, start, cursor.end)
    dim_names: list[str] = []
    symbol_names: list[str] = []

    def rename_operand(found: re.Match[str]) -> str:
        letter, names = ("s", symbol_names) if found[1] else ("d", dim_names)
        names.append(f"{letter}{len(names)}")
        return names[-1]

    results = _OCCURRENCE.sub(rename_operand, ", ".join(cursor.text[a:b] for a, b in spans))
    text = f"({', '.join(dim_names)})[{', '.join(symbol_names)}] -> ({results})"
    operands = (*dims, *symbols)
    parsed.literals[f"{side}BoundsGroups"] = tuple(groups)
    parsed.spans[f"{side}BoundsMap"] = (start, cursor.end)
    parsed.literals[f"{side}BoundsMap"] = AffineSource(
        AffineKind.IMPLIED, start, cursor.end, text, operands
    )
    return operands


def _parse_parallel(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.arguments = tuple(cursor.parse_enclosed("(", cursor.parse_value, ")"))
    cursor.expect_token("=")
    lower = _parse_parallel_bounds(cursor, parsed, "lower", "max")
    cursor.expect_keyword("to")
    parsed.operands = lower + _parse_parallel_bounds(cursor, parsed, "upper", "min")
    parsed.literals["steps"] = (1,) * len(parsed.arguments)
    if cursor.accept_keyword("step") and parse_mixed_list(cursor, parsed, "steps", "()"):
        parsed.is_parsed = False
    if cursor.accept_keyword("reduce"):
        cursor.skip_group()
    parsed.result_types = parse_arrow_types(cursor)
    cursor.expect_region()
    parsed.operand_types = (INDEX,) * len(parsed.operands)
    parsed.argument_types = (INDEX,) * len(parsed.arguments)


def _normalize_parallel(cursor: Cursor, parsed: ParsedOp) -> None:
    """Attach all operands to both maps. `get_affine_operands` splits them by the lower map."""
    count = len(parsed.get_integers("steps") or ())
    for side in ("lower", "upper"):
        attach_map(parsed, f"{side}BoundsMap", parsed.operands)
        groups = parsed.get_integers(f"{side}BoundsGroups") or ()
        if len(groups) == 1:
            parsed.literals[f"{side}BoundsGroups"] = groups * count


def _parse_subscripted_memref(cursor: Cursor, parsed: ParsedOp) -> tuple[int, ...]:
    """Parse `%memref[%i + 1, symbol(%n)]` into its operands."""
    memref = cursor.parse_value()
    if not cursor.is_at("["):
        raise cursor.create_error("'['")
    start = cursor.position + 1
    cursor.skip_group()
    end = cursor.end - 1
    dims, symbols = _find_dims_and_symbols(cursor, start, end)
    operands = (*dims, *symbols)
    parsed.spans["map"] = (start, end)
    parsed.literals["map"] = AffineSource(
        AffineKind.SUBSCRIPTS, start, end, cursor.text[start:end], operands
    )
    return (memref, *operands)


def _parse_access_types(
    cursor: Cursor, parsed: ParsedOp, count: int
) -> tuple[tuple[str, ...], str | None]:
    """Return the types of the `count` access operands, and the loaded or stored type."""
    parse_attributes_and_colon(cursor, parsed)
    memref = cursor.parse_type()
    if Trait.VECTOR_ACCESS in parsed.traits:
        cursor.expect_token(",")
        element: str | None = cursor.parse_type()
    else:
        element = get_element_type(memref)
    return (memref,) + (INDEX,) * (count - 1), element


def _parse_load(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = _parse_subscripted_memref(cursor, parsed)
    parsed.operand_types, element = _parse_access_types(cursor, parsed, len(parsed.operands))
    parsed.result_types = (element,)


def _parse_store(cursor: Cursor, parsed: ParsedOp) -> None:
    stored = cursor.parse_value()
    cursor.expect_token(",")
    accessed = _parse_subscripted_memref(cursor, parsed)
    types, element = _parse_access_types(cursor, parsed, len(accessed))
    parsed.operands = (stored, *accessed)
    parsed.operand_types = (element, *types)


def _parse_prefetch(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = _parse_subscripted_memref(cursor, parsed)
    while cursor.accept_token(","):
        cursor.parse_word("a prefetch hint")
        if cursor.is_at("<"):
            cursor.skip_group()
    parsed.operand_types, _ = _parse_access_types(cursor, parsed, len(parsed.operands))


def _normalize_access(cursor: Cursor, parsed: ParsedOp) -> None:
    attach_map(parsed, "map", parsed.get_operands("indices"))


def _parse_delinearize(cursor: Cursor, parsed: ParsedOp) -> None:
    linear = cursor.parse_value()
    cursor.expect_keyword("into")
    parsed.operands = (linear, *parse_mixed_list(cursor, parsed, "static_basis", "()"))
    parse_attributes_and_colon(cursor, parsed)
    parsed.result_types = tuple(cursor.parse_types())
    parsed.operand_types = (parsed.result_types[0],) + (INDEX,) * (len(parsed.operands) - 1)


def _normalize_delinearize(cursor: Cursor, parsed: ParsedOp) -> None:
    """Default `static_basis` to all dynamic, as before MLIR 20, and validate it."""
    if not parsed.has_attribute("static_basis"):
        parsed.literals["static_basis"] = (DYNAMIC,) * (len(parsed.operands) - 1)
    basis = parsed.get_integers("static_basis")
    parsed.is_parsed = basis is not None and basis.count(DYNAMIC) == len(parsed.operands) - 1


def _parse_linearize(cursor: Cursor, parsed: ParsedOp) -> None:
    if cursor.accept_keyword("disjoint"):
        parsed.literals["disjoint"] = 1
    indices = parse_indices(cursor)
    cursor.expect_keyword("by")
    basis = parse_mixed_list(cursor, parsed, "static_basis", "()")
    parsed.set_segments(indices, basis)
    parse_dictionary(cursor, parsed)
    cursor.expect_token(":")
    parsed.result_types = (cursor.parse_type(),)
    parsed.operand_types = parsed.result_types * len(indices) + (INDEX,) * len(basis)


_COMPUTATION = OpDefinition(
    _parse_apply,
    operands="map_operands*",
    traits=(Trait.PURE, Trait.AFFINE_COMPUTATION),
    affine_attributes=(AffineAttribute("map"),),
    normalize_generic=_normalize_apply,
)
_MIN_MAX = _COMPUTATION.add_traits(Trait.AFFINE_MIN_MAX)
_LOAD = OpDefinition(
    _parse_load,
    operands="base indices*",
    traits=(Trait.ELEMENT_ACCESS,),
    affine_attributes=(AffineAttribute("map"),),
    normalize_generic=_normalize_access,
)
_STORE = _LOAD.add_traits(Trait.WRITE)._replace(
    parse_custom=_parse_store, operands="value base indices*", results=""
)
_LOOP_TRAITS = (Trait.LOOP, Trait.COUNTED_LOOP, Trait.AFFINE_LOOP)

DEFINITIONS = {
    "affine.apply": _COMPUTATION.add_traits(Trait.AFFINE_APPLY),
    "affine.min": _MIN_MAX._replace(affine_attributes=(AffineAttribute("map", "min"),)),
    "affine.max": _MIN_MAX._replace(affine_attributes=(AffineAttribute("map", "max"),)),
    "affine.for": OpDefinition(
        _parse_for,
        operands="lower_bound* upper_bound* init*",
        results="results*",
        has_segments=True,
        traits=_LOOP_TRAITS,
        affine_attributes=(
            AffineAttribute("lowerBoundMap", "max"),
            AffineAttribute("upperBoundMap", "min"),
        ),
        step_attribute="step",
        required_attributes=("step",),
        normalize_generic=_normalize_for,
    ),
    "affine.if": OpDefinition(
        _parse_if,
        operands="map_operands*",
        results="results*",
        traits=(Trait.CONDITIONAL, Trait.IF),
        affine_attributes=(AffineAttribute("condition"),),
        normalize_generic=_normalize_if,
    ),
    "affine.parallel": OpDefinition(
        _parse_parallel,
        operands="map_operands*",
        results="results*",
        traits=(*_LOOP_TRAITS, Trait.REDUCTION_LOOP, Trait.GROUPED_BOUNDS),
        step_attribute="steps",
        required_attributes=("steps",),
        normalize_generic=_normalize_parallel,
    ),
    "affine.yield": TERMINATOR._replace(parents=("affine.for", "affine.if", "affine.parallel")),
    "affine.load": _LOAD,
    "affine.store": _STORE,
    "affine.vector_load": _LOAD.add_traits(Trait.VECTOR_ACCESS),
    "affine.vector_store": _STORE.add_traits(Trait.VECTOR_ACCESS),
    "affine.prefetch": _LOAD._replace(parse_custom=_parse_prefetch, results="", traits=()),
    "affine.delinearize_index": OpDefinition(
        _parse_delinearize,
        operands="linear_index basis*",
        results="results*",
        traits=(Trait.PURE, Trait.MIXED_RADIX),
        normalize_generic=_normalize_delinearize,
    ),
    "affine.linearize_index": OpDefinition(
        _parse_linearize,
        operands="indices* basis*",
        has_segments=True,
        traits=(Trait.PURE, Trait.MIXED_RADIX),
        mixed_lists=(("static_basis", "basis"),),
    ),
}
