"""Completion of the cases of an enum attribute."""

import re
from collections.abc import Iterable, Iterator

from ...parser.ops import OpSchema
from ...parser.ops.schema import SyntaxElement

_VALUE = r"%[\w$.#-]++"
_OPERAND_GROUP = rf"(?:{_VALUE}(?:\s*+,\s*+{_VALUE})*?)"
_ATTRIBUTE_VALUE = r"(?:[\w@#.-]++|<[^<>]*+>|\[[^][]*+\])"
_OPEN_CASE_LIST = r"<(?:\s*+\w++\s*+[,|])*\s*+"
_NAMED_ATTRIBUTE = re.compile(rf"\b(\w++)\s*+=\s*+#[\w.]++{_OPEN_CASE_LIST}$")
_ITERATOR_LIST = re.compile(
    r'\biterator_types\s*+=\s*+\[(?:[^][,]*+,)*\s*+(?P<opener>"|#[\w.]++<)?$'
)
_ITERATOR_TYPES = ("parallel", "reduction")


def find_iterator_types(preceding: str) -> list[str] | None:
    """Return the iterator types if `preceding` ends at an entry of `iterator_types`."""
    match = _ITERATOR_LIST.search(preceding)
    if match is None:
        return None
    return [each if match["opener"] else f'"{each}"' for each in _ITERATOR_TYPES]


def find_enum_cases(schema: OpSchema, clauses: str) -> list[str] | None:
    """Return the enum cases that fit after `clauses`, the op's text after its name."""
    cases = {each.name: list(each.keywords) for each in schema.attributes if each.keywords}
    if named := _NAMED_ATTRIBUTE.search(clauses):
        return cases.get(named[1])
    for name, pattern in _find_variable_prefixes(schema, schema.syntax, r"\s*+"):
        if name in cases and re.fullmatch(f"{pattern}(?:{_OPEN_CASE_LIST})?", clauses):
            return cases[name] if clauses else None
    return None


def _find_variable_prefixes(
    schema: OpSchema, elements: Iterable[SyntaxElement], pattern: str
) -> Iterator[tuple[str, str]]:
    """Yield each variable in `elements`, with the regular expression of the text before it."""
    for element in elements:
        if element.kind == "variable":
            yield from ((name, pattern) for name in element.arguments)
        yield from _find_variable_prefixes(schema, element.children, pattern)
        pattern += _create_pattern(schema, element)


def _create_pattern(schema: OpSchema, element: SyntaxElement) -> str:
    """Return the regular expression of `element` and its trailing whitespace."""
    match element.kind:
        case "literal":
            pattern = re.escape(element.arguments[0])
        case "optional":
            pattern = f"(?:{''.join(_create_pattern(schema, each) for each in element.children)})?"
        case "dictionary":
            pattern = r"(?:\{[^{}]*+\})?"
        case "variable":
            group = next((each for each in schema.operands if each.name in element.arguments), None)
            if group is None:
                pattern = _ATTRIBUTE_VALUE
            else:
                pattern = f"{_OPERAND_GROUP}?" if group.quantifier else _VALUE
        case _:
            pattern = "(?!)"
    return pattern + r"\s*+"
