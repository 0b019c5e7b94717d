"""The part of a tensor's or memref's hover that describes its dynamic extents."""

from ....parser import Value
from ....parser.ops import infer_type
from ...dialects.extents import parse_shape
from ...graph.nodes import Definition
from ...session.analysis import Analysis
from ...solver.derived import Extent, get_derived_integer, get_nonnegative_range
from .assumptions import explain_assumptions
from .chain import summarize_reasons
from .records import Reason
from .wording import describe_range, format_list

_MAX_AXES = 16
_MAX_REASONS = 6
_MIN_STEPS, _MAX_STEPS = 2, 3


def explain_extents(analysis: Analysis, value: Value) -> tuple[list[str], list[Reason]]:
    """Return a sentence on each dynamic extent of `value`, and the reasons for those facts."""
    shape = parse_shape(value[0], infer_type(value)) or ()
    axes = [axis for axis, size in enumerate(shape) if size is None][:_MAX_AXES]
    if not axes or analysis.is_unreachable(value[0]):
        return [], []
    owner = analysis.get_definition(value)
    extents = {
        axis: get_derived_integer(owner, Extent(axis), analysis.index_width) for axis in axes
    }
    sentences = {axis: _describe_extent(analysis, extent, axis) for axis, extent in extents.items()}
    summary = [sentence for sentence in sentences.values() if sentence]
    if unknown_axes := [str(axis) for axis in axes if not sentences[axis]]:
        noun = "dimension" if len(unknown_axes) == 1 else "dimensions"
        summary.append(f"Nothing is known of {noun} {format_list(unknown_axes)}.")
    step_count = _MAX_STEPS if len(axes) < _MAX_STEPS else _MIN_STEPS
    reasons = dict.fromkeys(
        reason
        for extent in extents.values()
        for reason in summarize_reasons(analysis, extent, step_count, omit_fact=len(axes) == 1)
    )
    return summary, list(reasons)[:_MAX_REASONS]


def _describe_extent(analysis: Analysis, extent: Definition, axis: int) -> str:
    proved, assumed = (_describe_fact(analysis, extent, each) for each in (False, True))
    sentences = [f"Dimension {axis} is {proved}."] if proved else []
    if assumed not in (proved, ""):
        assumptions, _ = explain_assumptions(analysis, extent)
        sentences.append(f"Assuming that {assumptions}, dimension {axis} is {assumed}.")
    return " ".join(sentences)


def _describe_fact(analysis: Analysis, extent: Definition, is_assumed: bool) -> str:
    """Describe the range of `extent`. Empty if it is only known not to be negative."""
    value_state = analysis.get_state(extent, is_assumed)
    limits = get_nonnegative_range(analysis.index_width)
    value_range = value_state and value_state.value_range.meet(limits)
    return describe_range(value_range, True) if value_range and value_range != limits else ""
