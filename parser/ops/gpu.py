"""Launches and id registers: `gpu`, `nvvm` and `rocdl`."""

from ..traits import Trait
from .cursor import Cursor
from .definition import OpDefinition, define_ops
from .func import FUNCTION, RETURN, parse_arguments
from .parsed_op import ParsedOp
from .syntax import (
    INDEX,
    TERMINATOR,
    UNARY,
    parse_assignments,
    parse_indices,
    parse_integer_attribute,
    parse_nullary,
    parse_nullary_index,
)

_TOKEN = "!gpu.async.token"


def _parse_upper_bound(cursor: Cursor, parsed: ParsedOp) -> None:
    if cursor.accept_keyword("upper_bound"):
        parse_integer_attribute(cursor, parsed, "upper_bound")
    parse_nullary_index(cursor, parsed)


def _parse_dimension(cursor: Cursor, parsed: ParsedOp) -> None:
    parsed.literals["dimension"] = cursor.parse_word("'x', 'y' or 'z'")
    _parse_upper_bound(cursor, parsed)


def _parse_launch_level(cursor: Cursor, keyword: str) -> tuple[list[int], list[int], list[int]]:
    """Parse `blocks(%x, %y, %z) in (%nx = %a, …)` into ids, size arguments and size operands."""
    cursor.expect_keyword(keyword)
    ids = cursor.parse_enclosed("(", cursor.parse_value, ")")
    cursor.expect_keyword("in")
    sizes, operands = parse_assignments(cursor)
    if not len(ids) == len(sizes) == 3:
        raise cursor.create_error("three dimensions")
    return ids, sizes, operands


def _parse_launch(cursor: Cursor, parsed: ParsedOp) -> None:
    if cursor.accept_keyword("async"):
        parsed.result_types = (_TOKEN,)
    dependencies = parse_indices(cursor) if cursor.is_at("[") else []
    clusters = _parse_launch_level(cursor, "clusters") if cursor.is_at("clusters") else ([], [], [])
    blocks = _parse_launch_level(cursor, "blocks")
    threads = _parse_launch_level(cursor, "threads")
    memory = [cursor.parse_value()] if cursor.accept_keyword("dynamic_shared_memory_size") else []
    parsed.arguments = (
        *blocks[0],
        *threads[0],
        *blocks[1],
        *threads[1],
        *clusters[0],
        *clusters[1],
    )
    parsed.argument_types = (INDEX,) * len(parsed.arguments)
    while not cursor.is_at_region():
        if cursor.parse_word("a region") in ("workgroup", "private"):
            parse_arguments(cursor, parsed)
        elif cursor.is_at("("):
            cursor.skip_group()
    cursor.expect_region()
    sizes = [[size] for size in blocks[2] + threads[2] + clusters[2]]
    parsed.set_segments(dependencies, *sizes, *[[]] * (9 - len(sizes)), memory)
    parsed.operand_types = (
        (_TOKEN,) * len(dependencies) + (INDEX,) * len(sizes) + ("i32",) * len(memory)
    )


def _parse_register(cursor: Cursor, parsed: ParsedOp) -> None:
    """Parse `range <i32, 0, 64> : i32`, whose upper bound is exclusive."""
    if cursor.accept_keyword("range"):
        cursor.expect_token("<")
        cursor.parse_type()
        cursor.expect_token(",")
        parsed.literals["range"] = tuple(cursor.parse_separated(cursor.parse_integer))
        cursor.expect_token(">")
    parse_nullary(cursor, parsed)


def _parse_subgroup_broadcast(cursor: Cursor, parsed: ParsedOp) -> None:
    source = cursor.parse_value()
    cursor.expect_token(",")
    cursor.parse_word("'first_active_lane' or 'specific_lane'")
    lanes = cursor.parse_values()
    parse_nullary(cursor, parsed)
    parsed.operands = (source, *lanes)
    parsed.operand_types = parsed.result_types + ("i32",) * len(lanes)


def _append_axes(names: str) -> str:
    return " ".join(f"{name}.{axis}" for name in names.split() for axis in "xyz")


_NVVM_REGISTERS = _append_axes("tid ntid ctaid nctaid") + " laneid warpsize warpid nwarpid"
_ROCDL_REGISTERS = (
    _append_axes("workitem.id workgroup.id workgroup.dim grid.dim") + " wavefrontsize"
)

_REGISTER = OpDefinition(_parse_register, traits=(Trait.PURE,))

DEFINITIONS = {
    **define_ops(
        "gpu",
        "thread_id block_id block_dim grid_dim global_id"
        " cluster_id cluster_dim cluster_block_id cluster_dim_blocks",
        OpDefinition(_parse_dimension, traits=(Trait.PURE,), required_attributes=("dimension",)),
    ),
    **define_ops(
        "gpu",
        "lane_id subgroup_id subgroup_size num_subgroups",
        OpDefinition(_parse_upper_bound, traits=(Trait.PURE,)),
    ),
    "gpu.launch": OpDefinition(
        _parse_launch,
        operands="dependencies* grid_x grid_y grid_z block_x block_y block_z"
        " cluster_x? cluster_y? cluster_z? shared_memory_size?",
        results="token?",
        has_segments=True,
    ),
    "gpu.subgroup_broadcast": OpDefinition(_parse_subgroup_broadcast, operands="source lane?"),
    "rocdl.readfirstlane": UNARY._replace(traits=()),
    "gpu.func": FUNCTION,
    "gpu.return": RETURN._replace(parents=("gpu.func",)),
    **define_ops("gpu", "yield terminator", TERMINATOR),
    **define_ops("nvvm.read.ptx.sreg", _NVVM_REGISTERS, _REGISTER),
    **define_ops("rocdl", _ROCDL_REGISTERS, _REGISTER),
}
