"""The results of a min or max, and the condition that makes a tile size constant."""

from itertools import combinations

from ....parser.affine import AffineMap
from ....parser.ops import get_affine_structure
from ...algebra.queries import Extremum
from ...domains.integers.fixed_width_range import FixedWidthRange
from ...domains.integers.strided_interval import StridedInterval
from ...graph.environment import AbstractEnvironment
from ...graph.nodes import Definition, PathCondition, ValueState
from ...transfer.affine import MinMax
from ...transfer.loops import depends_on_induction
from ...transfer.operations import Binary
from .expressions import AppliedMap
from .records import Multiple, Reason
from .value_labels import describe_multiples, get_label, get_range
from .wording import describe_fact

# A larger constant in a min is an upper bound, such as 2^31 - 1, not a tile size.
_MAX_TILE_SIZE = 2**20
_MAX_RESULTS = 5
_MAX_CANDIDATES = 3
_MAX_VISITED = 12


def explain_min_max_results(
    definition: Definition, environment: AbstractEnvironment, extremum: Extremum
) -> list[Reason]:
    """Return the fact of each result of the min or max `definition`, and if it is selected."""
    function = definition.transfer_function
    assert isinstance(function, MinMax | Binary)
    is_min = function.is_min if isinstance(function, MinMax) else "min" in function.operation
    noun = "minimum" if is_min else "maximum"
    operands, affine_map = function.operands, get_affine_structure(definition.op, "map")
    if isinstance(affine_map, AffineMap):
        applied = AppliedMap(affine_map, operands, environment)
        labels = [applied.format_expr(result) for result in affine_map.results[:_MAX_RESULTS]]
    else:
        labels = [get_label(operand) for operand in operands]
    limits, reasons = FixedWidthRange.create_unknown(definition.width or 1).signed, []
    for index, (label, fact) in enumerate(zip(labels, extremum.result_facts, strict=False)):
        if index not in extremum.possible_indices:
            verdict = "never decides the result"
        elif len(extremum.possible_indices) == 1:
            verdict = f"is always the {noun}"
        else:
            verdict = f"may be the {noun}"
        description = (
            "" if label.strip("`") == str(fact.value) else describe_fact(fact, limits) or "unknown"
        )
        reasons.append(Reason(f"{label} {verdict}" + f": it is {description}" * bool(description)))
    omitted_count = len(extremum.result_facts) - len(reasons)
    return reasons + [Reason(f"{omitted_count} more results")] * bool(omitted_count)


def find_tile_alignment(
    definition: Definition, environment: AbstractEnvironment, extremum: Extremum
) -> list[Multiple]:
    """Return hypotheses under which the min or max `definition` is constant, if there are any."""
    size = _get_tile_size(extremum)
    if size is None:
        return []
    multiple = FixedWidthRange.from_signed(
        definition.width or 1, StridedInterval(abs(size), 0, None, None)
    )
    candidates = _find_unaligned_operands(definition, environment, abs(size))
    for group in (*combinations(candidates, 1), *combinations(candidates, 2)):
        hypothesis = {
            each: multiple and get_range(environment, each).meet(multiple) for each in group
        }
        if _evaluate_hypothesis(definition, environment, hypothesis) == size:
            return [Multiple(each, abs(size)) for each in group]
    return []


def suggest_tile_alignment(
    definition: Definition, environment: AbstractEnvironment, extremum: Extremum
) -> str | None:
    """Return the alignment condition under which the min or max `definition` is constant."""
    size = _get_tile_size(extremum)
    if size is None:
        return None
    if multiples := find_tile_alignment(definition, environment, extremum):
        return f"Always {size} if {describe_multiples(multiples)}."
    sizes = [extremum.result_facts[index].value for index in extremum.possible_indices]
    tail = (
        extremum.result_facts[extremum.possible_indices[sizes.index(None)]]
        if None in sizes
        else None
    )
    if tail and size > 0 and tail.modulus % size == 0 and tail.low == tail.remainder % size > 0:
        return (
            f"The extent is {tail.low} more than a multiple of {size}, so its last tile is partial."
        )
    return None


def _get_tile_size(extremum: Extremum) -> int | None:
    sizes = [extremum.result_facts[index].value for index in extremum.possible_indices]
    size = next((size for size in sizes if size), None)
    return size if size and 1 < abs(size) <= _MAX_TILE_SIZE and len(sizes) == 2 else None


def _find_unaligned_operands(
    definition: Definition, environment: AbstractEnvironment, size: int
) -> list[Definition]:
    """Return the nearest inputs of `definition` that are not proved multiples of `size`."""
    assert definition.transfer_function is not None
    nodes, candidates = list(definition.transfer_function.operands), []
    for node in nodes:
        transfer_function, fact = node.transfer_function, get_range(environment, node).signed
        # Look through an induction variable, and values derived from one, to the loop bounds.
        is_derived = depends_on_induction(node)
        if transfer_function is not None and is_derived and len(nodes) < _MAX_VISITED:
            nodes += [each for each in transfer_function.operands if each not in nodes]
        elif node.value and fact.modulus and fact.divisor % size and node.width == definition.width:
            candidates.append(node)
    return candidates[:_MAX_CANDIDATES]


def _evaluate_hypothesis(
    definition: Definition,
    environment: AbstractEnvironment,
    hypothesis: dict[Definition, FixedWidthRange | None],
) -> int | None:
    """Return the constant value of `definition` given the ranges in `hypothesis`, if any."""
    narrowed = {
        each: value_range for each, value_range in hypothesis.items() if value_range is not None
    }
    if definition.transfer_function is None or len(narrowed) < len(hypothesis):
        return None
    environment = environment.with_condition(
        PathCondition(
            environment.path_condition.narrowed | narrowed, environment.path_condition.constraints
        )
    )
    value_state = definition.transfer_function.compute_result(
        environment, *(get_range(environment, o) for o in definition.transfer_function.operands)
    )
    return value_state.value_range.signed.value if isinstance(value_state, ValueState) else None
