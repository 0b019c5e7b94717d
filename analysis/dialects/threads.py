"""Classifies the values that may differ between consecutive GPU threads along x."""

import re
from enum import Enum, auto

from ...parser import Kind, Op, Role, Value
from ...parser.ops import (
    Trait,
    get_canonical_name,
    get_declared_type,
    get_region_arguments,
    parse_op,
    parse_type,
)


class ThreadRole(Enum):
    THREAD_ID = auto()
    """Its value, or for an induction variable its iteration, is one more in the next thread."""
    SHIFTED_THREAD_ID = auto()
    """The thread id plus a uniform value."""
    UNIFORM = auto()
    FOLLOWS_OPERANDS = auto()
    """It is uniform if all the operands of its op are."""
    VARYING = auto()


_IDS_BY_AXIS = {
    "gpu.thread_id": ThreadRole.THREAD_ID,
    "gpu.global_id": ThreadRole.SHIFTED_THREAD_ID,
}
_THREAD_IDS = (
    *("gpu.lane_id", "rocdl.workitem.id.x"),
    *("nvvm.read.ptx.sreg.tid.x", "nvvm.read.ptx.sreg.laneid"),
)
_UNIFORM_PREFIXES = (
    *("gpu.block_", "gpu.grid_", "gpu.cluster_", "gpu.subgroup_size", "gpu.num_subgroups"),
    *("hal.interface.workgroup.", "hal.interface.constant.load", "rocdl.work", "rocdl.grid."),
    *(f"nvvm.read.ptx.sreg.{name}" for name in ("tid.", "ntid.", "ctaid.", "nctaid.")),
    *("llvm.mlir.", "memref.get_global", "vector.step", "vector.vscale"),
)
_DETERMINISTIC_OPS = ("util.assume.int", "memref.assume_alignment", "hal.interface.binding.subspan")
# The device library functions that `gpu.block_id` and the sizes are lowered to on AMD GPUs.
_UNIFORM_CALL = re.compile(r"llvm\.call\s++@__ockl_get_(?:num_groups|group_id|local_size)\(")
_KERNELS = ("gpu.func", "gpu.launch")
_KERNEL_ATTRIBUTES = ("gpu.kernel", "nvvm.kernel", "rocdl.kernel")
_LANE_OPS = ("gpu.", "nvvm.", "rocdl.mbcnt", "rocdl.ds", "amdgpu.dpp", "amdgpu.permlane")
_SHARED_MEMORY_SPACES = ("3", "#gpu.address_space<workgroup>")
# The fourth argument of `gpu.launch` follows the three block ids.
_LAUNCH_THREAD_ID = 3
_MAPPING = re.compile(r"#([\w.]++)<(\w++)")
_BLOCK_MAPPINGS = ("gpu.block", "iree_codegen.workgroup_mapping")


def get_thread_role(value: Value) -> tuple[ThreadRole, Op]:
    """Return the role of `value`, and the op that defines it or whose argument it is."""
    op, occurrence, _ = value
    if op.template.values[occurrence].role is Role.RESULT:
        return _get_result_role(op), op
    owner = op.parent.op if op.kind is Kind.LABEL else op
    arguments = get_region_arguments(owner.regions[0]) if owner and owner.regions else []
    if owner is None or value not in arguments or not parse_op(owner).is_parsed:
        return ThreadRole.VARYING, op
    return _get_argument_role(owner, arguments.index(value), len(arguments)), owner


def _get_result_role(op: Op) -> ThreadRole:
    parsed = parse_op(op)
    if parsed.name in _IDS_BY_AXIS:
        roles = {"x": _IDS_BY_AXIS[parsed.name], "y": ThreadRole.UNIFORM, "z": ThreadRole.UNIFORM}
        return roles.get(parsed.get_word("dimension") or "", ThreadRole.VARYING)
    if parsed.name in _THREAD_IDS:
        return ThreadRole.THREAD_ID
    if op.regions or op.has_parse_error:
        return ThreadRole.VARYING
    if parsed.name.startswith(_UNIFORM_PREFIXES) or Trait.CONSTANT_LIKE in parsed.traits:
        return ThreadRole.UNIFORM
    if _UNIFORM_CALL.search(parsed.text):
        return ThreadRole.FOLLOWS_OPERANDS if parsed.is_parsed else ThreadRole.VARYING
    if parsed.name == "memref.alloc":
        allocated = parse_type(op, get_declared_type((op, 0, 0)) or "")
        is_shared = allocated is not None and allocated.memory_space in _SHARED_MEMORY_SPACES
        return ThreadRole.UNIFORM if is_shared else ThreadRole.VARYING
    is_pure = (
        Trait.PURE in parsed.traits and parsed.operands and not parsed.name.startswith(_LANE_OPS)
    )
    is_deterministic = is_pure or parsed.name in _DETERMINISTIC_OPS or ".ordinal" in parsed.name
    return (
        ThreadRole.FOLLOWS_OPERANDS if parsed.is_parsed and is_deterministic else ThreadRole.VARYING
    )


def _get_argument_role(owner: Op, position: int, argument_count: int) -> ThreadRole:
    parsed = parse_op(owner)
    if parsed.name == "gpu.launch":
        if position == _LAUNCH_THREAD_ID:
            return ThreadRole.THREAD_ID
        return ThreadRole.UNIFORM if position < 12 else ThreadRole.VARYING
    if Trait.FUNCTION in parsed.traits:
        # A device function may be called with different arguments in each thread.
        is_device_function = parsed.get_word("sym_visibility") == "private" or (
            parsed.get_word("linkage") in ("private", "internal")
        )
        return ThreadRole.VARYING if is_device_function else ThreadRole.UNIFORM
    variable_count = argument_count - len(parsed.result_types) * (
        Trait.REDUCTION_LOOP not in parsed.traits
    )
    if Trait.COUNTED_LOOP not in parsed.traits or position >= variable_count:
        return ThreadRole.VARYING
    span = parsed.get_span("mapping")
    if span is None:
        return ThreadRole.FOLLOWS_OPERANDS
    mappings = _MAPPING.findall(parsed.text, *span)
    if len(mappings) != variable_count:
        return ThreadRole.VARYING
    level, axis = mappings[position]
    if level == "gpu.thread" and (axis == "x" or (axis == "linear_dim_0" and variable_count == 1)):
        return ThreadRole.THREAD_ID
    is_uniform = level in _BLOCK_MAPPINGS or (level == "gpu.thread" and axis in ("y", "z"))
    return ThreadRole.FOLLOWS_OPERANDS if is_uniform else ThreadRole.VARYING


def is_in_kernel(op: Op) -> bool:
    """Return whether an op that encloses `op` launches or defines GPU code."""
    while (parent := op.parent.op) is not None:
        is_marked = any(map(parse_op(parent).has_attribute, _KERNEL_ATTRIBUTES))
        if is_marked or get_canonical_name(parent) in _KERNELS:
            return True
        op = parent
    return False
