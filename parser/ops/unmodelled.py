"""Type inference for ops whose custom form has no parser or fails to parse."""

import re
from functools import cached_property

from ..occurrences import Role
from ..templates import OpTemplate
from ..tokens import mask_strings_and_comments
from .cursor import Cursor, OpParseError
from .parsed_op import ParsedOp, Types
from .registry import get_definition, get_traits
from .result_rules import get_type_rules
from .type_clauses import TypeClause, find_type_clauses, parse_type_list

MAX_SEARCHED_LENGTH = 1_000_000
"""A longer op is mostly data, and is not searched for the types of its operands."""

_VALUE = r"%0(?:\s*+#\d++)?"
_VALUES = rf"{_VALUE}(?>\s*+,\s*+{_VALUE})*+"
_BRACKETS_AND_LISTS = re.compile(rf"[(\[<]|[)\]]|(?<![-=])>|(inout\s++)?({_VALUES})(\s*+:)?")
_ASSIGNMENTS = re.compile(rf"\((%0\s*+=\s*+{_VALUE}(?>\s*+,\s*+%0\s*+=\s*+{_VALUE})*+)\s*+\)\s*+:")
_BINDING_OPERATOR = re.compile(r"\s*+(?:as\b|=|->)")
_SINGLE_VALUE_LIST = re.compile(rf"[^%]*+({_VALUES})[^%]*+")
_BEFORE_TYPES = re.compile(r"\s*+(?:\{[^{}]*+\}\s*+)?:")
_FORWARDING_OP_NAME = re.compile(r"(?:yield|return|output|connect)$")
# In these ops, a region argument declared as `%x: !async.value<T>` has type T.
_ARGUMENT_UNWRAPPING_OPS = ("async.execute", "kanagawa.sblock.dc")
_AIR_ITERATION_SPACE = re.compile(r"\([^()]*+\)\s*+in\s*+\([^()]*+\)")


class UnmodelledOp(ParsedOp):
    """An unparsed op. Its types are inferred on first use, because most are never queried."""

    def __init__(self, name: str, template: OpTemplate) -> None:
        super().__init__(name, template.text, get_traits(name))
        self.operation = get_definition(name).operation
        self._template = template

    @cached_property
    def result_types(self) -> Types:  # type: ignore[override]
        template = self._template
        if template.results and not template.is_generic:
            for rule in get_type_rules(self.name):
                types = rule(template, self._clauses)
                if len(types) == len(template.results):
                    return tuple(map(self._reject_abbreviation, types))
        return (None,) * len(template.results)

    def get_stated_type(self, occurrence: int) -> str | None:
        value = self._template.values[occurrence]
        if value.role is Role.RESULT or len(self.text) > MAX_SEARCHED_LENGTH:
            return None
        return self._reject_abbreviation(self._stated_types.get(value.start))

    def _reject_abbreviation(self, type_text: str | None) -> str | None:
        """Return None for a type that may be abbreviated: Moore prints `!moore.i32` as `i32`."""
        is_abbreviated = self.name.startswith("moore.") and type_text and type_text[0] != "!"
        return None if is_abbreviated else type_text

    @cached_property
    def _clauses(self) -> list[TypeClause]:
        return find_type_clauses(self._template)

    @cached_property
    def _stated_types(self) -> dict[int, str | None]:
        """The stated types, keyed by the start offset of each value."""
        template = self._template
        if template.is_generic or self.name in _ARGUMENT_UNWRAPPING_OPS:
            return {}
        code = mask_strings_and_comments(template.text)
        has_brackets = "(" in code or "[" in code or "<%" in code
        stated = (
            _infer_bracketed_types(template, code) | _infer_assigned_types(template, code)
            if has_brackets
            else {}
        )
        if self.name.startswith("air.") and (space := _AIR_ITERATION_SPACE.search(code)):
            stated |= dict.fromkeys(_find_value_offsets(code, *space.span()), "index")
        return stated or self._infer_operand_types(code)

    def _infer_operand_types(self, code: str) -> dict[int, str | None]:
        """Infer the types of the only value list in `code`, if all input types are written."""
        may_list_inputs = "->" in code or not self._template.results
        operands = may_list_inputs and _SINGLE_VALUE_LIST.fullmatch(code, self._template.name_end)
        if not operands or self._template.binders:
            return {}
        found = self._clauses
        marks = [clause.mark for clause in found]
        if marks[-2:] == [":", "->"]:
            inputs = found[-2]
        elif marks == [":"] and _FORWARDING_OP_NAME.search(self.name):
            inputs = found[0]
        else:
            return {}
        is_adjacent = _BEFORE_TYPES.match(code, operands.end(1))
        if not inputs.is_complete or not (inputs.is_enclosed or is_adjacent):
            return {}
        return _pair_with_types(_find_value_offsets(code, *operands.span(1)), inputs.types)


def _infer_bracketed_types(template: OpTemplate, code: str) -> dict[int, str | None]:
    """Infer types from `(%a: T, %b: U)` and `ins(%a, %b : T, U)`, except for `inout` ports."""
    stated: dict[int, str | None] = {}
    # For each open bracket, whether it has an untyped value, to which a later type may belong.
    has_untyped_value = [True]
    for found in _BRACKETS_AND_LISTS.finditer(code, template.name_end):
        if not found[2]:
            if found[0] in "([<":
                has_untyped_value.append(False)
            elif len(has_untyped_value) > 1:
                has_untyped_value.pop()
        elif not found[3]:
            has_untyped_value[-1] |= not _BINDING_OPERATOR.match(code, found.end())
        elif not has_untyped_value[-1] and not found[1]:
            stated |= _pair_with_types(
                _find_value_offsets(code, *found.span(2)), _parse_types_at(template, found.end())
            )
    return stated


def _infer_assigned_types(template: OpTemplate, code: str) -> dict[int, str | None]:
    """Infer types from `(%x = %a, %y = %b) : T, U`."""
    stated: dict[int, str | None] = {}
    for found in _ASSIGNMENTS.finditer(code):
        starts, types = (
            _find_value_offsets(code, *found.span(1)),
            _parse_types_at(template, found.end()),
        )
        stated |= _pair_with_types(starts[::2], types) | _pair_with_types(starts[1::2], types)
    return stated


def _parse_types_at(template: OpTemplate, position: int) -> Types:
    """Parse the type list at `position`. Empty if the type may continue, as in `T -> U`."""
    cursor = Cursor(template, position)
    try:
        types = () if cursor.is_at("(") else parse_type_list(cursor)
    except OpParseError:
        return ()
    return () if cursor.is_at(("->", "in ", "as ", "to ")) else types


def _find_value_offsets(code: str, start: int, end: int) -> list[int]:
    return [start + offset for offset, character in enumerate(code[start:end]) if character == "%"]


def _pair_with_types(starts: list[int], types: Types) -> dict[int, str | None]:
    return dict(zip(starts, types, strict=True)) if len(starts) == len(types) else {}
