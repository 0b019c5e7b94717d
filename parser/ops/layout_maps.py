"""The strides and offset of a memref layout that is written as an affine map."""

from ..affine import AffineMap, AffineSyntaxError, Constant, Dim, Expr, Negation, Symbol, parse_map

_Coefficients = dict[int | None, int | None]
"""The coefficient of each dimension, and under None the constant term. None if it is dynamic."""


class _NotStridedError(Exception):
    """The expression divides, or multiplies two dimensions."""


def parse_layout_map(layout: str, rank: int) -> AffineMap | None:
    """Return `layout` parsed, or None unless it is an affine map with `rank` dimensions."""
    if not layout.startswith("affine_map"):
        return None
    try:
        layout_map = parse_map(layout)
    except AffineSyntaxError:
        return None
    return layout_map if len(layout_map.dims) == rank else None


def is_identity_layout(layout_map: AffineMap) -> bool:
    positions = [each.position if isinstance(each, Dim) else None for each in layout_map.results]
    return not layout_map.symbols and positions == list(range(len(layout_map.dims)))


def compute_strided_form(layout_map: AffineMap) -> tuple[tuple[int | None, ...], int | None] | None:
    """Return the strides and the offset of `layout_map`, or None if it is not strided."""
    if len(layout_map.results) != 1:
        return None
    try:
        coefficients = _compute_coefficients(layout_map.results[0])
    except _NotStridedError:
        return None
    strides = tuple(coefficients.get(axis, 0) for axis in range(len(layout_map.dims)))
    # Older MLIR versions do not count a map with a stride of 0 as strided.
    return None if 0 in strides else (strides, coefficients.get(None, 0))


def _compute_coefficients(expr: Expr) -> _Coefficients:
    if isinstance(expr, Constant):
        return {None: expr.value}
    if isinstance(expr, Dim):
        return {expr.position: 1}
    if isinstance(expr, Symbol):
        return {None: None}
    if isinstance(expr, Negation):
        return _scale_coefficients(_compute_coefficients(expr.operand), -1)
    lhs, rhs = _compute_coefficients(expr.lhs), _compute_coefficients(expr.rhs)
    if expr.operator in ("+", "-"):
        for key, term in _scale_coefficients(rhs, 1 if expr.operator == "+" else -1).items():
            total = lhs.get(key, 0)
            lhs[key] = None if total is None or term is None else total + term
        return lhs
    if expr.operator == "*":
        for factor, other in ((lhs, rhs), (rhs, lhs)):
            if factor.keys() == {None}:
                return _scale_coefficients(other, factor[None])
    raise _NotStridedError


def _scale_coefficients(coefficients: _Coefficients, factor: int | None) -> _Coefficients:
    return {key: _multiply_values(value, factor) for key, value in coefficients.items()}


def _multiply_values(lhs: int | None, rhs: int | None) -> int | None:
    """Return the product. None if it is dynamic or overflows `i64`."""
    if 0 in (lhs, rhs):
        return 0
    return lhs * rhs if lhs and rhs and abs(lhs * rhs) < 2**63 else None
