"""Applies the proved fixes in rounds, until a fixed point.

Each fix preserves the value of every op, so the facts that justify the others remain valid. A round
therefore applies all non-conflicting fixes, and defers the rest to the next round.
"""

from collections import defaultdict
from collections.abc import Generator, Hashable
from itertools import islice
from typing import TypeVar

from ...parser import Document, Op, OpTemplate, Section, TextEdit, apply_text_edits
from ...parser.ops import parse_op
from ..checks.fix import FixResult
from ..checks.maps import check_maps
from ..checks.suppression import Suppressions
from ..session.analysis import Analysis
from ..solver.preemption import run_query_in_batches, yield_empty_batches
from .cleanup import clean_up
from .edit_builder import EditBuilder
from .patch import Patch
from .suggest import find_proved_fixes, is_candidate
from .users import index_large_scopes

#: A chain of dependent fixes halves in each round, so this is never reached in practice.
MAX_ROUNDS = 200

# The number of visited ops in a batch.
_BATCH_WORK = 400
_EDITS_PER_BATCH = 100

T = TypeVar("T")
_Batches = Generator[list[TextEdit], None, int]


def fix_all(text: str, index_width: int = 64) -> FixResult:
    analysis = Analysis(Document(text), index_width)
    edits: list[TextEdit] = []
    count = _collect_edits(compute_fix_all_edits(analysis), edits)
    return FixResult(apply_text_edits(text, edits), count, find_skipped_sections(analysis.document))


def _collect_edits(batches: Generator[list[TextEdit], None, T], edits: list[TextEdit]) -> T:
    """Append each of `batches` to `edits`, and return the generator's result."""
    try:
        while True:
            edits += next(batches)
    except StopIteration as finished:
        result: T = finished.value
        return result


def find_skipped_sections(document: Document) -> list[int]:
    """Return the first line of each section of `document` that is skipped for a syntax error."""
    return _collect_edits(search_skipped_sections(document), [])


def search_skipped_sections(document: Document) -> Generator[list[TextEdit], None, list[int]]:
    """Like `find_skipped_sections`, but yield an empty batch after each step."""
    first_lines = []
    for section in document.sections:
        if (yield from _has_syntax_error(section)):
            first_lines.append(section.line)
    return first_lines


def compute_fix_all_edits(analysis: Analysis) -> _Batches:
    """Yield sorted batches of edits, without changing the document. Return the fix count.

    A later round visits only the changed sections, but in a copy of the whole document: `// -----`
    may be an ordinary comment, so other sections may use their names.
    """
    document, count = analysis.document, 0
    patch: Patch | None = None
    pending = list(range(len(document.sections)))
    revived: dict[int, set[Hashable]] = defaultdict(set)
    for _ in range(MAX_ROUNDS):
        suppressions = Suppressions(analysis.document)
        changed: list[int] = []
        edits: list[TextEdit] = []
        for index in pending:
            section = analysis.document.sections[index]
            edit_builders = yield from _run_round(analysis, section, suppressions)
            if edit_builders and (patch or not (yield from _has_syntax_error(section))):
                count += len(edit_builders)
                changed.append(index)
                edits += yield from _finish_round(analysis, edit_builders, revived[index])
        if not changed:
            break
        patch = patch or Patch(document)
        yield []
        yield from ([] for _ in patch.apply_edits(edits))
        patched = yield from yield_empty_batches(Document.parse_in_steps(patch.text))
        pending, analysis = changed, Analysis(patched, analysis.index_width)
        if len(analysis.document.sections) != len(document.sections):  # `pending` is stale
            break
    if patch:
        remaining_edits = iter(patch.get_edits())
        while batch := list(islice(remaining_edits, _EDITS_PER_BATCH)):
            yield batch
    return count


def _run_round(
    analysis: Analysis, section: Section, suppressions: Suppressions
) -> Generator[list[TextEdit], None, list[EditBuilder]]:
    edit_builders: list[EditBuilder] = []
    rewritten: set[Op] = set()
    dependencies: set[Op] = set()
    candidates: dict[OpTemplate, bool] = {}
    work = 0
    for op in () if section.has_syntax_error else section.walk_ops():
        work += 1
        if work >= _BATCH_WORK:
            yield []
            work = 0
        for region in op.regions:
            if len(region.items) > _BATCH_WORK:
                section_index = analysis.get_graph(op).section_index
                yield from ([] for _ in section_index.index_blocks(region))
        template = op.template
        if template not in candidates:
            candidates[template] = is_candidate(op)
        if not candidates[template] or op in rewritten or op in dependencies:
            continue
        yield []
        edit_builder = yield from run_query_in_batches(_build_best_fix, analysis, op, suppressions)
        if (
            edit_builder is not None
            and rewritten.isdisjoint(edit_builder.rewritten)
            and rewritten.isdisjoint(edit_builder.dependencies)
            and dependencies.isdisjoint(edit_builder.rewritten)
        ):
            edit_builders.append(edit_builder)
            rewritten |= edit_builder.rewritten
            dependencies |= edit_builder.dependencies
    return edit_builders


def _finish_round(
    analysis: Analysis, edit_builders: list[EditBuilder], revived: set[Hashable]
) -> Generator[list[TextEdit], None, list[TextEdit]]:
    """Return the edits of `edit_builders`, which are in one section, and of their clean-up."""
    merged = EditBuilder(analysis.document)
    for edit_builder in edit_builders:
        merged.merge_edits(edit_builder)
        yield []
    yield from run_query_in_batches(index_large_scopes, analysis, merged.rewritten)
    yield from ([] for _ in clean_up(analysis, merged, revived))
    edits = []
    for edit in merged.generate_edits():
        edits.append(edit)
        if len(edits) % _EDITS_PER_BATCH == 0:
            yield []
    return edits


def _build_best_fix(analysis: Analysis, op: Op, suppressions: Suppressions) -> EditBuilder | None:
    """Return the first proved fix of `op` that is not suppressed and preserves log text."""
    for lazy_fix in find_proved_fixes(analysis, op):
        edit_builder = EditBuilder(analysis.document)
        lazy_fix.write_edits(edit_builder)
        if suppressions.covers_line(op.line, lazy_fix.code) or _is_suppressed(
            edit_builder, lazy_fix.code, suppressions
        ):
            continue
        if all(map(analysis.document.preserves_log_text, edit_builder.get_edits())):
            return edit_builder
    return None


def _is_suppressed(edit_builder: EditBuilder, code: str, suppressions: Suppressions) -> bool:
    if any(suppressions.covers_line(op.line, code) for op in edit_builder.rewritten):
        return True
    for (start, end), text in edit_builder.get_edits():
        lines = range(start[0], end[0] + (end[1] > 0 or start[0] == end[0]))
        moves_lines = start[0] != end[0] or "\n" in text or "\r" in text
        if any(
            suppressions.covers_line(n, code)
            or (moves_lines and suppressions.is_within_expectation_offset(n))
            for n in lines
        ):
            return True
    return False


def _has_syntax_error(section: Section) -> Generator[list[TextEdit], None, bool]:
    if section.has_syntax_error:
        return True
    checked: set[OpTemplate] = set()
    for index, op in enumerate(section.walk_ops()):
        if op.template not in checked:
            checked.add(op.template)
            if parse_op(op).error or any(each.code == "syntax-error" for each in check_maps(op)):
                return True
            yield []
        elif not index % _BATCH_WORK:
            yield []
    return False
