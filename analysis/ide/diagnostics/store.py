"""The diagnostics of an open document. After an edit, only the checks that read it run again."""

from bisect import insort
from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from ....parser import Op, Section, reads
from ...checks.diagnostic import Diagnostic
from ...checks.suppression import Suppressions
from ...session.analysis import Analysis
from ...session.edit_log import EditLog, is_attached
from ...solver.preemption import run_query
from .entries import Entry
from .readers import ReaderIndex, RecordingCache
from .reporting import Reporter
from .section_checker import CheckContext, SectionChecker

_BATCH_SIZE = 250
# With more new entries than this, sorting all of them is faster than inserting each.
_MAX_INSERTED_ENTRIES = 300

_get_op_start = attrgetter("op.start")


class DiagnosticStore:
    """Each generator yields at preemption points. An edit must close it, and loses little work."""

    def __init__(self, analysis: Analysis, ignored_codes: frozenset[str] = frozenset()) -> None:
        self.analysis = analysis
        self.ignored_codes = ignored_codes
        self._checkers: dict[Section, _CachingChecker] = {}
        self._outdated_keys: set[Hashable] = set()

    def update_errors(self) -> Iterator[None]:
        """Discard the outdated diagnostics, and find every error."""
        context, cache = CheckContext(self.analysis, self.ignored_codes), RecordingCache()
        self._replace_outdated_checkers(context)
        for checker in self._checkers.values():
            checker.start_update(context, cache)
            document = self.analysis.document
            yield from checker.log.consume_entries(
                document, self._outdated_keys, checker.outdated_ops
            )
        for checker in self._checkers.values():
            yield from checker.discard_outdated_results(self._outdated_keys)
        self._outdated_keys = set()
        for checker in self._checkers.values():
            yield from checker.update_errors()

    def update_warnings(self) -> Iterator[None]:
        """Find every warning and hint. `update_errors` must have finished for the current text."""
        for checker in self._checkers.values():
            yield from checker.check_warnings()

    def collect_results(self, suppressions: Suppressions) -> Iterator[Sequence[Entry | Diagnostic]]:
        """Yield the diagnostics found so far, in batches.

        Most warnings and hints remain an `Entry`, whose only span is on the first line of its op.
        """
        document = self.analysis.document
        reporter = Reporter(document, self.ignored_codes, suppressions)
        yield reporter.report_directives(range(document.line_count))
        for section, checker in self._checkers.items():
            if section.has_syntax_error:
                yield from reporter.report_syntax_errors(section, range(document.line_count))
            if not suppressions.is_empty:
                yield reporter.report_hypotheses(self.analysis, section, range(document.line_count))
            entries = checker.get_sorted_entries()
            for start in range(0, len(entries), _BATCH_SIZE):
                batch: list[Entry | Diagnostic] = []
                for entry in entries[start : start + _BATCH_SIZE]:
                    diagnostic = entry.diagnostic
                    if entry.anchors or diagnostic.severity == "error":
                        batch += reporter.report_diagnostic(
                            entry.locate_diagnostic(), entry.op.line
                        )
                        yield batch
                        batch = []
                    elif suppressions.is_empty or not suppressions.covers_line(
                        entry.op.line, diagnostic.code
                    ):
                        batch.append(entry)
                yield batch

    def _replace_outdated_checkers(self, context: CheckContext) -> None:
        logs, old_checkers = self.analysis.edit_logs, self._checkers
        self._checkers = {}
        for section in self.analysis.document.sections:
            checker = old_checkers.get(section)
            if checker is not None and checker.log is logs.get(section):
                del old_checkers[section]
            else:
                checker = _CachingChecker(context, section, EditLog())
                logs[section] = checker.log
            self._checkers[section] = checker
        self._outdated_keys.update(old_checkers)


class _CachingChecker(SectionChecker):
    """Keeps the diagnostics of one section, and what their checks have read."""

    _cache: RecordingCache

    def __init__(self, context: CheckContext, section: Section, log: EditLog) -> None:
        super().__init__(context, section)
        self.log = log
        #: The ops whose results are yet to be discarded.
        self.outdated_ops: set[Op] = set()
        self._has_walked = False
        self._clear_results()

    def _clear_results(self) -> None:
        self.pending_ops.clear()
        self._readers = ReaderIndex()
        self._sorted_entries: list[Entry] = []
        self._new_entries: list[Entry] = []
        self._unchecked_ops: set[Op] = set()

    def start_update(self, context: CheckContext, cache: RecordingCache) -> None:
        self.set_context(context)
        self._cache = cache

    def discard_outdated_results(self, keys: set[Hashable]) -> Iterator[None]:
        """Discard the results of `outdated_ops`, and of the ops whose checks have read `keys`."""
        ops = self.outdated_ops
        if keys:
            yield from self._readers.remove_readers(keys, ops)
        if ops:
            self._sorted_entries = [each for each in self._sorted_entries if each.op not in ops]
            self._new_entries = [each for each in self._new_entries if each.op not in ops]
            pending_ops = [op for op in self.pending_ops if op not in ops]
            self.pending_ops.clear()
            self.pending_ops += pending_ops
            self._unchecked_ops |= ops
            self.outdated_ops = set()

    def update_errors(self) -> Iterator[None]:
        if not self._has_walked:
            self._clear_results()
            yield from self.check_errors(range(self._context.analysis.document.line_count))
            self._has_walked = True
        starts = {}
        for op in list(self._unchecked_ops):
            if is_attached(op):
                starts[op] = op.start
            else:
                self._unchecked_ops.remove(op)
            yield
        # `ErrorChecks` requires source order.
        for op in sorted(starts, key=starts.__getitem__):
            yield from run_query(self.check_op_errors, op)
            self._unchecked_ops.remove(op)
            yield

    def run_check(
        self, check: Callable[[Op, Any], list[Diagnostic]], op: Op, argument: Any
    ) -> bool:
        analysis, cache = self._context.analysis, self._cache
        keys = cache.recorded_keys = []
        cache.reader_index = self._readers
        version_cache, analysis.version_cache = analysis.version_cache, cache
        reads.set_recorder(keys)
        try:
            has_no_error = super().run_check(check, op, argument)
        finally:
            reads.set_recorder(None)
            analysis.version_cache = version_cache
        if keys:
            self._readers.add_reader(op, keys)
        return has_no_error

    def add_diagnostics(self, op: Op, diagnostics: list[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            entry = Entry(self._context.analysis.document, op, diagnostic)
            self._new_entries.append(entry)
            for anchor, *_ in entry.anchors:
                reads.record(anchor)

    def get_sorted_entries(self) -> list[Entry]:
        if len(self._new_entries) > _MAX_INSERTED_ENTRIES:
            self._sorted_entries = sorted(
                self._sorted_entries + self._new_entries, key=_get_op_start
            )
        else:
            for entry in self._new_entries:
                insort(self._sorted_entries, entry, key=_get_op_start)
        self._new_entries = []
        return self._sorted_entries
