"""The facts of every integer and pointer as data, for `facts --format json`."""

from collections.abc import Iterator
from functools import lru_cache

from ...parser import Op, Value, get_defined_values, get_value_name, get_value_span
from ...parser.ops import infer_type, is_unsigned_type, parse_type
from ..dialects.pointers import get_address
from ..domains.integers.fixed_width_range import FixedWidthRange
from ..domains.integers.strided_interval import StridedInterval
from ..session.analysis import Analysis
from ..session.op_walk import iterate_op_batches
from .axes import serialize_axes


def report_integer_values(analysis: Analysis) -> Iterator[list[dict[str, object]]]:
    for ops in iterate_op_batches(analysis, 0, analysis.document.line_count):
        records = (create_record(analysis, value) for op in ops for value in get_defined_values(op))
        yield [record for record in records if record is not None]


def create_record(analysis: Analysis, value: Value) -> dict[str, object] | None:
    op, type_text = value[0], infer_type(value)
    width = analysis.get_graph(op).get_integer_type(op, type_text)[0]
    if width is not None:
        proved = analysis.get_fact(value) or FixedWidthRange.create_unknown(width)
        assumed = analysis.get_fact(value, assumed=True) or proved
    elif _is_pointer(op, type_text):
        proved, assumed = (_get_address_range(analysis, value, each) for each in (False, True))
    else:
        return None
    is_signed = width is not None and not is_unsigned_type(op, type_text)
    proved_fact, assumed_fact = proved.get_interval(is_signed), assumed.get_interval(is_signed)
    line, column = get_value_span(value).start
    has_bom = line == 0 and analysis.document.get_line(0).startswith("\ufeff")
    proved_keys, assumed_keys = _serialize_fact(proved_fact), _serialize_fact(assumed_fact)
    value_type = parse_type(op, type_text) if type_text and type_text[0] != "i" else None
    if value_type and value_type.element:
        proved_axes, assumed_axes = serialize_axes(analysis, value, value_type)
        proved_keys = {**proved_keys, "axes": proved_axes}
        assumed_keys = {**assumed_keys, "axes": assumed_axes}
    return {
        "name": get_value_name(value),
        "line": line + 1,
        "column": column + 1 - has_bom,
        "type": type_text,
        **proved_keys,
        "assumed": None if assumed_keys == proved_keys else assumed_keys,
    }


def _is_pointer(op: Op, type_text: str | None) -> bool:
    """Return whether `type_text` is a pointer, or a tensor or vector of them."""
    parsed = parse_type(op, type_text) if type_text else None
    return parsed is not None and parsed.kind != "memref" and parsed.scalar.is_pointer


def _get_address_range(analysis: Analysis, value: Value, assumed: bool) -> FixedWidthRange:
    address = get_address(analysis.get_definition(value), analysis.index_width)
    state = analysis.get_state(address, assumed)
    if state is None or analysis.is_unreachable(value[0]):
        return FixedWidthRange.create_unknown(analysis.index_width)
    return state.value_range


@lru_cache(4096)
def _serialize_fact(fact: StridedInterval) -> dict[str, object]:
    return {
        "divisor": fact.divisor,
        "modulus": fact.modulus,
        "remainder": fact.remainder,
        "min": fact.low,
        "max": fact.high,
    }
