"""Errors in calls, branches and regions whose values do not match their target."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...parser import Kind, Op, Region, resolve_block
from ...parser.ops import (
    OpSchema,
    Trait,
    get_binding,
    get_definition,
    get_dialect,
    parse_op,
)
from ...parser.symbols import resolve_certain_symbol
from ..session.analysis import Analysis
from ..solver.preemption import split_into_steps
from .constraints import get_scalar_type
from .diagnostic import (
    Check,
    Diagnostic,
    RelatedInformation,
    create_error,
    format_count,
    get_op_name_span,
    quote_op_name,
)
from .references import get_callee
from .type_equality import are_different

_Types = Sequence[str | None]


def select_target_checks(op: Op) -> Iterator[Check]:
    """Yield the checks of this module that apply to every op with the template of `op`."""
    parsed, binding = parse_op(op), get_binding(op)
    if binding is None:
        return
    schema = binding.schema
    if parsed.is_parsed and Trait.CALL in parsed.traits:
        yield check_call
    if parsed.is_parsed and parsed.successors:
        yield check_successors
    if op.template.region_starts and _requires_terminator(schema):
        yield check_missing_terminator
    if any(relation == "receives_elements" for relation, _ in schema.constraints):
        yield check_region_arguments
    if "IsTerminator" in schema.traits and not parsed.successors:
        yield check_parent


def check_call(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Compare the operand and result types of the call `op` with the signature of its callee."""
    symbol = get_callee(op)
    callee = resolve_certain_symbol(op, symbol) if symbol else None
    if symbol is None or callee is None or callee.has_parse_error:
        return
    call, function = parse_op(op), parse_op(callee)
    if function.is_parsed and get_dialect(function.name) == get_dialect(call.name):
        for noun, actual, expected in (
            ("operand", call.operand_types, function.parameter_types),
            ("result", call.result_types, function.returned_types),
        ):
            if expected is not None:
                target = f"'{symbol.text}'"
                yield from _compare_types(op, noun, actual, callee, target, expected)


def check_successors(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Compare the operands of the branch `op` with the arguments of each successor block."""
    parsed = parse_op(op)
    for successor in () if op.parent.section.has_syntax_error else parsed.successors:
        label = resolve_block(op, successor.label)
        if label is not None and parse_op(label).is_parsed:
            actual = [parsed.get_stated_type(index) for index in successor.operands]
            target, expected = f"'{successor.label}'", parse_op(label).argument_types
            yield from _compare_types(op, "operand", actual, label, target, expected)


def check_parent(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Check that the terminator `op` may end a region of its parent, and yields its elements."""
    parent, binding = op.parent.op, get_binding(op)
    parent_binding = get_binding(parent) if parent else None
    if not (parent and binding and parent_binding) or op.parent.section.has_syntax_error:
        return
    parents, parent_name = binding.schema.parents, parse_op(parent).name
    # Without a dialect prefix, the op's name depends on the default dialect of its parent.
    is_certain = get_dialect(op.template.name) or Trait.STRUCTURED in parse_op(parent).traits
    if parents and parent_name not in parents:
        if is_certain and "NoTerminator" not in parent_binding.schema.traits:
            message = f"{quote_op_name(op)} cannot terminate a region of {quote_op_name(parent)}"
            yield create_error(get_op_name_span(op), "invalid-terminator", message)
    elif (expected := _get_element_types(parent, "yields_elements")) and binding.values:
        actual = list(binding.get_operand_types().values())
        target = f"the parent {quote_op_name(parent)}"
        yield from _compare_types(op, "operand", actual, parent, target, expected, "yield-count")


def check_region_arguments(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Compare the entry block arguments of `op` with the element types of its operands."""
    expected = _get_element_types(op, "receives_elements")
    label = op.regions[0].items[0] if op.regions and op.regions[0].items else None
    if expected and label and label.kind is Kind.LABEL and parse_op(label).is_parsed:
        actual, target = parse_op(label).argument_types, f"the parent {quote_op_name(op)}"
        yield from _compare_types(label, "argument", actual, op, target, expected)


def check_missing_terminator(analysis: Analysis, op: Op) -> Iterator[Diagnostic]:
    """Report the first op that ends a block of `op` and is certainly not a terminator."""
    if op.parent.section.has_syntax_error:
        return
    message = f"a block of {quote_op_name(op)} does not end with a terminator"
    for region in op.regions:
        # In the generic form, an empty region makes a function a declaration.
        if (
            not region.items
            and Trait.FUNCTION in parse_op(op).traits
            and not op.template.is_generic
        ):
            yield create_error(get_op_name_span(op), "invalid-terminator", message)
        for last in _find_block_ends(region):
            if last.kind is Kind.LABEL or not _may_be_terminator(last):
                note = RelatedInformation(get_op_name_span(op), "the parent op is defined here")
                yield create_error(get_op_name_span(last), "invalid-terminator", message, note)
                return


def parse_block_ends(op: Op) -> Iterator[None]:
    """Parse in steps the ops that `check_missing_terminator` reads, which can be thousands."""
    for region in op.regions:
        if region.labels:
            for block_ends in split_into_steps(_find_block_ends(region)):
                for last in block_ends:
                    with suppress(Exception):  # The check raises it again, and it is logged there.
                        parse_op(last)
                yield


def _requires_terminator(schema: OpSchema) -> bool:
    """An implicit terminator has no operands, so it does not serve an op that yields elements."""
    if "SingleBlockImplicitTerminator" in schema.traits:
        return any(relation == "yields_elements" for relation, _ in schema.constraints)
    return "NoTerminator" not in schema.traits


def _find_block_ends(region: Region) -> Iterator[Op]:
    for label in region.labels:
        if index := region.find_index(label):
            yield region.items[index - 1]
    yield from region.items[-1:]


def _may_be_terminator(op: Op) -> bool:
    template, schema = op.template, get_definition(parse_op(op).name).schema
    if schema is not None:
        return "IsTerminator" in schema.traits
    # A terminator with results also has successors, but MLIR lets any unregistered op end a block.
    return template.is_generic or not template.results or bool(template.labels)


def _get_element_types(op: Op, relation: str) -> _Types | None:
    """Return the element type of each value in the groups of the constraint `relation` of `op`."""
    binding = get_binding(op)
    names = dict(binding.schema.constraints).get(relation) if binding else None
    if not (binding and names and binding.types.get(names[-1])):
        return None
    return [get_scalar_type(op, text) for name in names for text in binding.types.get(name, ())]


def _compare_types(
    op: Op,
    noun: str,
    actual: _Types,
    target: Op,
    target_name: str,
    expected: _Types,
    count_code: str = "operand-count",
) -> Iterator[Diagnostic]:
    """Report the first difference between the `actual` types of `op` and those `target` expects."""
    code, message = count_code, None
    if len(actual) != len(expected):
        message = (
            f"has {format_count(len(actual), noun)}, but {target_name} expects {len(expected)}"
        )
    else:
        for position, (one, other) in enumerate(zip(actual, expected, strict=True)):
            if are_different(op, one, other):
                code = "type-mismatch"
                message = f"{noun} #{position} has type {one}, but {target_name} expects {other}"
                break
    if message:
        note = RelatedInformation(get_op_name_span(target), f"{target_name} is defined here")
        yield create_error(get_op_name_span(op), code, f"{quote_op_name(op)} {message}", note)
