"""The root cause in a chain of reasons: why a value is unconstrained."""

from ....parser import Kind, Op, Role, get_defined_name, get_value_name
from ....parser.ops import Trait, parse_op
from ...dialects.registry import get_model
from ...graph.nodes import Definition
from ...transfer.sources import Opaque
from .wording import format_code


def explain_unknown(definition: Definition) -> str:
    """Return a clause that says why `definition` is unconstrained."""
    if isinstance(definition.transfer_function, Opaque) and definition.transfer_function.note:
        return definition.transfer_function.note
    return _explain_unknown_value(definition)


def _explain_unknown_value(definition: Definition) -> str:
    if definition.value is None:
        return "its name is undefined, or defined twice"
    op, occurrence, _ = definition.value
    if op.template.values[occurrence].role is Role.RESULT:
        return _explain_unknown_result(op)
    if op.kind is Kind.LABEL:
        if op is not op.parent.items[0] or op.parent.op is None:
            return "a branch to its block cannot be parsed"
        op = op.parent.op
    return _explain_unknown_argument(op)


def explain_unknown_extent(owner: Definition) -> str:
    """Return a clause that says why a dynamic extent of `owner` is unconstrained."""
    if owner.value is None:
        return _explain_unknown_value(owner)
    op, occurrence, _ = owner.value
    name = format_code(get_value_name(owner.value))
    if op.template.values[occurrence].role is not Role.RESULT:
        return _explain_unknown_value(owner).replace("it is", f"{name} is", 1)
    if op.has_parse_error:
        return f"the op of {name} has a syntax error"
    return f"extents are not followed through this {format_code(parse_op(op).name)}"


def _explain_unknown_result(op: Op) -> str:
    parsed = parse_op(op)
    if op.has_parse_error:
        return "its op has a syntax error"
    if Trait.LOAD_LIKE in parsed.traits:
        return f"{format_code(parsed.name)} loads it from memory"
    if Trait.AFFINE_COMPUTATION in parsed.traits and parsed.is_parsed:
        return "its map is malformed, too large, or has a divisor below 1"
    if Trait.CONSTANT_LIKE in parsed.traits and parsed.is_parsed:
        return "its value is not an integer literal or a list of them"
    if get_model(op).build_result is not None:
        return f"this {format_code(parsed.name)} is malformed or has an unsupported form"
    return f"{format_code(parsed.name)} is not modelled"


def _explain_unknown_argument(op: Op) -> str:
    parsed = parse_op(op)
    if Trait.FUNCTION_LIKE not in parsed.traits:
        remark = "" if get_model(op).build_arguments else ", which is not modelled"
        return f"it is an argument of {format_code(parsed.name)}{remark}"
    function_name = format_code(get_defined_name(op) or parsed.name)
    reason = f"it is an unconstrained argument of {function_name}"
    is_private = parsed.get_word("sym_visibility") == "private"
    return f"{reason}, whose call sites are not all known" if is_private else reason
