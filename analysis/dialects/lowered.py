"""Recognizes the selects that `--lower-affine` emits for `floordiv`, `ceildiv` and `mod`.

Evaluated op by op they lose the facts of the dividend, as the two arms have none in common.
"""

from ...parser.ops import get_dialect, parse_op
from ..graph.nodes import Definition, TransferFunction
from ..solver.build_context import BuildContext
from ..transfer.affine import LoweredDivision

_Pattern = int | str | tuple["_Pattern", ...]
"""A constant, a value to capture, or an operation with the patterns of its operands."""

_REMAINDER = ("rems", "x", "d")
_NEGATIVE, _NOT_POSITIVE = ("slt", "x", 0), ("sle", "x", 0)
_DOWN = ("divs", ("select", _NEGATIVE, ("sub", -1, "x"), "x"), "d")
_UP = ("divs", ("select", _NOT_POSITIVE, ("sub", 0, "x"), ("sub", "x", 1)), "d")

_PATTERNS: dict[str, _Pattern] = {
    "mod": ("select", ("slt", _REMAINDER, 0), ("add", _REMAINDER, "d"), _REMAINDER),
    "floordiv": ("select", _NEGATIVE, ("sub", -1, _DOWN), _DOWN),
    "ceildiv": ("select", _NOT_POSITIVE, ("sub", 0, _UP), ("add", _UP, 1)),
}

_DIALECTS = ("arith", "llvm")
_CONSTANTS = ("arith.constant", "llvm.mlir.constant")


def match_lowered_division(context: BuildContext) -> TransferFunction | None:
    """Return the division whose lowering ends in the select of `context`, or None."""
    assert isinstance(context.node, Definition)
    for operator, pattern in _PATTERNS.items():
        captured: dict[str, Definition] = {}
        if _match_pattern(context, context.node, pattern, captured):
            dividend, divisor = captured["x"], captured["d"]
            if dividend.width == divisor.width == context.width > 1:
                return LoweredDivision(operator, context.width, dividend, divisor)
    return None


def _match_pattern(
    context: BuildContext,
    definition: Definition,
    pattern: _Pattern,
    captured: dict[str, Definition],
) -> bool:
    if isinstance(pattern, str):
        return captured.setdefault(pattern, definition) is definition
    op = definition.op
    parsed = parse_op(op)
    if definition.value is None or not parsed.is_parsed or op.has_parse_error:
        return False
    if isinstance(pattern, int):
        return parsed.name in _CONSTANTS and parsed.get_integers("value") == (pattern,)
    operation, *operands = pattern
    actual = parsed.get_word("predicate") if parsed.operation == "cmp" else parsed.operation
    return (
        actual == operation
        and get_dialect(parsed.name) in _DIALECTS
        and len(parsed.operands) == len(operands)
        and all(
            _match_pattern(context, context.get_value(occurrence, op), operand, captured)
            for occurrence, operand in zip(parsed.operands, operands, strict=True)
        )
    )
