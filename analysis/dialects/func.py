"""Functions and calls within a section, in `func`, `util`, `llvm`, `tt` and `gpu`."""

from ...parser import Op, Role, get_symbol_name, reads, resolve_symbol
from ...parser.ops import (
    DEFINITIONS,
    Trait,
    get_canonical_name,
    get_region_arguments,
    has_trait,
    parse_op,
)
from ...parser.symbols import resolve_certain_symbol
from ..graph.nodes import TransferFunction
from ..solver.build_context import BuildContext, UnsupportedOpError, require_parsed
from ..transfer.merges import Merge, Parameter
from .kernels import build_annotated_argument
from .model import OpModel

_CALLS, _FUNCTIONS, _RETURNS = (
    {name for name, definition in DEFINITIONS.items() if trait in definition.traits}
    for trait in (Trait.CALL, Trait.FUNCTION, Trait.RETURN)
)
_MISSING_CALLEE = ""
_PRIVATE_LINKAGES = ("private", "internal")
# The linker may replace the body of a function with one of these linkages.
_REPLACEABLE_LINKAGES = ("weak", "linkonce", "extern_weak", "common")


def _build_call_result(context: BuildContext) -> TransferFunction | None:
    callee = _resolve_callee(context.op)
    if callee is None or not callee.regions:
        note = "the callee has no body in this section"
        return None if context.quantity else context.create_opaque(note)
    parsed = require_parsed(callee)
    if parsed.name not in _FUNCTIONS or parsed.get_word("linkage") in _REPLACEABLE_LINKAGES:
        raise UnsupportedOpError
    returns = context.find_exits(callee.regions[0], _RETURNS)
    return Merge(*(context.create_edge(op, require_parsed(op).operands) for op in returns))


def _build_parameter(context: BuildContext) -> TransferFunction | None:
    function, parsed = context.op, context.parsed
    if not context.quantity and (annotated := build_annotated_argument(context)) is not None:
        return annotated
    is_private = parsed.get_word("sym_visibility") == "private"
    is_private = is_private or parsed.get_word("linkage") in _PRIVATE_LINKAGES
    if not is_private or not function.regions:
        return None
    context.dependencies.append((function.parent.section, reads.HAS_SYNTAX_ERROR))
    if function.parent.section.has_syntax_error or context.graph.section_index.has_callers_outside:
        return None
    if _is_in_partial_dump(function):
        return None
    count = len(get_region_arguments(function.regions[0]))
    calls = _find_calls(context, function)
    if any(len(require_parsed(call).operands) != count for call in calls):
        return None
    # If every call is recursive, the initial caller is not in this section.
    if all(function in call.walk_outwards() for call in calls):
        return None
    return Parameter(*(context.create_edge(call, require_parsed(call).operands) for call in calls))


def _is_in_partial_dump(function: Op) -> bool:
    """Return whether `function` is in a pass dump whose root is not an unnamed module."""
    if function.parent.section.banner is None:
        return False
    root = [*function.walk_outwards()][-1]
    return get_canonical_name(root) != "builtin.module" or get_symbol_name(root) is not None


def _resolve_callee(call: Op) -> Op | None:
    name = f"@{require_parsed(call).get_word('callee')}"
    occurrences = [occurrence for occurrence in call.template.symbols if occurrence.text == name]
    return resolve_certain_symbol(call, occurrences[0]) if len(occurrences) == 1 else None


def _find_calls(context: BuildContext, function: Op) -> list[Op]:
    """Return the calls of `function`, or an empty list if its symbol has any other use."""
    name, calls = f"@{get_symbol_name(function)}", []
    users = _get_symbol_users(context)
    if _MISSING_CALLEE in users:
        return []
    for user in users.get(name, ()):
        uses = (use for use in user.template.symbols if use.text == name and use.role is Role.USE)
        if any(resolve_symbol(user, use) in (function, None) for use in uses):
            if parse_op(user).name not in _CALLS or _resolve_callee(user) is not function:
                return []
            calls.append(user)
    return calls


def _get_symbol_users(context: BuildContext) -> dict[str, list[Op]]:
    section_index = context.graph.section_index
    if section_index.symbol_users is None:
        section_index.symbol_users = {}
        for op in context.op.parent.section.walk_ops():
            if "@" in op.source:
                for name in {occurrence.text for occurrence in op.template.symbols}:
                    section_index.symbol_users.setdefault(name, []).append(op)
            elif has_trait(op, Trait.CALL) and parse_op(op).error:
                section_index.symbol_users[_MISSING_CALLEE] = [op]
    return section_index.symbol_users


MODELS: dict[str, OpModel] = {
    **dict.fromkeys(_CALLS, OpModel(_build_call_result).forward_derived()),
    **dict.fromkeys(_FUNCTIONS, OpModel(build_arguments=(_build_parameter,)).forward_derived()),
}
