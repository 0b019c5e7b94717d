"""Recognizes section markers: `// -----`, IR dump banners and `split-file`'s `//--- name.mlir`."""

import re
from typing import NamedTuple

_MARKER = re.compile(
    r"[\s\ufeff]*+// (?:-----\s*+(?://|$)|\*\*\* IR Dump )|\ufeff?//--- [\w/-]++(?>(\.\w++))++\s*+$"
)
_TITLE = re.compile(r"IR Dump (Before|After) (.*)")
_TARGET = re.compile(r"\('([^']*+)' operation(?:: (@.*))?\)$")
_NAMES = re.compile(r"(.*?)(?: Failed)?(?:: ([\w-]++)| \(([\w-]++)|$)")
_MAX_TITLE_LENGTH = 2_000


class Banner(NamedTuple):
    """`// -----// IR Dump After CSE (cse) ('func.func' operation: @f) //----- //`"""

    pass_name: str
    #: "Before" or "After".
    when: str
    #: The pass argument, such as `cse`. This and later fields are empty if absent.
    argument: str
    op_name: str
    symbol: str


def starts_section(line: str) -> bool:
    return _MARKER.match(line) is not None


def starts_other_language(line: str) -> bool:
    marker = _MARKER.match(line)
    return marker is not None and marker[1] not in (None, ".mlir")


def parse_banner(line: str) -> Banner | None:
    title = _TITLE.search(line[:_MAX_TITLE_LENGTH]) if starts_section(line) else None
    if title is None:
        return None
    text = title[2].rstrip(" \t/*-")
    target = _TARGET.search(text)
    op_name, symbol = (target[1], target[2] or "") if target else ("", "")
    names = _NAMES.match(text[: target.start()].rstrip() if target else text)
    assert names is not None
    return Banner(names[1], title[1], names[2] or names[3] or "", op_name, symbol)
