"""The branch ops of `cf` and `llvm`, and `cf.assert`."""

from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition
from .generic import split_segments
from .parsed_op import ParsedOp, Successor
from .syntax import parse_attributes_and_colon, parse_typed_values


def _parse_successor(cursor: Cursor, parsed: ParsedOp) -> tuple[int, ...]:
    """Parse `^block(%a : T)`, add it and its types to `parsed`, and return its operands."""
    label = cursor.parse_name("^", "a block")
    operands: tuple[int, ...] = ()
    if cursor.accept_token("("):
        operands, types = parse_typed_values(cursor)
        parsed.operand_types += types
        cursor.expect_token(")")
    parsed.successors += (Successor(label, operands),)
    return operands


def _assign_successor_operands(
    parsed: ParsedOp, groups: tuple[tuple[int, ...], ...] | None
) -> None:
    if groups is None or len(groups) != len(parsed.successors):
        parsed.is_parsed = False
        return
    labels = (successor.label for successor in parsed.successors)
    parsed.successors = tuple(map(Successor, labels, groups))


def _parse_branch(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = _parse_successor(cursor, parsed)


def _normalize_branch(cursor: Cursor, parsed: ParsedOp) -> None:
    _assign_successor_operands(parsed, (parsed.operands,))


def _parse_conditional_branch(cursor: Cursor, parsed: ParsedOp) -> None:
    condition = cursor.parse_value()
    parsed.operand_types = ("i1",)
    if cursor.accept_keyword("weights"):
        cursor.skip_group()
    cursor.expect_token(",")
    taken = _parse_successor(cursor, parsed)
    cursor.expect_token(",")
    parsed.set_segments((condition,), taken, _parse_successor(cursor, parsed))


def _normalize_conditional_branch(cursor: Cursor, parsed: ParsedOp) -> None:
    _assign_successor_operands(parsed, parsed.segments[1:])


def _parse_switch(cursor: Cursor, parsed: ParsedOp) -> None:
    flag = cursor.parse_value()
    parse_attributes_and_colon(cursor, parsed)
    parsed.operand_types = (cursor.parse_type(),)
    cursor.expect_token(",")
    if parsed.name == "cf.switch":
        cursor.expect_token("[")
        cursor.expect_keyword("default")
        cursor.expect_token(":")
        default = _parse_successor(cursor, parsed)
    else:
        default = _parse_successor(cursor, parsed)
        cursor.expect_token("[")
    cases = []
    case_operands: list[int] = []
    while not cursor.accept_token("]"):
        cursor.accept_token(",")
        cases.append(cursor.parse_integer())
        cursor.expect_token(":")
        case_operands += _parse_successor(cursor, parsed)
    parsed.literals["case_values"] = tuple(cases)
    parsed.set_segments((flag,), default, case_operands)


def _normalize_switch(cursor: Cursor, parsed: ParsedOp) -> None:
    groups = split_segments(parsed.segments[2], parsed.get_integers("case_operand_segments"))
    _assign_successor_operands(parsed, None if groups is None else (parsed.segments[1], *groups))
    if not parsed.has_attribute("case_values"):
        parsed.literals["case_values"] = ()
    cases = parsed.get_integers("case_values")
    if cases is None or len(cases) != len(parsed.successors) - 1:
        parsed.is_parsed = False


def _parse_assert(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    parsed.operand_types = ("i1",)
    cursor.expect_token(",")
    parsed.literals["msg"] = cursor.parse_word("a message")
    parse_dictionary(cursor, parsed)


def define_branch_ops(dialect: str) -> dict[str, OpDefinition]:
    """Return the definitions of `br`, `cond_br` and `switch` in `dialect`."""
    traits = (Trait.TERMINATOR, Trait.BRANCH)
    return {
        f"{dialect}.br": OpDefinition(
            _parse_branch,
            operands="values*",
            results="",
            traits=traits,
            normalize_generic=_normalize_branch,
        ),
        f"{dialect}.cond_br": OpDefinition(
            _parse_conditional_branch,
            operands="condition true_values* false_values*",
            results="",
            has_segments=True,
            traits=(*traits, Trait.CONDITIONAL_BRANCH),
            normalize_generic=_normalize_conditional_branch,
        ),
        f"{dialect}.switch": OpDefinition(
            _parse_switch,
            operands="selector default_values* case_values*",
            results="",
            has_segments=True,
            traits=traits,
            normalize_generic=_normalize_switch,
        ),
    }


DEFINITIONS = {
    **define_branch_ops("cf"),
    "cf.assert": OpDefinition(
        _parse_assert, operands="condition", results="", traits=(Trait.ASSERTION,)
    ),
}
