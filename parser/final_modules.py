"""Finds the modules that a tool printed after a dump or after another module, with no marker.

Such a module has its own aliases, so it starts a section.
"""

import re

from .lines import ALIAS, BLANK, summarize_line
from .log_mask import MAX_TOP_LEVEL_INDENT
from .log_syntax import remove_decoration
from .op_names import BUILTIN_MODULE_OP, MODULE_MNEMONIC, ROOT_MODULE_OPS, build_name_pattern

_TOP_LEVEL = rf" {{0,{MAX_TOP_LEVEL_INDENT}}}+"
_MODULE = re.compile(
    rf'{_TOP_LEVEL}(?:{build_name_pattern(ROOT_MODULE_OPS)}\s|"{re.escape(BUILTIN_MODULE_OP)}"\()'
)
_OP_END = re.compile(rf"{_TOP_LEVEL}\S.*+(?<!\{{)")


def find_module_starts(lines: list[str], ir_lines: list[str], first: int, stop: int) -> list[int]:
    """Return the first line of each such section between the markers at `first` and `stop`."""
    starts = []
    # Without a prefix, one comparison rules out the indented lines, and is faster than a search.
    lower_bound = "!" if ir_lines is lines else ""
    numbered_lines = enumerate(ir_lines[first:stop], first)
    for module in [
        n for n, line in numbered_lines if line > lower_bound and MODULE_MNEMONIC in line
    ]:
        if not _MODULE.match(remove_decoration(lines[module])):
            continue
        previous = module - 1
        while previous >= first and _is_preamble(ir_lines[previous]):
            previous -= 1
        if previous >= first and _OP_END.match(remove_decoration(lines[previous]).rstrip()):
            starts.append(_find_boundary(ir_lines, range(previous + 1, module)))
    return starts


def may_move_module_start(ir_lines: list[str], edited_lines: list[str], next_line: int) -> bool:
    """Return False if an edit ending before `next_line` cannot affect `find_module_starts`."""
    while next_line < len(ir_lines) - 1 and _is_preamble(ir_lines[next_line]):
        next_line += 1
    return any(
        MODULE_MNEMONIC in line for line in edited_lines + ir_lines[next_line : next_line + 1]
    )


def _is_preamble(line: str) -> bool:
    return summarize_line(line).head in (BLANK, ALIAS)


def _find_boundary(ir_lines: list[str], gap: range) -> int:
    """Return the first line of `gap` after the location aliases of the previous op."""
    return next((n for n in gap if not ir_lines[n].lstrip().startswith("#loc")), gap.stop)
