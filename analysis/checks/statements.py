"""Dialect-specific syntax errors, which the scanner cannot detect."""

from collections.abc import Iterator

from ...parser import REGION_MARKER, Op, OpTemplate, Span
from ...parser.ops import Trait, get_binding, get_dialect, infer_traits, parse_op
from ...parser.ops.op_parser import describe_error
from .diagnostic import Diagnostic, create_error, get_op_name_span
from .spelling import check_spelling
from .token_scan import find_token_error


def is_bare_word(template: OpTemplate) -> bool:
    """Return whether `template` is like `%0 = source`, which needs a default dialect."""
    is_one_word = template.name_end == len(template.text) and not template.is_generic
    return is_one_word and bool(template.results) and not get_dialect(template.name)


def check_statement(op: Op) -> Iterator[Diagnostic]:
    owner = op.parent.op
    if misspellings := list(check_spelling(op)):
        yield from misspellings
    elif parse_error := parse_op(op).error or find_token_error(op) or _find_format_error(op):
        message, start, end = parse_error
        yield create_error(_get_token_span(op, start, end), "syntax-error", message)
    elif is_bare_word(op.template) and (
        not owner or Trait.NO_DEFAULT_DIALECT in infer_traits(owner.template.name)
    ):
        message = "expected an operation name such as 'arith.addi'"
        yield create_error(get_op_name_span(op), "syntax-error", message)


def _find_format_error(op: Op) -> tuple[str, int, int] | None:
    """Return where `op` departs from the syntax of its schema, if no MLIR version accepts that."""
    binding = get_binding(op)
    if binding is None or binding.error is None:
        return None
    is_type_missing = binding.error.expected in ("':'", "a type", "one type for each operand")
    if "VersionDependent" in binding.schema.traits and not is_type_missing:
        return None
    return describe_error(op.template, binding.error)


def _get_token_span(op: Op, start: int, end: int) -> Span:
    """Return the span from `start` to `end`, reduced to one brace if it ends with a region."""
    if end - len(REGION_MARKER) not in op.template.region_starts:
        return op.get_span(start, end)
    if end - start == len(REGION_MARKER):
        return op.get_span(start, start + 1)
    line, column = op.get_span(end, end).end
    return Span((line, max(column - 1, 0)), (line, column))
