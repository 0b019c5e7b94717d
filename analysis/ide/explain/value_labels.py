"""The display name, line and displayed fact of a definition."""

from ....parser import get_value_name, get_value_span
from ....parser.ops import get_declared_type, is_unsigned_type
from ...dialects.addresses import get_layout_name
from ...domains.integers.fixed_width_range import FixedWidthRange
from ...domains.integers.strided_interval import StridedInterval
from ...graph.environment import AbstractEnvironment
from ...graph.nodes import Definition
from ...session.analysis import Analysis
from ...solver.derived import DerivedInteger, Extent
from ...transfer.comparisons import FALSE, TRUE, Select
from ...transfer.sources import Copy, Known, Opaque
from .records import Multiple
from .wording import describe_range, format_list


def get_environment(analysis: Analysis, definition: Definition) -> AbstractEnvironment:
    """Solve `definition` and return the environment of proved facts at its program point."""
    analysis.get_state(definition)
    environment = analysis.get_graph(definition.op).proved.environment
    return environment.move_to_point(definition.point) or environment


def get_range(environment: AbstractEnvironment, definition: Definition) -> FixedWidthRange:
    return environment.get_range(definition) or FixedWidthRange.create_unknown(
        definition.width or 1
    )


def is_shown_signed(definition: Definition) -> bool:
    """Return False if `definition` has type `uiN`, whose facts are shown as unsigned."""
    value = definition.value
    return value is None or not is_unsigned_type(value[0], get_declared_type(value))


def get_shown_fact(environment: AbstractEnvironment, definition: Definition) -> StridedInterval:
    return get_range(environment, definition).get_interval(is_shown_signed(definition))


def is_unknown(environment: AbstractEnvironment, definition: Definition) -> bool:
    """Return whether a hover would show no fact of `definition`."""
    return not describe_range(get_range(environment, definition), is_shown_signed(definition))


def get_selected_arm(environment: AbstractEnvironment, select: Select) -> Definition | None:
    """Return the operand that `select` always gives, if its condition is constant."""
    condition, if_true, if_false = select.operands
    return {TRUE: if_true, FALSE: if_false}.get(get_range(environment, condition))


def get_literal(definition: Definition) -> int | None:
    """Return the value of `definition` if it is a literal constant."""
    transfer_function = definition.transfer_function
    if (
        not isinstance(transfer_function, Known)
        or isinstance(transfer_function, Opaque)
        or transfer_function.note
    ):
        return None
    return transfer_function.value_state.value_range.get_interval(is_shown_signed(definition)).value


def get_named_source(definition: Definition) -> Definition:
    """Return the value that `definition` stands for, if it is an op's own copy of an operand."""
    function = definition.transfer_function
    is_implicit_copy = definition.builder is None and isinstance(function, Copy)
    return function.operands[0] if function and is_implicit_copy else definition


def format_operand(definition: Definition) -> str | None:
    """Return the literal value or else the SSA name of `definition`. None if it has neither."""
    definition = get_named_source(definition)
    literal = get_literal(definition)
    if literal is not None:
        return str(literal)
    if derived_name := get_extent_name(definition) or get_layout_name(definition):
        return derived_name
    return None if definition.value is None else get_value_name(definition.value)


def get_extent_name(definition: Definition) -> str | None:
    """Return `dim(%t, 0)` if `definition` is that extent, and otherwise None."""
    match definition:
        case DerivedInteger(owner=owner, quantity=Extent(axis=axis)) if owner.value:
            return f"dim({get_value_name(owner.value)}, {axis})"
    return None


def get_label(definition: Definition, default: str = "an operand") -> str:
    text = format_operand(definition)
    if text is None:
        return default
    return f"`{text}`" if "%" in text else text


def describe_multiples(multiples: list[Multiple]) -> str:
    """Return a clause such as "`%a` and `%b` are multiples of 16". They share one divisor."""
    names = format_list([get_label(each.subject) for each in multiples])
    verb = "is a multiple" if len(multiples) == 1 else "are multiples"
    return f"{names} {verb} of {multiples[0].divisor}"


def get_line(definition: Definition) -> int:
    if isinstance(definition, DerivedInteger):
        definition = definition.owner
    return (
        definition.op.line
        if definition.value is None
        else get_value_span(definition.value).start[0]
    )
