"""Selects the checks of an op template once, for all the ops that share it."""

from collections.abc import Hashable, Iterable

from ....parser import Kind, Op, Section
from ....parser.control_flow import has_branches
from ....parser.ops import Trait, get_traits
from ...checks import control_flow, targets
from ...checks.diagnostic import Check, Diagnostic
from ...checks.maps import check_maps
from ...checks.references import ReferenceChecker, get_callee
from ...checks.selection import select_error_checks, select_warning_checks
from ...checks.statements import check_statement, is_bare_word
from ...checks.types import check_types
from ...session.analysis import Analysis

# These read only the templates that `_describe_surroundings` returns, and their aliases.
_CHECKS_OF_SURROUNDINGS = {
    control_flow.check_missing_yield,
    control_flow.check_terminator_operands,
    targets.check_missing_terminator,
    targets.check_parent,
    targets.check_region_arguments,
}
# These have no warning or hint, and so many templates that parsing each would be slow.
_UNCHECKED_TRAITS = frozenset({Trait.CONSTANT, Trait.FUNCTION})


class ErrorChecks:
    """The checks for errors of the templates that have one `OpTemplate.validation_key`."""

    __slots__ = (
        "_depends_on_position",
        "_surroundings_section",
        "_valid_surroundings",
        "_validated_section",
        "error_checks",
        "is_always_skipped",
        "skipped_section",
    )

    def __init__(self, op: Op) -> None:
        template = op.template
        #: Run on each op, until one reports an error.
        self.error_checks: list[Check] = []
        #: The section in which these ops need only the SSA prefilter to have no error.
        self.skipped_section: Section | None = None
        #: Whether that holds in every section, as the template has no alias.
        self.is_always_skipped = False
        has_symbolic_reference = template.labels or (template.symbols and get_callee(op))
        self._depends_on_position = (
            bool(has_symbolic_reference) or op.kind is Kind.ALIAS or is_bare_word(template)
        )
        # The last section in which this text, with that section's aliases, was valid.
        self._validated_section: Section | None = None
        # The surroundings in which one of these ops had no error, and their section.
        self._valid_surroundings: set[Hashable] = set()
        self._surroundings_section: Section | None = None

    def check_text(self, op: Op, references: ReferenceChecker) -> list[Diagnostic]:
        """Return the diagnostics of `op` that do not depend on its values. Validity is cached."""
        section = op.parent.section
        needs_validation = self._validated_section is not section and (
            self._validated_section is None or op.template.aliases
        )
        diagnostics: list[Diagnostic] = []
        if needs_validation or is_bare_word(op.template):
            if syntax_errors := list(check_statement(op)):
                return syntax_errors
            if needs_validation:
                diagnostics = [*check_maps(op), *check_types(op)]
                self.error_checks = select_error_checks(op)
        has_references = self._depends_on_position or (needs_validation and op.template.aliases)
        hidden_error_count = references.recovery.hidden_error_count
        if has_references or references.has_unresolved_location(op):
            diagnostics += references.check_op(op)
        # Each op whose error is hidden must record that it depends on the syntax errors.
        if not diagnostics and hidden_error_count == references.recovery.hidden_error_count:
            self._validated_section = section
            is_skipped = not self.error_checks and not self._depends_on_position
            self.skipped_section = section if is_skipped else None
            self.is_always_skipped = is_skipped and not op.template.aliases
        return diagnostics

    def add_valid_surroundings(self, op: Op) -> None:
        """Record that `op` has no error, if that follows from its template and surroundings."""
        section, template = op.parent.section, op.template
        is_entry_label = op.kind is Kind.LABEL and not template.aliases
        if (
            self._validated_section is not None
            and (self._validated_section is section or not template.aliases)
            and self.skipped_section is not section
            and (is_entry_label or not self._depends_on_position)
            and _CHECKS_OF_SURROUNDINGS.issuperset(self.error_checks)
            and not section.ops_with_errors
            and (surroundings := _describe_surroundings(op))
        ):
            if self._surroundings_section is not section:
                self._surroundings_section, self._valid_surroundings = section, set()
            self._valid_surroundings.add(surroundings)

    def has_valid_surroundings(self, op: Op) -> bool:
        """Return whether `op` needs only the SSA prefilter, as an op like it had no error."""
        return (
            self._surroundings_section is op.parent.section
            and _describe_surroundings(op) in self._valid_surroundings
        )


class WarningChecks:
    """The checks for warnings and hints of one template."""

    __slots__ = ("_selected_section", "_warning_checks")

    def __init__(self) -> None:
        self._warning_checks: list[Check] = []
        self._selected_section: Section | None = None

    def get_warning_checks(self, op: Op, offers_fixes: bool) -> list[Check]:
        """Return the checks for warnings and hints of `op`, which has no error."""
        if not _UNCHECKED_TRAITS.isdisjoint(get_traits(op.template.name)):
            return []
        section = op.parent.section
        if self._selected_section is not section:
            if self._selected_section is None or op.template.aliases:
                self._warning_checks = select_warning_checks(op)
                if offers_fixes:
                    self._warning_checks += _select_fix_checks(op)
            self._selected_section = section
        return self._warning_checks


def _describe_surroundings(op: Op) -> Hashable | None:
    """Return the validation keys of the parent of `op` and of the ends of its regions.

    Return None if `op` is a label or has a region, and that region has several blocks.
    """
    owner = op.parent.op
    if owner is None or (op.kind is Kind.LABEL and has_branches(op.parent)):
        return None
    if not op.regions:
        return owner.template.validation_key
    keys: tuple[str | None, ...] = (owner.template.validation_key,)
    for region in op.regions:
        if has_branches(region):
            return None
        if items := region.items:
            keys += (items[0].template.validation_key, items[-1].template.validation_key)
        else:
            keys += (None,)
    return keys


def _select_fix_checks(op: Op) -> list[Check]:
    # Imports every rewrite, which the first errors must not wait for.
    from ...rewrites.suggest import get_suggestion, is_candidate

    def check_available_fix(analysis: Analysis, op: Op) -> Iterable[Diagnostic]:
        suggestion = get_suggestion(analysis, op)
        if suggestion is None:
            return ()
        span, code, title = suggestion.span, suggestion.code, suggestion.title
        return (Diagnostic(span, "hint", code, title, (), not suggestion.is_assumed),)

    return [check_available_fix] if is_candidate(op) else []
