"""Masks the locations of `--mlir-pretty-debuginfo`, which have no `loc(...)` around them."""

import re

from .tokens import mask_strings_and_comments

_LINE_AND_COLUMN = r":\d++(?>:\d++)?+(?> to \d*+:\d++)?+"
_ABSOLUTE_PATH = r'(?:/|[A-Z]:[\\/])[^:"%,]{1,300}+'
_FILE = rf'(?:{_ABSOLUTE_PATH}|[^\s:"%,()\[\]{{}}]{{1,300}}+){_LINE_AND_COLUMN}'
_ATOM = re.compile(rf'\[unknown\]|#loc\d*+|"_*+"|{_FILE}')
#: A name location's `"name"(`, or a fused location's `[` with optional metadata.
_OPENER = re.compile(r'"_*+"\(|(?:<[^\[]{1,300}>)?\[(?!unknown\])')
_NESTED_FILE = re.compile(rf'[^:"%,()\[\]]{{1,300}}+{_LINE_AND_COLUMN}')
_START = re.compile(rf'(?:^|(?<=[^\s,=:])) ++(?=["\[<]|#loc|{_FILE})')
_ALIAS = re.compile(r"\s*+#loc\d*+ = (?!loc\()")
_CALLER = re.compile(r"\s++at ")
_ARGUMENT = re.compile(r"%[\w$.-]++: ")
_LAST_BRACE = re.compile(r"\}(?:\) .{0,500}?\))? ")
_MAX_NESTING = 50


def has_pretty_location(text: str) -> bool:
    """Return whether the unindented line `text` can only come from `--mlir-pretty-debuginfo`."""
    if text.startswith("#loc"):
        alias = _ALIAS.match(text)
        return bool(alias and (text.endswith("[unknown]") or _NESTED_FILE.match(text, alias.end())))
    return _LAST_BRACE.match(text) is not None and mask_locations(text) != text


def mask_locations(line: str) -> str:
    """Return `line` with spaces in place of locations and location alias definitions."""
    if _ALIAS.match(line):
        return " " * len(line)
    code = mask_strings_and_comments(line).rstrip()
    spans: list[tuple[int, int]] = []
    position = 0
    if caller := _CALLER.match(code):  # A call site location continues on this line.
        if "%" not in code and not code.endswith(("{", ":")):
            return " " * len(line)
        position = _find_location_end(code, caller.end()) or 0
        spans.append((0, position))
    argument = _ARGUMENT.search(code)
    while start := _START.search(code, position):
        end = _find_location_end(code, start.end())
        is_after_argument = argument is not None and argument.start() < start.start()
        if end is not None and (
            end == len(code)
            or (is_after_argument and code[end] in ",)")
            or code.startswith(" = ", end)  # After the induction variable of an affine loop.
        ):
            spans.append((start.end(), end))
            position = end
        else:
            position = start.end()
    parts: list[str] = []
    position = 0
    for first, end in spans:
        parts += line[position:first], " " * (end - first)
        position = end
    return "".join(parts) + line[position:]


def _find_location_end(code: str, position: int) -> int | None:
    """Return the end offset of the location at `position` in `code`, or None if there is none.

    A call site location may leave brackets open at the end of the line.
    """
    depth = 0
    while depth < _MAX_NESTING:
        if opener := _OPENER.match(code, position):
            depth, position = depth + 1, opener.end()
            continue
        atom = _ATOM.match(code, position) or (depth and _NESTED_FILE.match(code, position))
        if not atom:
            break
        position = atom.end()
        while depth and code.startswith((")", "]"), position):
            depth, position = depth - 1, position + 1
        if code.startswith(" at ", position):
            position += len(" at ")
        elif depth and code.startswith(", ", position):
            position += len(", ")
        else:
            return position if not depth or position == len(code) else None
    return None
