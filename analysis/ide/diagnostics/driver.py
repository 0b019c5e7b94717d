"""Computes every diagnostic of a document once. `store` updates them after edits."""

from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice
from operator import attrgetter
from typing import NamedTuple

from ....parser import Op, Section, Span
from ....parser.joining import may_be_one_module
from ...checks.diagnostic import Diagnostic
from ...checks.error_recovery import ErrorRecovery
from ...checks.fix import Fix
from ...checks.references import ReferenceChecker
from ...checks.spelling import find_spelling_fixes
from ...checks.suppression import Suppressions
from ...checks.typo_correction import UNDEFINED_NAME_CODES, suggest_corrections
from ...checks.values import check_undefined_values
from ...session.analysis import Analysis
from . import reporting
from .function_cache import FunctionCache
from .section_checker import CheckContext, SectionChecker

_MAX_SELECTED_OPS = 400


class Shard(NamedTuple):
    """Part `number` of `total` disjoint line ranges that together cover a document."""

    number: int
    total: int

    def get_lines(self, line_count: int) -> range:
        chunk_size = reporting.CHUNK_LINE_COUNT
        chunk_count = -(-line_count // chunk_size)
        first, stop = (chunk_count * n // self.total for n in (self.number, self.number + 1))
        return range(first * chunk_size, stop * chunk_size)


WHOLE_DOCUMENT = Shard(0, 1)


def compute_diagnostics(
    analysis: Analysis, ignored_codes: frozenset[str] = frozenset(), shard: Shard = WHOLE_DOCUMENT
) -> Iterator[list[Diagnostic]]:
    """Yield the unsuppressed diagnostics of `shard` in batches. The document must not change."""
    document = analysis.document
    lines = shard.get_lines(document.line_count)
    context = CheckContext(analysis, ignored_codes)
    reporter = reporting.Reporter(document, ignored_codes, Suppressions(document))
    yield reporter.report_directives(lines)
    # A reference may resolve in another section if the sections are one module.
    function_cache = None if may_be_one_module(document) else FunctionCache()
    for section in document.sections:
        if section.line < lines.stop and section.end[0] >= lines.start:
            yield from reporter.report_syntax_errors(section, lines)
            has_hypotheses = bool(analysis.get_statements(section))
            cache = None if has_hypotheses else function_cache
            diagnostics = yield from _check_section(context, section, lines, cache)
            if has_hypotheses:
                yield reporter.report_hypotheses(analysis, section, lines)
            for line, diagnostic in diagnostics:
                if section.has_syntax_error:  # `fix` skips such a section.
                    diagnostic = diagnostic._replace(is_fixable=False)
                yield reporter.report_diagnostic(diagnostic, line)
            if section is not document.sections[-1]:  # Bounds the memory for a dump.
                analysis.invalidate_section(section)
                while analysis.release_batch():
                    yield []


def _check_section(
    context: CheckContext, section: Section, lines: range, cache: FunctionCache | None
) -> Generator[list[Diagnostic], None, list[tuple[int, Diagnostic]]]:
    """Return the diagnostics of the ops that start in `lines`, each with its op's line."""
    keys = cache.compute_keys(section, lines) if cache else {}
    reused = {
        function: diagnostics
        for function, key in keys.items()
        if cache and (diagnostics := cache.get_diagnostics(function, key)) is not None
    }
    checker = _CollectingChecker(context, section)
    for _ in chain(checker.check_errors(lines, reused), checker.check_warnings()):
        yield []
    results: list[tuple[int, Diagnostic]] = []
    new_results: dict[Op, list[tuple[int, Diagnostic]]] = {
        op: [] for op in keys if op not in reused
    }
    for op in sorted({*checker.diagnostics, *reused}, key=attrgetter("start")):
        if (line := op.line) in lines:
            own = [(line, each) for each in checker.diagnostics.get(op, ())]
            results += own + reused.get(op, [])
            owner = op.parent.op if new_results else None
            while owner is not None:
                new_results.get(owner, []).extend(own)
                owner = owner.parent.op
    for function, diagnostics in new_results.items():
        assert cache is not None
        cache.store_diagnostics(function, keys[function], diagnostics)
    return results


class _CollectingChecker(SectionChecker):
    def __init__(self, context: CheckContext, section: Section) -> None:
        super().__init__(context, section)
        self.diagnostics: dict[Op, list[Diagnostic]] = {}

    def add_diagnostics(self, op: Op, diagnostics: list[Diagnostic]) -> None:
        self.diagnostics.setdefault(op, []).extend(diagnostics)


def find_typo_fixes(analysis: Analysis, span: Span) -> list[Fix]:
    """Return typo corrections for the undefined names on the lines of `span`."""
    document, first, last = analysis.document, span.start[0], span.end[0]
    section = document.get_section_at(first)
    references = ReferenceChecker(analysis, section, ErrorRecovery(section))

    def find_errors(op: Op) -> Iterable[Diagnostic]:
        if op.has_parse_error or op.parent.section is not section:
            return ()
        return chain(check_undefined_values(op), references.check_op(op))

    ops = list(islice(document.walk_line_range(first, last), _MAX_SELECTED_OPS))
    errors = chain.from_iterable(map(find_errors, ops))
    undefined_names = (
        each
        for each in errors
        if each.code in UNDEFINED_NAME_CODES and first <= each.span.start[0] <= last
    )
    spelling_fixes = [
        fix
        for op in ops
        if not op.has_parse_error
        for fix in find_spelling_fixes(op)
        if first <= fix.span.start[0] <= last
    ]
    return spelling_fixes + [
        fix
        for each in islice(undefined_names, reporting.MAX_TYPO_SUGGESTIONS)
        for fix in suggest_corrections(document, each)
    ]
