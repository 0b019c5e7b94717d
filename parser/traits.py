"""Op traits, and those that follow from an op's name without a definition."""

from enum import StrEnum, auto
from functools import lru_cache

from . import op_names


class Trait(StrEnum):
    """A property of an op that code tests in place of the op's name."""

    # Declared by an `OpDefinition`.
    PURE = auto()
    CONSTANT = auto()
    SAME_TYPE_OPERANDS = auto()
    SAME_OPERANDS_AND_RESULT_TYPE = auto()
    EXTENSION = auto()
    TRUNCATION = auto()
    INDEX_CAST = auto()

    TERMINATOR = auto()
    RETURN = auto()
    UNREACHABLE = auto()
    BRANCH = auto()
    CONDITIONAL_BRANCH = auto()
    """A two-way branch on the operand `condition`."""
    CONDITIONAL = auto()
    """Executes at most one of its regions."""
    IF = auto()
    """Has a `then` region and an optional `else` region."""
    LOOP = auto()
    COUNTED_LOOP = auto()
    """A loop with induction variables, bounds and steps."""
    REDUCTION_LOOP = auto()
    """Its results are reductions, which have no block arguments."""
    WHILE_LOOP = auto()
    CALL = auto()
    FUNCTION = auto()
    MODULE = auto()
    ASSERTION = auto()
    """The operand `condition` is true after the op."""
    ASSUMPTION = auto()
    """An assertion that is not checked at run time."""
    RANGE_ASSUMPTION = auto()
    """Has `ParsedOp.assumptions`."""

    ELEMENT_ACCESS = auto()
    """Accesses the operand `base` at `indices`."""
    SLICE_ACCESS = auto()
    """Accesses the operand `base` at `offsets`, `sizes` and `strides`."""
    TRANSFER_ACCESS = auto()
    """Accesses the operand `base` at `indices`, with `in_bounds` and a permutation map."""
    POINTER_ACCESS = auto()
    """Accesses the address in the operand `base`, or each address if that is a vector."""
    BUFFER_ACCESS = auto()
    """Accesses consecutive elements of the operand `base` at `indices`, with no bounds to check."""
    BYTE_VIEW = auto()
    """Its result starts `byte_shift` bytes into the operand `source`."""
    ALIGNMENT_ASSUMPTION = auto()
    """The first element of the operand `source` has the stated `alignment`."""
    VECTOR_ACCESS = auto()
    """The loaded or stored value is a vector of consecutive elements."""
    WRITE = auto()
    """An access that stores the operand `value`."""
    MASKED_ACCESS = auto()
    """Accesses the operand `base` from `indices`, in the lanes that the operand `mask` sets."""
    GATHER_ACCESS = auto()
    """A gather or scatter: each lane adds its element of the operand `index_vector`."""
    TRITON_ACCESS = auto()
    """Accesses global memory at each element of `pointer`, plus `offsets` if it has those."""
    MASKS_REGION = auto()

    AFFINE_COMPUTATION = auto()
    """Only evaluates its map: `affine.apply`, `affine.min` and `affine.max`."""
    AFFINE_APPLY = auto()
    AFFINE_MIN_MAX = auto()
    AFFINE_LOOP = auto()
    GROUPED_BOUNDS = auto()
    """One map holds the lower bounds of all induction variables, and one the upper bounds."""
    MIXED_RADIX = auto()
    """Splits `linear_index` into digits, or joins the digits `indices`, by a `basis`."""
    DIVISIBILITY_PROBE = auto()

    # Shared by a whole dialect, or declared.
    AFFINE = auto()
    STRUCTURED = auto()
    """Its regions execute in order and are not isolated from above."""
    NO_DEFAULT_DIALECT = auto()
    """A single word in its regions cannot be an op of a default dialect."""
    RELIABLE_TYPES = auto()
    """The types inferred for its custom form are exact even without a custom parser."""
    SUPPORTS_OVERFLOW_FLAGS = auto()
    """Its dialect has `overflow<nsw, nuw>`."""
    ALWAYS_RETURNS = auto()
    """Control continues after the op, unless it is a call, branch, assertion or while loop."""
    ACCEPTS_ANY_OPERAND = auto()
    """An operand may be replaced by any value of its type, except as INSPECTS_CONSTANTS says."""
    INSPECTS_CONSTANTS = auto()
    """Its verifier compares constant operands with types or limits."""
    TIED_OPERANDS = auto()
    """In its custom form, `-> %a` ties a result to the first operand named `%a`."""

    # Inferred from naming conventions, for ops of any dialect.
    CONSTANT_LIKE = auto()
    FUNCTION_LIKE = auto()
    TERMINATOR_LIKE = auto()
    YIELD_LIKE = auto()
    LOAD_LIKE = auto()
    EXPORT_LIKE = auto()
    ENTRY_POINT_LIKE = auto()
    """A function, kernel, export or transform sequence."""
    GLOBAL_LIKE = auto()
    SYMBOL_DEFINITION_LIKE = auto()


_STRUCTURED_DIALECTS = " ".join(op_names.STRUCTURED_DIALECTS).replace(".", "")
_TIED_OPERAND_DIALECTS = "flow hal stream util"

_DIALECTS = {
    Trait.AFFINE: "affine",
    Trait.STRUCTURED: _STRUCTURED_DIALECTS,
    Trait.NO_DEFAULT_DIALECT: "affine loop scf",
    Trait.RELIABLE_TYPES: "arith math tosa",
    Trait.SUPPORTS_OVERFLOW_FLAGS: "arith llvm",
    Trait.ALWAYS_RETURNS: (
        f"{_STRUCTURED_DIALECTS} arith bufferization builtin complex gpu index math"
    ),
    Trait.ACCEPTS_ANY_OPERAND: (
        f"{_TIED_OPERAND_DIALECTS} affine arith bufferization builtin cf func gpu index linalg"
        " llvm math memref scf std tensor vector"
        " iree_codegen iree_gpu iree_linalg_ext iree_tensor_ext iree_vector_ext vm"
        " amdg triton_gpu tt ttg ttng tts"
    ),
    Trait.INSPECTS_CONSTANTS: "acc amdgpu nvgpu nvvm omp shape sparse_tensor spirv tosa xegpu",
    Trait.TIED_OPERANDS: _TIED_OPERAND_DIALECTS,
}
_SUFFIXES = {
    Trait.CONSTANT_LIKE: "constant",
    Trait.FUNCTION_LIKE: op_names.FUNCTION_MNEMONIC,
    Trait.TERMINATOR_LIKE: " ".join((*op_names.TERMINATOR_MNEMONICS, "condition", "unreachable")),
    Trait.YIELD_LIKE: op_names.YIELD_MNEMONIC,
    Trait.LOAD_LIKE: "load _read",
    Trait.EXPORT_LIKE: "executable.export",
}
_MNEMONIC_SUBSTRINGS = {Trait.ENTRY_POINT_LIKE: "func sequence export kernel"}
_SUBSTRINGS = {Trait.GLOBAL_LIKE: "global", Trait.SYMBOL_DEFINITION_LIKE: "func global export"}
_FULL_NAMES = {Trait.NO_DEFAULT_DIALECT: op_names.FUNCTION_OP}


def get_dialect(name: str) -> str:
    """Return the dialect prefix of the op `name`, or "" if it has none."""
    dialect, dot, _ = name.partition(".")
    return dialect if dot else ""


@lru_cache(4096)
def infer_traits(name: str) -> frozenset[Trait]:
    """Return the traits that follow from the dialect and mnemonic of the op `name`."""
    dialect, mnemonic = get_dialect(name), name.rpartition(".")[2]
    rules = (
        (_DIALECTS, dialect.__eq__),
        (_SUFFIXES, name.endswith),
        (_MNEMONIC_SUBSTRINGS, mnemonic.__contains__),
        (_SUBSTRINGS, name.__contains__),
        (_FULL_NAMES, name.__eq__),
    )
    return frozenset(
        trait
        for table, matches in rules
        for trait, patterns in table.items()
        if any(map(matches, patterns.split()))
    )


def get_name_patterns(trait: Trait) -> list[str]:
    """Return strings of which an op name contains one if `infer_traits` gives it `trait`."""
    tables = (_DIALECTS, _SUFFIXES, _MNEMONIC_SUBSTRINGS, _SUBSTRINGS, _FULL_NAMES)
    return [pattern for table in tables for pattern in table.get(trait, "").split()]
