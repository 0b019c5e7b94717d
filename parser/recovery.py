"""Parses a whole section, and selects the unmatched braces if they are unbalanced.

With matching by count alone, a region that lacks its `}` would take that of its parent, and so on
outwards: the error would be far from its cause, and the ops between would have the wrong parent.
So when braces are unbalanced, and only then, indentation decides: a region ends before the first
statement that is not indented under its op, and a `}` that is indented further is stray.
"""

from collections.abc import Collection, Generator, Iterator

from .banners import starts_other_language
from .builder import UnmatchedBracePositions, UnpairedBrace
from .positions import Position
from .scanner import Scanner
from .tree import Op, ParseErrorKind, Section

_LINES_PER_STEP = 256


def parse_section(section: Section) -> Iterator[None]:
    """Fill the empty `section` with its statements, and yield after each range of lines."""
    if starts_other_language(section.lines[section.offset]):
        return
    scanner = yield from _scan_section(section, unmatched_braces=())
    if scanner.misindented and collect_brace_errors(scanner.ops_with_errors):
        by_indentation = yield from _scan_section(section, unmatched_braces=None)
        unmatched = _find_unmatched_braces(by_indentation.unpaired)
        if len(unmatched) == len(by_indentation.unpaired) or (scanner.unpaired and not unmatched):
            scanner = by_indentation
        elif scanner.unpaired:
            scanner = yield from _scan_section(section, unmatched)
    section.items = scanner.items
    section.ops_with_errors.update(scanner.ops_with_errors)
    section.misindented.update(scanner.misindented)


def collect_brace_errors(invalid_ops: Collection[Op]) -> set[ParseErrorKind]:
    causes = {op.parse_error.cause for op in invalid_ops if op.parse_error}
    # An op records one error, but may also have an unclosed region.
    if any(not region.is_closed for op in invalid_ops for region in op.regions):
        causes.add(ParseErrorKind.UNCLOSED_REGION)
    return causes - {ParseErrorKind.STATEMENT}


def _scan_section(
    section: Section, unmatched_braces: UnmatchedBracePositions
) -> Generator[None, None, Scanner]:
    scanner = Scanner(section, section.offset, unmatched_braces)
    stop = section.offset + section.height + 1
    for line in range(section.offset, stop, _LINES_PER_STEP):
        scanner.scan_to(min(line + _LINES_PER_STEP, stop))
        yield
    scanner.finish_section()
    return scanner


def _find_unmatched_braces(braces: list[UnpairedBrace]) -> set[Position]:
    """Return the positions of the `braces` that misindentation does not explain.

    A misindented region leaves both a `{` and a `}` unpaired. Pair those with equal indentation
    first, as around an unindented body, and then the nearest.
    """
    aligned: dict[int | None, list[UnpairedBrace]] = {}
    for brace in sorted(braces):
        pending = aligned.setdefault(brace.indent, [])
        if pending and pending[-1].is_opening and not brace.is_opening:
            pending.pop()
        else:
            pending.append(brace)
    braces = sorted(brace for pending in aligned.values() for brace in pending)
    max_distance = 1
    while len({brace.is_opening for brace in braces}) == 2:
        braces = _remove_pairs_within(max_distance, braces)
        max_distance *= 2
    return {brace.position for brace in braces}


def _remove_pairs_within(max_distance: int, braces: list[UnpairedBrace]) -> list[UnpairedBrace]:
    kept: list[UnpairedBrace] = []
    for brace in braces:
        is_near = kept and brace.position[0] - kept[-1].position[0] <= max_distance
        if is_near and kept[-1].is_opening != brace.is_opening:
            kept.pop()
        else:
            kept.append(brace)
    return kept
