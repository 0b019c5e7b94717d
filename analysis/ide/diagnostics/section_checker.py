"""Runs the checks on the ops of one section: first for errors, and then for warnings and hints.

This is the hot loop of `check` and of the editor. `ErrorChecks` caches what depends only on an
op's template, so most ops cost only a step of the `SsaPrefilter`.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterator
from typing import Any

from ....parser import Op, OpTemplate, Section
from ...checks.codes import FIX_CODES
from ...checks.diagnostic import Check, Diagnostic
from ...checks.error_recovery import ErrorRecovery
from ...checks.references import ReferenceChecker
from ...checks.ssa_prefilter import SsaPrefilter
from ...checks.targets import parse_block_ends
from ...checks.values import ValueChecker
from ...session.analysis import Analysis
from ...solver.failures import log_op_exception
from ...solver.preemption import run_query
from .template_checks import ErrorChecks, WarningChecks

# A step is about half a millisecond of work, counted in ops that need only the prefilter.
_STEP_WORK = 200
_FULL_CHECK_WORK = 10
# After one of these, the operands and types of an op are unreliable.
_UNPARSED_CODES = ("syntax-error", "unknown-type")


class CheckContext:
    """What the sections of one version of a document share."""

    def __init__(self, analysis: Analysis, ignored_codes: frozenset[str]) -> None:
        self.analysis = analysis
        self.ignored_codes = ignored_codes
        self.offers_fixes = not ignored_codes >= FIX_CODES
        self.prefilter = SsaPrefilter()
        self.error_checks: dict[str, ErrorChecks] = {}
        self.warning_checks: defaultdict[OpTemplate, WarningChecks] = defaultdict(WarningChecks)
        self._failed_templates: set[OpTemplate] = set()

    def log_exception(self, op: Op) -> None:
        if op.template not in self._failed_templates:
            self._failed_templates.add(op.template)
            log_op_exception("check", op)


class SectionChecker:
    """Each generator yields at preemption points, and must be closed if the text changes."""

    def __init__(self, context: CheckContext, section: Section) -> None:
        self.section = section
        #: The ops without an error that are yet to be checked for warnings and hints.
        self.pending_ops: deque[Op] = deque()
        self.set_context(context)

    def set_context(self, context: CheckContext) -> None:
        self._context = context
        recovery = ErrorRecovery(self.section)
        self._references = ReferenceChecker(context.analysis, self.section, recovery)
        self._values = ValueChecker(context.analysis, recovery)

    def add_diagnostics(self, op: Op, diagnostics: list[Diagnostic]) -> None:
        """Receive the `diagnostics` of one pass over `op`, other than the ignored ones."""
        raise NotImplementedError

    def check_errors(self, lines: range, opaque_ops: Container[Op] = ()) -> Iterator[None]:
        """Check each op that overlaps `lines` for errors, except in the regions of `opaque_ops`."""
        section, checks_by_key = self.section, self._context.error_checks
        add_pending_op, work = self.pending_ops.append, 0
        ops = self._context.prefilter.walk_section(section, lines, opaque_ops)
        for op, template, needs_full_check in ops:
            template_checks = checks_by_key.get(template.validation_key)
            work += 1
            # A trailing `loc(…)` is not part of the template, and may name an alias.
            if (
                needs_full_check
                or template_checks is None
                or not (
                    template_checks.is_always_skipped
                    or template_checks.skipped_section is section
                    or template_checks.has_valid_surroundings(op)
                )
                or (op.source[-1] == ")" and self._references.has_unresolved_location(op))
            ):
                work += _FULL_CHECK_WORK
                if op.regions:
                    yield from parse_block_ends(op)
                yield from run_query(self.check_op_errors, op, needs_full_check)
            elif op.parse_error is None:
                add_pending_op(op)
            if work >= _STEP_WORK:
                work = 0
                yield

    def check_op_errors(self, op: Op, needs_full_check: bool = True) -> None:
        if op.parse_error is None and self.run_check(self._find_errors, op, needs_full_check):
            self.pending_ops.append(op)

    def check_warnings(self) -> Iterator[None]:
        """Check `pending_ops` for warnings and hints. A later call resumes an abandoned one."""
        pending_ops, checks_by_template = self.pending_ops, dict[OpTemplate, list[Check]]()
        indexed_region = None
        while pending_ops:
            for _ in range(min(len(pending_ops), _STEP_WORK)):
                op = pending_ops[0]
                checks = checks_by_template.get(op.template)
                if checks is None:
                    checks = checks_by_template[op.template] = self._select_warning_checks(op)
                if checks:
                    if op.parent is not indexed_region and op.parent.labels:
                        indexed_region = op.parent
                        graph = self._context.analysis.get_graph(op)
                        yield from graph.section_index.index_blocks(op.parent)
                    yield from run_query(self.run_check, self._find_warnings, op, checks)
                    pending_ops.popleft()
                    break
                pending_ops.popleft()
            yield

    def run_check(
        self, check: Callable[[Op, Any], list[Diagnostic]], op: Op, argument: Any
    ) -> bool:
        """Add the diagnostics of `check(op, argument)`. Return whether it found no error."""
        try:
            diagnostics = check(op, argument)
        except MemoryError:
            raise
        except Exception:
            self._context.log_exception(op)
            return False
        if not diagnostics:
            return True
        ignored_codes = self._context.ignored_codes
        if reported := [each for each in diagnostics if each.code not in ignored_codes]:
            self.add_diagnostics(op, reported)
        return not _has_error(diagnostics)

    def _get_error_checks(self, op: Op) -> ErrorChecks:
        checks_by_key, key = self._context.error_checks, op.template.validation_key
        if key not in checks_by_key:
            checks_by_key[key] = ErrorChecks(op)
        return checks_by_key[key]

    def _select_warning_checks(self, op: Op) -> list[Check]:
        try:
            checks = self._context.warning_checks[op.template]
            return checks.get_warning_checks(op, self._context.offers_fixes)
        except MemoryError:
            raise
        except Exception:
            self._context.log_exception(op)
            return []

    def _find_errors(self, op: Op, needs_full_check: bool) -> list[Diagnostic]:
        template_checks = self._get_error_checks(op)
        diagnostics = template_checks.check_text(op, self._references)
        if needs_full_check and not (diagnostics and diagnostics[0].code in _UNPARSED_CODES):
            diagnostics += self._values.check_op(op)
        for check in template_checks.error_checks:
            if diagnostics and _has_error(diagnostics):
                break
            diagnostics += check(self._context.analysis, op)
        if not diagnostics:
            template_checks.add_valid_surroundings(op)
        return diagnostics

    def _find_warnings(self, op: Op, checks: list[Check]) -> list[Diagnostic]:
        analysis, diagnostics = self._context.analysis, list[Diagnostic]()
        for check in checks:
            diagnostics += check(analysis, op)
        return diagnostics


def _has_error(diagnostics: list[Diagnostic]) -> bool:
    return any(each.severity == "error" for each in diagnostics)
