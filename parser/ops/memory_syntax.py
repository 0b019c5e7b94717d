"""The optional clauses of ops that allocate or access memory."""

from .attributes import parse_dictionary, skip_attribute
from .cursor import Cursor
from .parsed_op import ParsedOp


def parse_memory_clauses(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse keywords and attributes up to a value or a colon, and record those that have a value.

    Depending on the op and the MLIR version, an attribute is `{alignment = 4}`, `<alignment = 4>`,
    `alignment = 4` or `alignment(4)`.
    """
    while True:
        parse_dictionary(cursor, parsed)
        cursor.accept_token(",")
        if cursor.is_at("<"):
            for _ in cursor.iterate_list("<", ">"):
                name = cursor.parse_word("an attribute name")
                if cursor.accept_token("="):
                    parsed.spans[name] = skip_attribute(cursor)
        elif (keyword := cursor.accept_word()) is not None:
            _parse_clause_value(cursor, parsed, keyword)
        else:
            return


def _parse_clause_value(cursor: Cursor, parsed: ParsedOp, keyword: str) -> None:
    if cursor.accept_token("="):
        parsed.spans[keyword] = (cursor.position, cursor.skip_literal())
    elif cursor.is_at("("):
        start = cursor.position + 1
        cursor.skip_group()
        parsed.spans[keyword] = (start, cursor.end - 1)
    else:
        parsed.literals[keyword] = 1


def parse_symbol_attribute(cursor: Cursor, parsed: ParsedOp, name: str) -> None:
    start = cursor.position
    cursor.parse_name("@", "a symbol")
    parsed.spans[name] = (start, cursor.end)
