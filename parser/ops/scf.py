"""Structured control flow."""

from ..traits import Trait
from .attributes import parse_dictionary
from .cursor import Cursor
from .definition import OpDefinition
from .parsed_op import ParsedOp
from .syntax import (
    INDEX,
    TERMINATOR,
    parse_arrow_types,
    parse_assignments,
    parse_attributes_and_colon,
    parse_mixed_list,
    parse_terminator,
)


def _parse_for(cursor: Cursor, parsed: ParsedOp) -> None:
    if cursor.accept_keyword("unsigned"):
        parsed.literals["unsignedCmp"] = 1
    variable = cursor.parse_value()
    cursor.expect_token("=")
    lower = cursor.parse_value()
    cursor.expect_keyword("to")
    upper = cursor.parse_value()
    cursor.expect_keyword("step")
    step = cursor.parse_value()
    carried, initial = parse_assignments(cursor) if cursor.accept_keyword("iter_args") else ([], [])
    parsed.result_types = parse_arrow_types(cursor)
    counter = cursor.parse_type() if cursor.accept_token(":") else INDEX
    cursor.expect_region()
    parsed.operands = (lower, upper, step, *initial)
    parsed.operand_types = (counter, counter, counter, *parsed.result_types)
    parsed.arguments = (variable, *carried)
    parsed.argument_types = (counter, *parsed.result_types)


def _parse_forall(cursor: Cursor, parsed: ParsedOp) -> None:
    variables = cursor.parse_enclosed("(", cursor.parse_value, ")")
    lower: list[int] = []
    steps: list[int] = []
    if cursor.accept_keyword("in"):
        upper = parse_mixed_list(cursor, parsed, "staticUpperBound", "()")
        parsed.literals["staticLowerBound"] = (0,) * len(variables)
        parsed.literals["staticStep"] = (1,) * len(variables)
    else:
        cursor.expect_token("=")
        lower = parse_mixed_list(cursor, parsed, "staticLowerBound", "()")
        cursor.expect_keyword("to")
        upper = parse_mixed_list(cursor, parsed, "staticUpperBound", "()")
        cursor.expect_keyword("step")
        steps = parse_mixed_list(cursor, parsed, "staticStep", "()")
    shared, outputs = (
        parse_assignments(cursor) if cursor.accept_keyword("shared_outs") else ([], [])
    )
    parsed.result_types = parse_arrow_types(cursor)
    cursor.expect_region()
    parsed.set_segments(lower, upper, steps, outputs)
    parsed.operand_types = (INDEX,) * (len(parsed.operands) - len(outputs)) + parsed.result_types
    parsed.arguments = (*variables, *shared)
    parsed.argument_types = (INDEX,) * len(variables) + parsed.result_types


def _parse_parallel(cursor: Cursor, parsed: ParsedOp) -> None:
    def parse_values() -> list[int]:
        return cursor.parse_enclosed("(", cursor.parse_value, ")")

    parsed.arguments = tuple(parse_values())
    cursor.expect_token("=")
    lower = parse_values()
    cursor.expect_keyword("to")
    upper = parse_values()
    cursor.expect_keyword("step")
    steps = parse_values()
    initial = parse_values() if cursor.accept_keyword("init") else []
    parsed.result_types = parse_arrow_types(cursor)
    cursor.expect_region()
    parsed.set_segments(lower, upper, steps, initial)
    parsed.operand_types = (INDEX,) * (len(parsed.operands) - len(initial)) + parsed.result_types
    parsed.argument_types = (INDEX,) * len(parsed.arguments)
    parsed.is_parsed = len(parsed.arguments) == len(lower) == len(upper) == len(steps)


def _parse_if(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    parsed.operand_types = ("i1",)
    parsed.result_types = parse_arrow_types(cursor)
    cursor.expect_region()
    if cursor.accept_keyword("else"):
        cursor.expect_region()


def _parse_execute_region(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.result_types = parse_arrow_types(cursor)
    cursor.accept_keyword("no_inline")
    cursor.expect_region()


def _parse_while(cursor: Cursor, parsed: ParsedOp) -> None:
    carried, initial = parse_assignments(cursor) if cursor.is_at("(") else ([], [])
    parse_attributes_and_colon(cursor, parsed)
    inputs, outputs = cursor.parse_function_type()
    cursor.expect_region()
    cursor.expect_keyword("do")
    cursor.expect_region()
    parsed.operands, parsed.arguments = tuple(initial), tuple(carried)
    parsed.operand_types = parsed.argument_types = tuple(inputs)
    parsed.result_types = tuple(outputs)


def _parse_condition(cursor: Cursor, parsed: ParsedOp) -> None:
    cursor.expect_token("(")
    condition = cursor.parse_value()
    cursor.expect_token(")")
    parse_terminator(cursor, parsed)
    parsed.operands = (condition, *parsed.operands)
    parsed.operand_types = ("i1", *parsed.operand_types)


def _parse_index_switch(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.operands = (cursor.parse_value(),)
    parsed.operand_types = (INDEX,)
    parse_dictionary(cursor, parsed)
    parsed.result_types = tuple(cursor.parse_types()) if cursor.accept_token("->") else ()
    cases = []
    while cursor.accept_keyword("case"):
        cases.append(cursor.parse_integer())
        cursor.expect_region()
    cursor.expect_keyword("default")
    cursor.expect_region()
    parsed.literals["cases"] = tuple(cases)


_COUNTED_LOOP_TRAITS = (Trait.LOOP, Trait.COUNTED_LOOP)

DEFINITIONS = {
    "scf.for": OpDefinition(
        _parse_for,
        operands="lower_bound upper_bound step init*",
        results="results*",
        traits=_COUNTED_LOOP_TRAITS,
    ),
    "scf.forall": OpDefinition(
        _parse_forall,
        operands="lower_bound* upper_bound* step* init*",
        results="results*",
        has_segments=True,
        traits=_COUNTED_LOOP_TRAITS,
        step_attribute="staticStep",
        mixed_lists=(
            ("staticLowerBound", "lower_bound"),
            ("staticUpperBound", "upper_bound"),
            ("staticStep", "step"),
        ),
    ),
    "scf.parallel": OpDefinition(
        _parse_parallel,
        operands="lower_bound* upper_bound* step* init*",
        results="results*",
        has_segments=True,
        traits=(*_COUNTED_LOOP_TRAITS, Trait.REDUCTION_LOOP),
    ),
    "scf.if": OpDefinition(
        _parse_if, operands="condition", results="results*", traits=(Trait.CONDITIONAL, Trait.IF)
    ),
    "scf.execute_region": OpDefinition(_parse_execute_region, results="results*"),
    "scf.while": OpDefinition(
        _parse_while, operands="init*", results="results*", traits=(Trait.LOOP, Trait.WHILE_LOOP)
    ),
    "scf.condition": TERMINATOR._replace(
        parse_custom=_parse_condition, operands="condition values*", parents=("scf.while",)
    ),
    "scf.index_switch": OpDefinition(
        _parse_index_switch,
        operands="selector",
        results="results*",
        traits=(Trait.CONDITIONAL,),
        required_attributes=("cases",),
    ),
    "scf.yield": TERMINATOR._replace(
        parents=("scf.for", "scf.if", "scf.execute_region", "scf.index_switch", "scf.while")
    ),
}
