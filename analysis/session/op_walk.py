"""Walks a document for its integer values, a batch at a time."""

from collections.abc import Iterator
from itertools import islice

from ...parser import Op, OpTemplate, Value, get_defined_values
from ...parser.ops import parse_op
from .analysis import Analysis

_BATCH_SIZE = 48


def iterate_op_batches(analysis: Analysis, first_line: int, last_line: int) -> Iterator[list[Op]]:
    ops = analysis.document.walk_line_range(first_line, last_line)
    while batch := list(islice(ops, _BATCH_SIZE)):
        yield batch


def find_integer_definitions(
    analysis: Analysis, first_line: int, last_line: int
) -> Iterator[list[Value]]:
    """Yield batches of the values of the ops in the line range that may define an integer."""
    is_integer_template: dict[OpTemplate, bool] = {}
    for ops in iterate_op_batches(analysis, first_line, last_line):
        values = []
        for op in ops:
            may_define_integer = is_integer_template.get(op.template)
            if may_define_integer is None:
                may_define_integer = is_integer_template[op.template] = _may_define_integer(
                    analysis, op
                )
            if may_define_integer:
                values += get_defined_values(op)
        yield values


def _may_define_integer(analysis: Analysis, op: Op) -> bool:
    parsed, graph = parse_op(op), analysis.get_graph(op)
    types = parsed.result_types + parsed.argument_types
    # An alias may differ between sections, so it never excludes a template.
    return any(text and ("!" in text or graph.get_integer_type(op, text)[0]) for text in types)
