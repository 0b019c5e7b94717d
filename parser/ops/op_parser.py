"""Parses an `OpTemplate` into a `ParsedOp`, and validates it against its definition."""

import re

from ..templates import OpTemplate
from ..tokens import PLACEHOLDER, REGION_MARKER
from .attributes import has_aliased_semantics, parse_dictionary
from .cursor import Cursor, OpParseError
from .definition import OpDefinition
from .func import parse_arguments
from .generic import parse_generic
from .parsed_op import DYNAMIC, ParsedOp
from .registry import CANONICAL_NAMES, get_definition, get_traits
from .unmodelled import UnmodelledOp
from .value_groups import parse_value_groups

# The syntax of these dialects is stable across MLIR versions, so a parse failure is an error.
_STABLE_DIALECTS = ("arith.", "index.", "affine.", "scf.", "cf.", "func.", "tensor.", "memref.")
_FIXED_ARITY_OPS = ("arith.", "index.", "math.", "tensor.yield")
_TOKEN = re.compile(r"%0|\{\.\.\.\}|[\w$.]{1,40}|\S")
_DESCRIPTIONS = {PLACEHOLDER: "a value", REGION_MARKER: "a region"}
_TYPE_KEYWORDS = ("index", "tensor", "memref", "vector", "f")


def parse_template(template: OpTemplate) -> ParsedOp:
    if template.text.startswith("^"):
        return _parse_label(template)
    if not template.results and template.name[:1] in "#!":
        return ParsedOp("", template.text)
    return _parse_operation(template)


def _parse_label(template: OpTemplate) -> ParsedOp:
    parsed = ParsedOp("", template.text)
    cursor = Cursor(template, 0)
    try:
        cursor.parse_name("^", "a block")
        if cursor.is_at("("):
            parse_arguments(cursor, parsed)
    except OpParseError:
        return ParsedOp("", template.text)
    parsed.is_parsed = True
    return parsed


def _parse_operation(template: OpTemplate) -> ParsedOp:
    name = CANONICAL_NAMES.get(template.name, template.name)
    definition = get_definition(name)
    if definition.parse_custom is None and not template.is_generic:
        return UnmodelledOp(name, template)
    parsed = ParsedOp(name, template.text, get_traits(name))
    parsed.is_parsed = definition.parse_custom is not None
    parsed.operation = definition.operation
    cursor = Cursor(template, template.name_end)
    try:
        if template.is_generic:
            parse_generic(cursor, parsed)
        elif definition.parse_custom:
            definition.parse_custom(cursor, parsed)
        _parse_trailing_clauses(cursor, parsed)
    except OpParseError as error:
        # Other dialects have a `br` and a `load` too, and may also omit their prefix.
        parsed = UnmodelledOp(name if name.startswith("func.") else template.name, template)
        if _has_stable_syntax(template):
            parsed.error = describe_error(template, error)
        return parsed
    if error_message := _check_counts(template, parsed):
        parsed.is_parsed = False
        if _has_stable_syntax(template):
            parsed.error = (error_message, template.name_start, template.name_end)
    elif parsed.is_parsed:
        _check_definition(definition, cursor, parsed)
    return parsed


def _has_stable_syntax(template: OpTemplate) -> bool:
    return template.is_generic or template.name.startswith(_STABLE_DIALECTS)


def _parse_trailing_clauses(cursor: Cursor, parsed: ParsedOp) -> None:
    if not cursor.is_at_end():
        parse_dictionary(cursor, parsed)
        cursor.skip_location()
        if not cursor.is_at_end():
            raise OpParseError("the end of the op", cursor.position)


def _check_counts(template: OpTemplate, parsed: ParsedOp) -> str | None:
    """Discard type lists whose length differs from that of their values, and return the error."""
    error_message = None
    if len(parsed.operand_types) != len(parsed.operands):
        error_message = "expected one type for each operand"
        parsed.operand_types = (None,) * len(parsed.operands)
    if len(parsed.argument_types) != len(parsed.arguments):
        error_message = "expected one result type for each loop-carried value"
        parsed.argument_types = (None,) * len(parsed.arguments)
    if template.results and len(parsed.result_types) != len(template.results):
        counts = f"{len(parsed.result_types)}, not {len(template.results)}"
        error_message = error_message or f"expected one name for each result: {counts}"
        parsed.result_types = (None,) * len(template.results)
    return error_message


def _check_definition(definition: OpDefinition, cursor: Cursor, parsed: ParsedOp) -> None:
    """Clear `parsed.is_parsed` unless it matches `definition`, and normalize a generic op."""
    operand_groups = parsed.operand_groups = parse_value_groups(definition.operands)
    result_groups = parsed.result_groups = parse_value_groups(definition.results)
    if definition.has_equal_segments and not parsed.segments:
        half = len(parsed.operands) // 2
        parsed.set_segments(parsed.operands[:half], parsed.operands[half:])
    parsed.is_parsed = (
        operand_groups.accepts_count(len(parsed.operands))
        and result_groups.accepts_count(len(parsed.result_types))
        and (not definition.has_segments or operand_groups.accepts_segments(parsed.segments))
        and not (cursor.template.aliases and has_aliased_semantics(parsed))
        and all(map(parsed.has_attribute, definition.required_attributes))
        and (not definition.mixed_lists or _are_lists_consistent(parsed, definition.mixed_lists))
    )
    if parsed.is_parsed and parsed.signature and definition.normalize_generic:
        try:
            definition.normalize_generic(cursor, parsed)
        except OpParseError:
            parsed.is_parsed = False


def _are_lists_consistent(parsed: ParsedOp, lists: tuple[tuple[str, str], ...]) -> bool:
    lengths = {len(parsed.arguments) - len(parsed.result_types)} if parsed.arguments else set()
    for name, group in lists:
        static = parsed.get_integers(name)
        if static is None or static.count(DYNAMIC) != len(parsed.get_operands(group)):
            return False
        lengths.add(len(static))
    return len(lengths) == 1


def describe_error(template: OpTemplate, error: OpParseError) -> tuple[str, int, int] | None:
    """Return the message and offsets of `error`, or None if some MLIR version may accept it."""
    cursor = Cursor(template, error.position)
    text, expected = cursor.text, error.expected
    token = _TOKEN.search(text, error.position)
    if token is None:
        end = len(text.rstrip())
        return f"expected {expected} before the end of the op", end - 1, end
    found = token[0]
    if not (error.is_certain or _is_definite_error(cursor, expected, token)):
        return None
    described = _DESCRIPTIONS.get(found, f"'{found}'")
    return f"expected {expected}, found {described}", token.start(), token.end()


def _is_definite_error(cursor: Cursor, expected: str, token: re.Match[str]) -> bool:
    """Return whether `token` in place of `expected` cannot be a newer keyword or clause."""
    found = token[0]
    if found == PLACEHOLDER:
        return expected in ("','", "')'", "']'", "':'", "'='")
    if found == REGION_MARKER:
        return expected in ("'to'", "'step'")
    match expected:
        case "a value":
            return found in (":", ",", ")", "]") or found.isdigit()
        case "a type":
            is_last = token.end() == len(cursor.text)
            return is_last and any(keyword.startswith(found) for keyword in _TYPE_KEYWORDS)
        case "','":
            return found in (":", "^", '"')
        case "':'" if found in (")", "to", "into"):
            return found == ")" or Cursor(cursor.template, token.end()).is_at_type()
        case "':'" | "the end of the op" if found == ",":
            return cursor.template.name.startswith(_FIXED_ARITY_OPS) and cursor.is_at(", %")
    return expected == "':'" and cursor.is_at_type()
