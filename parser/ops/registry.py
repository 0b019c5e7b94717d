"""The registry of op definitions, and lookups by op name."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from ..traits import Trait, get_name_patterns, infer_traits
from . import (
    affine,
    air,
    amdgpu,
    arith,
    cf,
    circt,
    func,
    gpu,
    iree,
    linalg,
    llvm,
    memref,
    probes,
    scf,
    shaped,
    tensor,
    trait_only,
    triton,
    vector,
    vm,
)
from .builtin_table import load_builtin_schema, read_table
from .definition import OpDefinition
from .schema import OpSchema, declare_groups
from .schema_overrides import apply_overrides

_DIALECT_MODULES = (
    amdgpu,
    *(affine, arith, cf, func, gpu, iree, llvm),
    *(memref, scf, shaped, trait_only, triton, vector),
    *(air, circt, linalg, probes, tensor, vm),
)
_EMPTY_DEFINITION = OpDefinition()

DEFINITIONS: dict[str, OpDefinition] = {}
MODELLED_NAMES: set[str] = set()
"""The names in `DEFINITIONS` that have a custom parser."""
_user_schemas: dict[str, OpSchema] = {}

_SHORT_NAMES = {
    **{name: f"func.{name}" for name in ("func", "call", "return")},
    **{name: f"cf.{name}" for name in ("br", "cond_br", "switch", "assert")},
    **{name: f"memref.{name}" for name in ("alloc", "alloca", "load", "store", "subview", "dim")},
    **{name: f"arith.{name}" for name in ("constant", "addi", "subi", "muli", "cmpi", "select")},
    **{name: f"arith.{name}i" for name in ("and", "or", "xor")},
    "index_cast": "arith.index_cast",
    "trunci": "arith.trunci",
    "sexti": "arith.extsi",
    "zexti": "arith.extui",
    "divi_signed": "arith.divsi",
    "divi_unsigned": "arith.divui",
    "remi_signed": "arith.remsi",
    "remi_unsigned": "arith.remui",
    "floordivi_signed": "arith.floordivsi",
    "ceildivi_signed": "arith.ceildivsi",
    "shift_left": "arith.shli",
    "shift_right_signed": "arith.shrsi",
    "shift_right_unsigned": "arith.shrui",
}

CANONICAL_NAMES = {
    **_SHORT_NAMES,
    **{f"std.{name}": canonical for name, canonical in _SHORT_NAMES.items()},
    **{f"loop.{name}": f"scf.{name}" for name in ("for", "if", "parallel", "yield")},
    "loop.terminator": "scf.yield",
    "builtin.func": "func.func",
    "affine.terminator": "affine.yield",
    "module": "builtin.module",
}
"""The current name of each op name that is obsolete or lacks its dialect prefix."""


@lru_cache(4096)
def get_definition(name: str) -> OpDefinition:
    """Merge the hand-written definition of the canonical op `name` with its schema, if any."""
    definition = DEFINITIONS.get(name, _EMPTY_DEFINITION)
    schema = _user_schemas.get(name) or load_builtin_schema(name)
    if schema is None:
        return definition
    if definition.parse_custom is None:
        operands, results = declare_groups(schema.operands), declare_groups(schema.results)
        definition = definition._replace(operands=operands, results=results)
    return definition._replace(schema=apply_overrides(name, schema))


@cache
def get_known_op_names() -> frozenset[str]:
    """Return the name of every op that has a schema."""
    return frozenset((*read_table(), *_user_schemas))


def set_user_schemas(schemas: Mapping[str, OpSchema]) -> None:
    """Replace the schemas from the user's `.td` files, which take precedence over the table."""
    _user_schemas.clear()
    _user_schemas.update(schemas)
    get_definition.cache_clear()
    get_known_op_names.cache_clear()


@lru_cache(4096)
def get_traits(name: str) -> frozenset[Trait]:
    """Return the declared and inferred traits of the canonical op `name`."""
    return infer_traits(name).union(DEFINITIONS.get(name, _EMPTY_DEFINITION).traits)


@cache
def get_trait_keyword(trait: Trait) -> str:
    """Return the longest string, possibly empty, in the name of every op that has `trait`."""
    names = [name for name, definition in DEFINITIONS.items() if trait in definition.traits]
    names += [old for old, name in CANONICAL_NAMES.items() if trait in get_traits(name)]
    return _find_longest_common_substring(names + get_name_patterns(trait))


def _find_longest_common_substring(strings: list[str]) -> str:
    shortest = min(strings, key=len, default="")
    candidates = (
        shortest[start : start + length]
        for length in range(len(shortest), 0, -1)
        for start in range(len(shortest) - length + 1)
    )
    return next((each for each in candidates if all(each in string for string in strings)), "")


def register_ops(definitions: Mapping[str, OpDefinition]) -> None:
    """Add `definitions`. Templates that are already parsed keep their `ParsedOp`."""
    unregister_ops(definitions)
    DEFINITIONS.update(definitions)
    MODELLED_NAMES.update(name for name, each in definitions.items() if each.parse_custom)


def unregister_ops(names: Iterable[str]) -> None:
    """Remove the definitions of `names`, and invalidate the trait caches."""
    for name in names:
        DEFINITIONS.pop(name, None)
        MODELLED_NAMES.discard(name)
    get_definition.cache_clear()
    get_traits.cache_clear()
    get_trait_keyword.cache_clear()


for _module in _DIALECT_MODULES:
    register_ops(_module.DEFINITIONS)
