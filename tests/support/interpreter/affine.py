"""Affine expressions, parsed by Python's parser, which has the same operator precedence."""

import ast
import operator
import re
from functools import lru_cache

from .reader import split_at_commas
from .scalars import DIVISION_OPS, require_defined

PYTHON_OPERATORS = {"floordiv": "//", "ceildiv": "/", "mod": "%", "symbol": ""}
DIVISIONS = {
    ast.FloorDiv: operator.floordiv,
    ast.Div: DIVISION_OPS["ceildiv"],
    ast.Mod: operator.mod,
}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, **DIVISIONS}
MAP = re.compile(r"affine_(?:map|set)<(.*?)(?:->|:)\s*\((.*)\)\s*>")


def evaluate_map(text, operands, on_intermediate):
    """Return the results of the map in `text`, or whether each constraint of its set holds."""
    inputs, results = MAP.search(text).groups()
    variables = dict(zip(re.findall(r"\w+", inputs), operands, strict=True))
    return [
        evaluate_expression(result, variables, on_intermediate)
        for result in split_at_commas(results)
    ]


def evaluate_expression(text, variables, on_intermediate):
    """Return the value of `text`. `on_intermediate` gets each subresult, and may wrap it."""

    def evaluate_node(node):
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return variables[node.id]
            case ast.UnaryOp():
                return on_intermediate(-evaluate_node(node.operand))
            case ast.Compare():
                lhs, rhs = evaluate_node(node.left), evaluate_node(node.comparators[0])
                relation = type(node.ops[0])
                difference = on_intermediate(rhs - lhs if relation is ast.LtE else lhs - rhs)
                return difference == 0 if relation is ast.Eq else difference >= 0
            case ast.Call():
                return {"min": min, "max": max}[node.func.id](map(evaluate_node, node.args))
        lhs, rhs = (
            on_intermediate(evaluate_node(node.left)),
            on_intermediate(evaluate_node(node.right)),
        )
        require_defined(rhs > 0 or type(node.op) not in DIVISIONS)
        if isinstance(node.op, ast.Div) and lhs <= 0:  # MLIR lowers this through `-lhs`
            return on_intermediate(-DIVISION_OPS["div"](on_intermediate(-lhs), rhs))
        return on_intermediate(OPERATORS[type(node.op)](lhs, rhs))

    return evaluate_node(_parse_expression(text))


@lru_cache(maxsize=4096)
def _parse_expression(text):
    python = re.sub(
        r"\w+", lambda word: PYTHON_OPERATORS.get(word[0], word[0]), text.replace("%", "v")
    )
    return ast.parse(python.strip(), mode="eval").body
