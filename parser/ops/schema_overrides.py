"""What the `.td` files of one MLIR version do not say about the core dialects.

That is the syntax and the rules that are written in C++, and what differs in other versions.
"""

from .schema import OpSchema, TypeConstraint

FORMER_OP_NAMES = frozenset(
    f"{dialect}.{mnemonic}"
    for dialect, mnemonics in {
        "arith": "maxf minf",
        "math": "abs",
        "linalg": "conv indexed_generic init_tensor elemwise_unary elemwise_binary range slice dim",
        "memref": "clone buffer_cast tensor_load tensor_store",
        "tensor": "pack unpack",
        "vector": "splat extractelement insertelement reshape tuple",
        "gpu": "module_end",
    }.items()
    for mnemonic in mnemonics.split()
) | {
    # The `std` dialect's ops had no prefix.
    *("memref_cast", "memref_reshape", "memref_reinterpret_cast", "affine_apply"),
    *("tensor_cast", "tensor_from_elements"),
}
"""Removed ops, which are valid in older files."""

# Their operands, results, types or punctuation differ between versions, as do many of `gpu`.
_VERSION_DEPENDENT_OPS = (
    *("memref.assume_alignment", "memref.dim", "memref.expand_shape", "tensor.expand_shape"),
    *("vector.extract", "vector.insert", "vector.interleave", "vector.multi_reduction"),
    *("vector.contract", "vector.print", "vector.scatter", "affine.delinearize_index"),
    *("scf.reduce", "linalg.fill", "linalg.copy", "linalg.pack", "linalg.unpack"),
)
_FORMER_PARENTS = {"scf.yield": ("scf.parallel",), "gpu.return": ("gpu.launch",)}

# `other` is no directive, so it matches the rest of the op.
_INS_OUTS = (
    "attr-dict (`ins` `(` $inputs `:` type($inputs) `)`)? `outs` `(` ${0} `:` type(${0}) `)`"
)
_STRUCTURED_SYNTAX = (
    f"{_INS_OUTS.format('outputs')} attr-dict (`attrs` `=` attr-dict)? ($region)?"
    " (`->` type(results))? other"
)
_TRANSFER_MASK = "(`,` $mask)? attr-dict `:`"
_SYNTAX = {
    "linalg.yield": "attr-dict ($values `:` type($values))?",
    "linalg.reduce": f"{_INS_OUTS.format('inits')} other",
    "linalg.map": f"{_INS_OUTS.format('init')} other",
    **dict.fromkeys(
        ("linalg.transpose", "linalg.broadcast"),
        "`ins` `(` $input `:` type($input) `)` `outs` `(` $init `:` type($init) `)` other",
    ),
    "vector.transfer_read": (
        f"$base `[` $indices `]` `,` $padding {_TRANSFER_MASK} type($base) `,` type($vector)"
    ),
    "vector.transfer_write": (
        f"$valueToStore `,` $base `[` $indices `]` {_TRANSFER_MASK}"
        " type($valueToStore) `,` type($base)"
    ),
    "vector.contract": (
        "$indexing_maps $lhs `,` $rhs `,` $acc attr-dict `:`"
        " type($lhs) `,` type($rhs) `into` type($acc)"
    ),
    "vector.shuffle": "$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2)",
    "vector.outerproduct": "$lhs `,` $rhs (`,` $acc)? attr-dict `:` type($lhs) `,` type($rhs)",
    "scf.reduce": "(`(` $operands (`:` type($operands))? `)`)? other",
    "vector.print": "($source `:` type($source))? other",
}

# Each line is a relation, its group names, and the ops that have it.
_CONSTRAINTS = """
subscripts memref indices: memref.load memref.store memref.atomic_rmw memref.generic_atomic_rmw
subscripts tensor indices: tensor.extract
subscripts dest indices: tensor.insert
subscripts base indices: vector.load vector.store vector.maskedload vector.maskedstore
subscripts base indices: vector.transfer_read vector.transfer_write
subscripts base indices: vector.expandload vector.compressstore
subscripts base offsets: vector.gather vector.scatter
subscripts srcMemref indices: gpu.subgroup_mma_load_matrix
subscripts dstMemref indices: gpu.subgroup_mma_store_matrix
subscripts tagMemRef tagIndices: memref.dma_wait
dynamic_sizes memref dynamicSizes: memref.alloc memref.alloca gpu.alloc
dynamic_sizes result dynamicSizes: tensor.empty
dynamic_sizes aggregate dynamicSizes: tensor.splat
dynamic_sizes result dynamicExtents: tensor.generate
dynamic_sizes result0 sizes: memref.view
elements result elements: tensor.from_elements
list_per_dimension source offsets sizes strides: memref.subview tensor.extract_slice
list_per_dimension dest offsets sizes strides: tensor.insert_slice tensor.parallel_insert_slice
list_per_dimension result sizes strides: memref.reinterpret_cast
list_per_dimension source low high: tensor.pad
slice_shape result sizes: memref.subview tensor.extract_slice
slice_shape source sizes: tensor.insert_slice tensor.parallel_insert_slice
same_element_type source result: memref.subview tensor.extract_slice tensor.pad
same_element_type source result: memref.reinterpret_cast vector.shape_cast
same_element_type source dest: memref.cast tensor.cast tensor.insert_slice
same_element_type src result: memref.collapse_shape memref.expand_shape
same_element_type src result: tensor.collapse_shape tensor.expand_shape
same_element_type source vector: vector.broadcast
same_element_type vector dest: vector.reduction
same_element_type input init: linalg.transpose linalg.broadcast
same_shape source dest: memref.cast tensor.cast
same_element_count source result: vector.shape_cast
same_element_count src result: memref.collapse_shape memref.expand_shape
same_element_count src result: tensor.collapse_shape tensor.expand_shape
same_type result pass_thru: vector.maskedload vector.expandload vector.gather
same_type dest acc: vector.reduction
same_type acc result0: vector.contract
same_type base result: vector.transfer_write
same_type init result: linalg.transpose linalg.broadcast linalg.map
element_of aggregate input: tensor.splat
position_shape source dynamic_position result: vector.extract
position_shape dest dynamic_position valueToStore: vector.insert
same_element_type source result: vector.extract
same_element_type dest valueToStore: vector.insert
yields_elements result: tensor.pad tensor.generate
yields_elements outputs: linalg.generic
yields_elements inits: linalg.reduce
yields_elements init: linalg.map
receives_elements inputs outputs: linalg.generic
receives_elements inputs inits: linalg.reduce
"""


def apply_overrides(name: str, schema: OpSchema) -> OpSchema:
    """Return the generated `schema` of the op `name` with the hand-written facts added."""
    constraints = [*schema.constraints, *_find_constraints(name)]
    assembly_format = _SYNTAX.get(name)
    if "LinalgOp" in schema.traits and schema.operands[-1].name == "outputs":
        assembly_format = _STRUCTURED_SYNTAX
        constraints.append(TypeConstraint("tensor_results", ("outputs", schema.results[0].name)))
    if assembly_format:
        from .assembly_format import compile_format

        schema = schema._replace(syntax=compile_format(assembly_format))
    is_version_dependent = name in _VERSION_DEPENDENT_OPS or name.startswith("gpu.")
    return schema._replace(
        constraints=tuple(constraints),
        traits=schema.traits + ("VersionDependent",) * is_version_dependent,
        parents=schema.parents + _FORMER_PARENTS.get(name, ()),
    )


def _find_constraints(name: str) -> list[TypeConstraint]:
    rows = (line.partition(":") for line in _CONSTRAINTS.splitlines() if name in line)
    heads = (head.split() for head, _, ops in rows if name in ops.split())
    return [TypeConstraint(relation, tuple(names)) for relation, *names in heads]
