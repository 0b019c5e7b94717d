"""The hierarchy ops of MLIR-AIR, and `air.execute`."""

from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition, define_ops
from .parsed_op import ParsedOp
from .syntax import INDEX, TERMINATOR, parse_arrow_types, parse_assignments, parse_indices

_TOKEN = "!air.async.token"


def _parse_hierarchy(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `@name async [%token] tile (%x) in (%size = %n) args(%a = %b) : T {…}`."""
    if cursor.is_at("@"):
        cursor.parse_name("@", "a name")
    if cursor.accept_keyword("async"):
        parsed.result_types = (_TOKEN,)
    dependencies = parse_indices(cursor) if cursor.is_at("[") else []
    if not cursor.accept_keyword("tile"):
        cursor.accept_keyword("unroll")
    ids: list[int] = []
    size_arguments: list[int] = []
    sizes: list[int] = []
    if cursor.is_at("("):
        ids = cursor.parse_enclosed("(", cursor.parse_value, ")")
        cursor.expect_keyword("in")
        size_arguments, sizes = parse_assignments(cursor)
    arguments, passed = parse_assignments(cursor) if cursor.accept_keyword("args") else ([], [])
    types = tuple(cursor.parse_types()) if cursor.accept_token(":") else ()
    parse_dictionary(cursor, parsed)
    cursor.expect_region()
    parsed.set_segments(dependencies, sizes, passed)
    parsed.operand_types = (_TOKEN,) * len(dependencies) + (INDEX,) * len(sizes) + types
    parsed.arguments = (*ids, *size_arguments, *arguments)
    parsed.argument_types = (INDEX,) * (len(ids) + len(sizes)) + types
    parsed.is_parsed = len(ids) == len(sizes)


def _parse_execute(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = tuple(parse_indices(cursor)) if cursor.is_at("[") else ()
    parsed.operand_types = (_TOKEN,) * len(parsed.operands)
    parsed.result_types = (_TOKEN, *parse_arrow_types(cursor))
    cursor.expect_region()


DEFINITIONS = {
    **define_ops(
        "air",
        "launch segment herd",
        OpDefinition(
            _parse_hierarchy,
            operands="dependencies* sizes* arguments*",
            results="token?",
            has_segments=True,
        ),
    ),
    "air.execute": OpDefinition(_parse_execute, operands="dependencies*", results="token results*"),
    "air.execute_terminator": TERMINATOR,
}
