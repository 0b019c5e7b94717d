"""Result type inference rules for ops without a custom parser.

The type after a colon is often not the result's, so it is used only for the ops listed in
`result_rules`. A type after an arrow nearly always is. A rule applies only if it returns one type
for each result.
"""

import re
from collections.abc import Callable

from ..templates import OpTemplate
from .cursor import Cursor, OpParseError
from .parsed_op import Types
from .type_clauses import TypeClause, parse_enclosed_types
from .type_text import get_element_type, replace_element_type
from .types import parse_expanded_type

TypeRule = Callable[[OpTemplate, list[TypeClause]], Types]

# These ops often return a token, and write their destination type in place of a result type.
_DATA_MOVEMENT_NAME = re.compile(
    r"(?:\b|_)(?:async|copy|dma|store|write|atomic|tma|send|put)(?:\b|_)"
)
_CONVERSION_NAME = re.compile(r"cast|conver|reshape|_shape$")
_CONSTANT_NAME = re.compile(r"[cC]onst|global")
_SIZE_QUERY_NAME = re.compile(r"(?i:length|size|count|rank|width|alignof)|[._]num_")
_BOOLEAN_CONSTANT = re.compile(r"(?:hw|om|rtg)\.constant\s++(?:true|false)")
_ATTRIBUTE_BEFORE_COLON = re.compile(r"(?:[>=]|\s-?[\d.]\S*+)\s*+$")


def _find_last_clause(clauses: list[TypeClause], mark: str) -> TypeClause | None:
    return next((clause for clause in reversed(clauses) if clause.mark == mark), None)


def _get_complete_types(clause: TypeClause | None) -> Types:
    return clause.types if clause and clause.is_complete else ()


def infer_after_arrow(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    """Match `… -> T`, and IREE's `… -> T => !stream.timepoint`."""
    return _get_complete_types(_find_last_clause(clauses, "->")) + _get_complete_types(
        _find_last_clause(clauses, "=>")
    )


def infer_first_after_arrow(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    return infer_after_arrow(template, clauses)[:1]


def infer_after_to(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    """Match `: T to U` and `: T into U`."""
    return (
        _get_complete_types(clauses[-1])
        if [c.mark for c in clauses[-2:]] in ([":", "to"], [":", "into"])
        else ()
    )


def infer_after_colon(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    """Match `: T, U`, where that ends the op and is its only colon."""
    colons = [clause for clause in clauses if clause.mark == ":"]
    return (
        _get_complete_types(colons[0])
        if colons and colons == clauses[-1:] and not colons[0].is_enclosed
        else ()
    )


def infer_first_type(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    return infer_after_colon(template, clauses)[:1]


def infer_last_type(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    return infer_after_colon(template, clauses)[-1:]


def infer_uniform_types(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    """Return the only written type once for each result."""
    clause = _find_last_clause(clauses, ":")
    is_single = clause and len(clause.types) == 1 and not clause.is_enclosed
    return clause.types * len(template.results) if clause and is_single else ()


def infer_after_first_colon(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    """Match `: T = value : U`."""
    return _get_complete_types(clauses[0]) if clauses and clauses[0].mark == ":" else ()


def infer_comparison(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    return tuple(
        type_text and replace_element_type(type_text, "i1")
        for type_text in infer_first_type(template, clauses)
    )


def infer_element(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    return tuple(
        type_text and get_element_type(type_text)
        for type_text in infer_first_type(template, clauses)
    )


def infer_with_timepoint(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    """Match `: T => !stream.timepoint`."""
    is_pair = [clause.mark for clause in clauses[-2:]] == [":", "=>"]
    return _get_complete_types(clauses[-2]) + _get_complete_types(clauses[-1]) if is_pair else ()


def infer_concatenation(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    widths = [
        parse_expanded_type(type_text or "").width
        for type_text in infer_after_colon(template, clauses)
    ]
    known = [width for width in widths if width is not None]
    return (f"i{sum(known)}",) if known and known == widths else ()


def infer_pointee(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    """Return the pointer type of a Triton load with each pointer replaced by its pointee."""
    types = infer_first_type(template, clauses)
    pointer = re.fullmatch(r"(.*)!tt\.ptr<(\w++)(?:, \d)?>(.*)", types[0] or "") if types else None
    return ("".join(pointer.groups()),) if pointer else ()


def create_keyword_rule(keyword: str) -> TypeRule:
    """Return a rule that takes the types from `keyword(%a, %b : T, U)`."""
    pattern = re.compile(rf"\b{keyword}\s*+\([^:()]*+:")

    def infer_types(template: OpTemplate, clauses: list[TypeClause]) -> Types:
        head = pattern.search(template.text)
        try:
            return tuple(Cursor(template, head.end()).parse_types()) if head else ()
        except OpParseError:
            return ()

    return infer_types


def infer_ports(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    """Return the port types of a FIRRTL instance, which has one result per port."""
    start = re.search(r"\(\s*+(?:in|out)\s", template.text)
    try:
        return parse_enclosed_types(Cursor(template, start.start())) if start else ()
    except OpParseError:
        return ()


def create_constant_rule(type_text: str) -> TypeRule:
    return lambda template, clauses: (type_text,) * len(template.results)


def prepend_token_type(token: str, rule: TypeRule) -> TypeRule:
    return lambda template, clauses: (token, *rule(template, clauses))


def infer_nothing(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    return ()


def infer_default(template: OpTemplate, clauses: list[TypeClause]) -> Types:
    """Return the result types that conventions common to all dialects determine."""
    marks = [clause.mark for clause in clauses]
    has_operands = len(template.values) > template.results[-1][0] + 1
    if "->" in marks:
        arrow_index = len(marks) - 1 - marks[::-1].index("->")
        inputs = (
            clauses[arrow_index - 1]
            if arrow_index and clauses[arrow_index - 1].is_enclosed
            else None
        )
        if inputs is None:
            has_destination = "into" in marks or _DATA_MOVEMENT_NAME.search(template.name)
            return () if has_destination else infer_after_arrow(template, clauses)
        # In `func.constant @f : (i32) -> i32`, the function type is the result's own.
        is_applied = has_operands or "(" in template.text[: inputs.start] or not template.symbols
        is_signature = inputs.mark == ":" and is_applied and (has_operands or not inputs.types)
        return clauses[arrow_index].types if is_signature else ()
    if _CONVERSION_NAME.search(template.name) and (converted := infer_after_to(template, clauses)):
        return converted
    if _BOOLEAN_CONSTANT.fullmatch(template.text, template.name_start):
        return ("i1",)
    if has_operands or marks != [":"]:
        return ()
    # With no operand to describe, the type is that of the result or of an attribute.
    types = infer_after_colon(template, clauses)
    if _SIZE_QUERY_NAME.search(template.name):
        return ()
    if _CONSTANT_NAME.search(template.name):
        return types
    before = template.text[max(template.name_end, clauses[0].start - 40) : clauses[0].start]
    is_builtin = any(not (type_text or "").startswith("!") for type_text in types)
    return () if is_builtin or _ATTRIBUTE_BEFORE_COLON.search(before) else types
