"""Predicts whose layout a small load takes when Triton lowers TTIR.

A load of fewer elements than there are threads gets no layout of its own. Triton repeats it in the
layout of a `tt.dot` that its result is combined with, or else of the nearest such large load, or
else of the nearest large access that uses it.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...parser import Op, Role, Value, get_defined_values, resolve_valid_use
from ...parser.ops import Trait, infer_type, parse_op, parse_type
from ...parser.values import find_uses
from ..domains.axes.facts import Shape
from .axes import get_shape
from .triton_targets import MATRIX_RUN_LENGTH, ThreadRun

_MAX_VISITED = 64
_MATRIX_PRODUCTS = ("tt.dot", "tt.dot_scaled")
_ELEMENTWISE_DIALECTS = ("arith.", "math.", "tt.extern_elementwise", "tt.fp_to_fp", "tt.addptr")

RunFinder = Callable[[Op], ThreadRun | None]
"""Returns the run of an access that has a layout of its own, and None for any other op."""


class _Tensor(NamedTuple):
    value: Value
    axes: tuple[int, ...]
    """The axis of `value` that each axis of the load has become."""


def find_inherited_run(load: Op, find_own_run: RunFinder) -> ThreadRun | None:
    """Return the run along an axis of `load` in the layout that it takes, if that has one."""
    results = get_defined_values(load)
    tensors = [_Tensor(value, tuple(range(len(_get_value_shape(value))))) for value in results]
    producer: tuple[ThreadRun, tuple[int, ...]] | None = None
    consumer = producer
    for value, axes in tensors:
        users = [user for user, _ in find_uses(value)]
        if parse_op(value[0]).name in _MATRIX_PRODUCTS:
            producer = ThreadRun(len(_get_value_shape(value)) - 1, MATRIX_RUN_LENGTH), axes
            break
        if producer is None and (run := find_own_run(value[0])):
            producer = run, axes
        if consumer is None and (run := next(filter(None, map(find_own_run, users)), None)):
            consumer = run, axes
        neighbours = [_Tensor(source, axes) for source in _get_sources(value)]
        neighbours += (each for user in users for each in _get_results(user, axes))
        if len(tensors) < _MAX_VISITED:
            tensors += (each for each in dict.fromkeys(neighbours) if each not in tensors)
    nearest = producer or consumer
    if nearest is None or nearest[0].axis not in nearest[1]:
        return None
    run, axes = nearest
    return run._replace(axis=axes.index(run.axis))


def _get_results(user: Op, axes: tuple[int, ...]) -> Iterator[_Tensor]:
    parsed = parse_op(user)
    if parsed.name == "tt.expand_dims":
        inserted = parsed.get_integer("axis") or 0
        axes = tuple(axis + (axis >= inserted) for axis in axes)
    elif not parsed.name.startswith(("tt.broadcast", *_ELEMENTWISE_DIALECTS)):
        return
    yield from (_Tensor(value, axes) for value in get_defined_values(user))


def _get_sources(value: Value) -> list[Value]:
    """Return the values of the same layout that `value` is computed or yielded from."""
    op, occurrence, number = value
    parsed, sources = parse_op(op), []
    if op.template.values[occurrence].role is not Role.RESULT:
        return []
    if parsed.name.startswith(_ELEMENTWISE_DIALECTS):
        sources = [resolve_valid_use(op, use) for use in op.template.uses]
    elif Trait.COUNTED_LOOP in parsed.traits and op.regions and op.regions[0].items:
        terminator = op.regions[0].items[-1]
        position = op.template.results.index((occurrence, number))
        yielded = parse_op(terminator).operands[position : position + 1]
        sources = [resolve_valid_use(terminator, use) for use in yielded]
    shape = _get_value_shape(value)
    return [source for source in sources if source and _get_value_shape(source) == shape]


def _get_value_shape(value: Value) -> Shape:
    value_type = parse_type(value[0], infer_type(value) or "")
    return get_shape(value_type) if value_type else ()
