"""Folding ranges of sections, regions, blocks, long ops, and runs of comments or aliases."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from ....parser import Document, Kind, Op, Region, Section
from ....parser.banners import starts_section
from .batches import split_batches


class FoldingRange(NamedTuple):
    """An inclusive range of lines. The first one remains visible when it is folded."""

    first_line: int
    last_line: int
    kind: Literal["region", "comment"] | None = None


def compute_folding_ranges(document: Document) -> Iterator[list[FoldingRange]]:
    for section in document.sections:
        for folds in _fold_section(section):
            yield [fold for fold in folds if fold.first_line < fold.last_line]


def _fold_section(section: Section) -> Iterator[list[FoldingRange]]:
    lines, first, last = section.lines, section.line, section.end[0]
    if starts_section(lines[first]):
        while not lines[last].strip():
            last -= 1
        yield [FoldingRange(first, last, "region")]
        first += 1
    for ops in split_batches(section.walk_ops(), 100):
        yield [fold for op in ops if op.regions or "\n" in op.source for fold in _fold_op(op)]
    aliases = (op.line for op in section.items if op.kind is Kind.ALIAS and "\n" not in op.source)
    yield [FoldingRange(*run) for run in _group_consecutive(list(aliases))]
    comments = []
    for numbers in split_batches(range(first, last + 1), 2000):
        comments += [n for n in numbers if "//" in lines[n] and _is_comment(lines[n])]
        yield []
    yield [FoldingRange(*run, "comment") for run in _group_consecutive(comments)]


def _fold_op(op: Op) -> Iterator[FoldingRange]:
    if not op.regions:
        yield FoldingRange(op.line, op.span.end[0])
    for region in op.regions:
        # The closing brace remains visible, since `} else {` starts the next fold.
        last = region.end[0] - region.is_closed
        yield FoldingRange(region.line, last)
        yield from _fold_blocks(region, last)


def _fold_blocks(region: Region, last_line: int) -> Iterator[FoldingRange]:
    starts = [label.line for label in region.labels]
    for start, next_start in zip(starts, [*starts[1:], last_line + 1], strict=False):
        if start > region.line:
            yield FoldingRange(start, next_start - 1)


def _is_comment(line: str) -> bool:
    return line.lstrip(" \t\ufeff").startswith("//")


def _group_consecutive(numbers: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the first and last element of each consecutive run in `numbers`."""
    for _, group in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        yield run[0], run[-1]
