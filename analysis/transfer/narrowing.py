"""Backward propagation of a condition: a true `%a < %b` bounds and relates both operands."""

from ..domains.integers.fixed_width_range import FixedWidthRange
from ..graph.environment import AbstractEnvironment
from ..graph.nodes import Definition, PathCondition

# Each path condition copies its predecessor, so only the most recent entries are kept.
_MAX_NARROWED = 96
_MAX_CONSTRAINTS = 32
_MAX_STEPS = 32


def narrow_path_condition(
    environment: AbstractEnvironment, definition: Definition, value_range: FixedWidthRange
) -> PathCondition | None:
    """Return the path condition with `definition` in `value_range`, or None if unsatisfiable."""
    narrowed = environment.path_condition.narrowed
    narrowed = dict(
        list(narrowed.items())[-_MAX_NARROWED:] if len(narrowed) > _MAX_NARROWED else narrowed
    )
    constraints = environment.path_condition.constraints[-_MAX_CONSTRAINTS:]
    environment = environment.with_condition(PathCondition(narrowed, constraints))
    pending: list[tuple[Definition, FixedWidthRange | None]] = [(definition, value_range)]
    changed = []
    for definition, implied in pending:
        old = environment.get_range(definition)
        new = old and implied and old.meet(implied)
        if new is None:
            return None
        if new != old and definition.transfer_function is not None:
            narrowed[definition] = new
            changed.append((definition.transfer_function, new))
            if len(pending) < _MAX_STEPS:
                pending += definition.transfer_function.refine_operands(environment, new)
    # An unsigned comparison relates its operands only once they are known to share a sign.
    added = [
        each
        for transfer_function, new in changed
        for each in transfer_function.derive_constraints(environment, new)
    ]
    return PathCondition(narrowed, (*constraints, *added))
