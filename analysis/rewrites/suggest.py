"""Finds the rewrites of an op: suggestions for diagnostics, and edits for code actions."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ...parser import Op, Span
from ...parser.ops import get_definition, parse_op
from ..checks.fix import Fix, Suggestion
from ..dialects.registry import get_model
from ..session.analysis import Analysis
from ..session.slices import reuse_result
from ..solver.preemption import run_query_in_batches
from .aliases import find_alias_refactorings
from .alignment import raise_alignment
from .cleanup import clean_up
from .compose import find_compositions
from .edit_builder import ASSUMED_SUFFIX, EditBuilder, LazyFix, combine_fixes
from .fold_affine import fold_map_use
from .fold_arith import fold_op
from .fold_division import fold_division, is_division
from .fold_index_ops import fold_index_op
from .grouped_bounds import fold_grouped_bounds, has_grouped_bounds
from .index_maps import is_index_op
from .map_uses import find_map_uses
from .reduction import may_gain_from_overflow
from .remove_mask import has_vector_mask, remove_mask
from .remove_triton_mask import has_triton_mask, remove_triton_mask
from .reuse_duplicate import is_index_computation, reuse_duplicate
from .set_in_bounds import may_be_out_of_bounds, set_in_bounds
from .simplify_map import has_simpler_maps, simplify_literal_maps

# A selection may be a whole file. Fix-all handles selections above this limit.
_MAX_SELECTED_OPS = 200


class FixProvider(NamedTuple):
    """A kind of fix that depends on the facts of an op's operands."""

    is_candidate: Callable[[Op], bool]
    """Returns False if no op with the template of this op can have the fix."""
    find_fix: Callable[[Analysis, Op, bool], LazyFix | None]
    """Returns the fix of an op. The last argument allows assumed facts."""


_PROVIDERS = [
    FixProvider(lambda op: get_model(op).fold is not None, fold_op),
    FixProvider(is_division, fold_division),
    FixProvider(is_index_op, fold_index_op),
    FixProvider(is_index_computation, reuse_duplicate),
    FixProvider(has_grouped_bounds, fold_grouped_bounds),
    FixProvider(has_vector_mask, remove_mask),
    FixProvider(has_triton_mask, remove_triton_mask),
    FixProvider(may_be_out_of_bounds, set_in_bounds),
]


def is_candidate(op: Op) -> bool:
    """Return False if no op with the template of `op` can have a fix."""
    has_maps = bool(get_definition(parse_op(op).name).affine_attributes)
    return has_maps or any(each.is_candidate(op) for each in _PROVIDERS) or has_simpler_maps(op)


def _get_providers(analysis: Analysis, op: Op) -> list[FixProvider]:
    key = FixProvider, op.template
    providers: list[FixProvider] | None = analysis.version_cache.get(key)
    if providers is None:
        providers = [each for each in _PROVIDERS if each.is_candidate(op)]
        analysis.version_cache[key] = providers
    return providers


def get_suggestion(analysis: Analysis, op: Op) -> Suggestion | None:
    """Return the first fix that `compute_actions` finds for `op`, without building its edits."""
    lazy_fix = next(find_proved_fixes(analysis, op), None) or next(
        _find_assumed_fixes(analysis, op), None
    )
    if lazy_fix is None:
        return None
    return Suggestion(
        op.get_span(*lazy_fix.offsets), lazy_fix.code, lazy_fix.title, lazy_fix.is_assumed
    )


def find_proved_fixes(analysis: Analysis, op: Op) -> Iterator[LazyFix]:
    """Yield the proved fixes of `op`, best first."""
    map_fixes: list[LazyFix] = []
    for map_use in find_map_uses(analysis, op):
        if (operands := map_use.resolve_operands()) is None:
            continue
        if lazy_fix := fold_map_use(analysis, map_use, operands, assumed=False):
            map_fixes.append(lazy_fix)
        else:
            map_fixes += islice(
                find_compositions(analysis, map_use, operands, with_refactorings=False), 1
            )
    if map_fixes:
        yield combine_fixes(map_fixes)
    for provider in _get_providers(analysis, op):
        if lazy_fix := provider.find_fix(analysis, op, False):
            yield lazy_fix
    if lazy_fix := simplify_literal_maps(analysis, op, assumed=False):
        yield lazy_fix


def _find_assumed_fixes(analysis: Analysis, op: Op) -> Iterator[LazyFix]:
    """Yield the assumed fixes of `op`. Their titles mention the hypotheses, if there are any."""
    lazy_fixes = _find_fixes_under_assumptions(analysis, op)
    if not analysis.get_graph(op).proved.hypotheses:
        return lazy_fixes
    suffix = ASSUMED_SUFFIX.replace("only if", "only if the hypotheses hold and")
    return (each._replace(title=each.title.replace(ASSUMED_SUFFIX, suffix)) for each in lazy_fixes)


def _find_fixes_under_assumptions(analysis: Analysis, op: Op) -> Iterator[LazyFix]:
    """Yield the fixes of `op` that need an assumed fact, or that could introduce an overflow."""
    has_assumed_facts = reuse_result(
        analysis, op, op.template.uses, Analysis.is_affected_by_assumptions
    )
    map_fixes: list[LazyFix] = []
    for map_use in find_map_uses(analysis, op):
        may_gain = may_gain_from_overflow(map_use.structure)
        if not (has_assumed_facts or may_gain) or not (operands := map_use.resolve_operands()):
            continue
        if lazy_fix := fold_map_use(analysis, map_use, operands, assumed=True):
            map_fixes.append(lazy_fix)
        elif may_gain:
            composed = find_compositions(
                analysis, map_use, operands, with_refactorings=False, assumed=True
            )
            map_fixes += islice(composed, 1)
    if map_fixes:
        yield combine_fixes(map_fixes)
    for provider in _get_providers(analysis, op) if has_assumed_facts else ():
        if lazy_fix := provider.find_fix(analysis, op, True):
            yield lazy_fix
    if lazy_fix := simplify_literal_maps(analysis, op, assumed=True):
        yield lazy_fix


def compute_actions(analysis: Analysis, span: Span) -> list[Fix]:
    """Return the fixes on the lines of `span`, and the refactorings on its first line."""
    return list(chain.from_iterable(compute_action_batches(analysis, span)))


def compute_action_batches(analysis: Analysis, span: Span) -> Iterator[list[Fix]]:
    """Yield the result of `compute_actions` in batches, of which many are empty."""
    first, last = span.start[0], span.end[0]
    if last > first and span.end[1] == 0:
        last -= 1
    selected = (
        op for op in analysis.document.walk_line_range(first, last) if _is_on_lines(op, first, last)
    )
    for op in islice(selected, _MAX_SELECTED_OPS):
        yield (yield from run_query_in_batches(_compute_op_actions, analysis, op, span))


def _compute_op_actions(analysis: Analysis, op: Op, span: Span) -> list[Fix]:
    found: list[LazyFix] = []
    if is_candidate(op):
        found += find_proved_fixes(analysis, op)
        proved = {lazy_fix.title for lazy_fix in found}
        found += (
            each for each in _find_assumed_fixes(analysis, op) if _is_new_assumed_fix(each, proved)
        )
    if _is_on_lines(op, span.start[0], span.start[0]):
        found += _find_refactorings(analysis, op, span)
    lazy_fixes: dict[tuple[str, tuple[int, int]], LazyFix] = {}
    for lazy_fix in found:
        lazy_fixes.setdefault((lazy_fix.title, lazy_fix.offsets), lazy_fix)
    built = (_build_fix(analysis, lazy_fix) for lazy_fix in lazy_fixes.values())
    return [fix for fix in built if all(map(analysis.document.preserves_log_text, fix.edits))]


def _is_new_assumed_fix(lazy_fix: LazyFix, proved_titles: set[str]) -> bool:
    return lazy_fix.is_assumed and lazy_fix.title.removesuffix(ASSUMED_SUFFIX) not in proved_titles


def _find_refactorings(analysis: Analysis, op: Op, span: Span) -> Iterator[LazyFix]:
    for map_use in find_map_uses(analysis, op):
        yield from find_compositions(
            analysis, map_use, map_use.resolve_operands() or [], with_refactorings=True
        )
    if raised := raise_alignment(analysis, op):
        yield raised
    lazy_fixes = list(islice(find_alias_refactorings(op), _MAX_SELECTED_OPS))
    for lazy_fix in lazy_fixes:
        start, end = op.get_span(*lazy_fix.offsets)
        # With several maps in an op, the cursor selects one.
        if len(lazy_fixes) == 1 or (start <= span.end and span.start <= end):
            yield lazy_fix


def _is_on_lines(op: Op, first: int, last: int) -> bool:
    """Return whether `op` has text outside its regions on lines `first` to `last`."""
    return not any(each.start[0] < first and last < each.end[0] for each in op.regions)


def _build_fix(analysis: Analysis, lazy_fix: LazyFix) -> Fix:
    edit_builder = EditBuilder(analysis.document)
    lazy_fix.write_edits(edit_builder)
    for _ in clean_up(analysis, edit_builder):
        pass
    span = lazy_fix.op.get_span(*lazy_fix.offsets)
    return Fix(
        lazy_fix.title,
        lazy_fix.code,
        span,
        edit_builder.get_edits(),
        lazy_fix.is_assumed,
        lazy_fix.is_refactoring,
    )
