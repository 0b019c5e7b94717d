"""Selects the result type inference rules of an op without a custom parser."""

from functools import cache, lru_cache

from .registry import MODELLED_NAMES
from .result_types import (
    TypeRule,
    create_constant_rule,
    create_keyword_rule,
    infer_after_arrow,
    infer_after_colon,
    infer_after_first_colon,
    infer_after_to,
    infer_comparison,
    infer_concatenation,
    infer_default,
    infer_element,
    infer_first_after_arrow,
    infer_first_type,
    infer_last_type,
    infer_nothing,
    infer_pointee,
    infer_ports,
    infer_uniform_types,
    infer_with_timepoint,
    prepend_token_type,
)

_AIR_TOKEN = "!air.async.token"


@cache
def _build_rule_table() -> dict[str, list[TypeRule]]:
    """Return the rules by op name or prefix (`arith.*`). `a.b,c` abbreviates `a.b` and `a.c`."""
    listed: list[tuple[TypeRule, str]] = [
        (
            infer_after_to,
            "arith.* tensor.* memref.* vector.* bufferization.* llvm.* spirv.* builtin.*",
        ),
        (infer_after_to, "sparse_tensor.* iree_codegen.inner_tiled"),
        (infer_after_arrow, "stream.* flow.* hal.* util.* linalg.* iree_linalg_ext.* torch.* vm.*"),
        (infer_after_colon, "arith.* math.* hal.* stablehlo.* mhlo.* calyx.* nvvm.read.* ub.*"),
        (
            infer_after_colon,
            "tensor.generate,bitcast bufferization.alloc_tensor memref.assume_alignment",
        ),
        (
            infer_after_colon,
            "vector.fma,create_mask,constant_mask complex.add,sub,mul,div,neg,create",
        ),
        (
            infer_after_colon,
            "llvm.fadd,fsub,fmul,fdiv,frem,fneg,insertvalue,insertelement llvm.mlir.*",
        ),
        (
            infer_after_colon,
            "util.null,unfoldable_constant util.global.load,address util.range.min,max",
        ),
        (
            infer_after_colon,
            "util.list.create util.buffer.alloc flow.tensor.empty,splat,clone,constant",
        ),
        (infer_after_colon, "stream.tensor.sizeof stream.resource.alloc stream.channel.create"),
        (infer_after_colon, "stream.timepoint.await flow.dispatch.tie_shape amdgpu.dpp"),
        (infer_first_after_arrow, "llvm.getelementptr"),
        (infer_after_colon, "iree_vector_ext.to_layout iree_codegen.swizzle_hint,index_hint"),
        (infer_after_colon, "iree_codegen.null_pointer iree_gpu.value_barrier"),
        (
            infer_after_colon,
            "vm.add.* vm.sub.* vm.mul.* vm.div.* vm.rem.* vm.and.* vm.or.* vm.xor.*",
        ),
        (infer_after_colon, "vm.shl.* vm.shr.* vm.min.* vm.max.* vm.not.* vm.abs.* vm.select.*"),
        (infer_after_colon, "vm.global.load.* vm.const.*"),
        (infer_after_colon, "comb.add,sub,mul,divs,divu,mods,modu,shl,shrs,shru,and,or,xor,mux"),
        (infer_after_colon, "hw.wire,aggregate_constant synth.aig.and_inv synth.mig.maj_inv"),
        (
            infer_after_colon,
            "seq.compreg,firreg seq.compreg.ce sv.wire,reg,logic verif.symbolic_value",
        ),
        (infer_after_colon, "firrtl.wire,node,mem,invalidvalue smt.declare_fun"),
        (infer_after_colon, "aie.buffer,external_buffer airrt.alloc,wait_all,segment_load"),
        (infer_after_colon, "airrt.dma_memcpy_nd"),
        (
            infer_after_colon,
            "spirv.IAdd,ISub,IMul,FAdd,FSub,FMul,FDiv,SDiv,UDiv,UMod,Load,Variable",
        ),
        (infer_after_first_colon, "stream.async.constant util.buffer.constant"),
        (infer_first_type, "math.fpowi tt.addptr"),
        (infer_last_type, "firrtl.reg,regreset stablehlo.select amdgpu.mfma,wmma"),
        (infer_element, "llvm.extractelement"),
        (infer_with_timepoint, "stream.resource.alloca"),
        (infer_uniform_types, "math.sincos datapath.compress"),
        (infer_comparison, "arith.cmpf llvm.fcmp math.isnan,isinf,isfinite,isnormal"),
        (infer_concatenation, "comb.concat"),
        (infer_pointee, "tt.load"),
        (infer_ports, "firrtl.instance"),
        (create_keyword_rule("outs"), "linalg.reduce,transpose,broadcast,map"),
        (create_constant_rule("i1"), "comb.icmp,parity aie.dma_start"),
        (create_constant_rule("index"), "aie.tile,lock,core,mem,memtile_dma,shim_dma,switchbox"),
        (create_constant_rule("index"), "iree_tensor_ext.dispatch.workgroup_count_from_slice"),
        (create_constant_rule("index"), "iree_tensor_ext.dispatch.workgroup_count_from_dag_root"),
        (create_constant_rule("index"), "stream.resource.size"),
        (create_constant_rule("i32"), "vm.cmp.* vm.const.i32 vm.const.i32.zero"),
        (create_constant_rule("i64"), "vm.const.i64 vm.const.i64.zero"),
        (create_constant_rule("f32"), "vm.const.f32 vm.const.f32.zero"),
        (create_constant_rule("!torch.int"), "torch.constant.int"),
        (create_constant_rule("!torch.bool"), "torch.constant.bool"),
        (create_constant_rule("!torch.float"), "torch.constant.float"),
        (create_constant_rule("!torch.none"), "torch.constant.none"),
        (create_constant_rule("!torch.str"), "torch.constant.str"),
        (infer_after_colon, "torch.vtensor.literal torch.tensor.literal"),
        (create_constant_rule("!pdl.type"), "pdl.type pdl_interp.create_type"),
        (
            create_constant_rule("!pdl.value"),
            "pdl.operand,result pdl_interp.get_operand,get_result",
        ),
        (
            create_constant_rule("!pdl.attribute"),
            "pdl.attribute pdl_interp.create_attribute,get_attribute",
        ),
        (
            create_constant_rule("!pdl.operation"),
            "pdl.operation pdl_interp.create_operation,get_defining_op",
        ),
        (
            create_constant_rule(_AIR_TOKEN),
            "air.wait_all,herd,launch,segment,dma_memcpy_nd air.channel.put,get",
        ),
        (prepend_token_type(_AIR_TOKEN, infer_after_arrow), "air.execute"),
        (prepend_token_type("!async.token", infer_after_arrow), "async.execute"),
        # Their operands are types and attributes, and containers write their element's type.
        (
            infer_nothing,
            "pdl.types pdl_interp.create_types irdl.* rtg.set_create,bag_create,array_create",
        ),
        (infer_nothing, "om.list_create msft.systolic.array"),
    ]
    rules: dict[str, list[TypeRule]] = {}
    for rule, groups in listed:
        for group in groups.split():
            prefix, _, names = group.rpartition(".")
            for name in names.split(","):
                rules.setdefault(f"{prefix}.{name}", []).append(rule)
    return rules


@lru_cache(4096)
def get_type_rules(name: str) -> list[TypeRule]:
    """Return the rules for the op `name` or its longest listed prefix, then the default rule."""
    if name in MODELLED_NAMES:
        # Its custom parser failed, and the rule of its prefix may not apply to it.
        return [infer_default]
    rules = _build_rule_table()
    found = rules.get(name)
    parts = name.split(".", 4)
    while found is None and len(parts) > 1:
        parts.pop()
        found = rules.get(".".join([*parts, "*"]))
    found = found or []
    return found if infer_nothing in found else [*found, infer_default]
