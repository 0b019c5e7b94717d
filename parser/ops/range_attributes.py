"""Finds the `llvm.range` attribute of a result or function argument, on an op of any dialect."""

import re

from ..occurrences import Role
from ..templates import OpTemplate
from ..tokens import mask_strings_and_comments

RANGE_ATTRIBUTE = "llvm.range"

_BOUND = r"\s*+,\s*+(-?\d{1,40})"
_DICTIONARY = (
    rf"\{{[^{{}}]*?\bllvm\.range\s*+=\s*+#llvm\.constant_range<\s*+i(\d{{1,4}}){_BOUND * 2}"
)
_OF_ARGUMENT = re.compile(rf"\s*+:\s*+i\d++\s*+{_DICTIONARY}")
_OF_RESULT = re.compile(rf"(?:\bres_attrs\s*+=\s*+\[|->\s*+\(\s*+i\d++)\s*+{_DICTIONARY}")
_OF_OP = re.compile(_DICTIONARY)


def find_range_attribute(template: OpTemplate, occurrence: int) -> tuple[int, ...] | None:
    """Return the bit width, the lower bound and the exclusive upper bound of a defined value."""
    code, value = mask_strings_and_comments(template.text), template.values[occurrence]
    if value.role is not Role.RESULT:
        found = _OF_ARGUMENT.match(code, value.end)
    elif len(template.results) == 1:
        found = _OF_RESULT.search(code) or _find_in_op_dictionary(code)
    else:
        return None
    return found and tuple(map(int, found.groups()))


def _find_in_op_dictionary(code: str) -> re.Match[str] | None:
    """Match the first range if it is outside all brackets. One inside may describe an operand."""
    found = _OF_OP.search(code)
    prefix = code[: found.start()] if found else ""
    is_nested = sum(map(prefix.count, "([{")) != sum(map(prefix.count, ")]}"))
    return None if is_nested else found
