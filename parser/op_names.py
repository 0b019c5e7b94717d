"""The op and dialect names that scanning and name resolution depend on.

These layers are below `parser.ops`, so they cannot query traits. A mnemonic is the part of an op
name after the dialect prefix. Names without a dialect are those of a default dialect.
"""

import re
from collections.abc import Iterable

#: Their regions execute in order and are not isolated from above. Other dialects may have graph
#: regions, or parsers that start with an empty scope. `loop` is the former name of `scf`.
STRUCTURED_DIALECTS = ("scf.", "loop.", "affine.", "linalg.", "tensor.", "memref.", "vector.")

FUNC_DIALECT = "func."
FUNCTION_MNEMONIC = "func"
MODULE_MNEMONIC = "module"
FUNCTION_OP = FUNC_DIALECT + FUNCTION_MNEMONIC
BUILTIN_MODULE_OP = f"builtin.{MODULE_MNEMONIC}"
#: The ops that a compiler prints as the root of its output.
ROOT_MODULE_OPS = (MODULE_MNEMONIC, BUILTIN_MODULE_OP, f"vm.{MODULE_MNEMONIC}")

#: Ops whose header syntax is known, so that their region arguments are certain.
KNOWN_HEADER_DIALECTS = (*STRUCTURED_DIALECTS, FUNC_DIALECT)
KNOWN_HEADER_OPS = ("gpu.launch",)
#: The known dialects in which `(%x: T)` declares a region argument instead of an operand.
TYPED_ARGUMENT_DIALECTS = ("linalg.", "gpu.")
#: Ops of any dialect whose header is a function signature.
SIGNATURE_MNEMONICS = (FUNCTION_MNEMONIC, MODULE_MNEMONIC, "named_sequence")

YIELD_MNEMONIC = "yield"
#: Terminators that may have operands, and may be written without a dialect.
RETURN_LIKE_MNEMONICS = ("return", YIELD_MNEMONIC)
TERMINATOR_MNEMONICS = (*RETURN_LIKE_MNEMONICS, "terminator")

#: Names that start an op without a dialect prefix.
DEFAULT_DIALECT_OPS = (
    *RETURN_LIKE_MNEMONICS,
    "call_indirect",
    "br",
    "cond_br",
    "store",
    "dealloc",
    "unrealized_conversion_cast",
)
#: As `DEFAULT_DIALECT_OPS`, but a clause of the previous op if `(` follows, as in `module(@m)`.
DEFAULT_DIALECT_OPS_OR_CLAUSES = ("call", MODULE_MNEMONIC, FUNCTION_MNEMONIC)

#: An op without regions references its first symbol, and does not define it, if its name has one
#: of these words, has one of these substrings, or is one of these ops.
SYMBOL_USER_WORDS = (
    *("call", "launch", "dispatch", "include", "invoke", "instance", "enable", "store", "load"),
    *("ref", "run", "bind", "spawn", "apply", "get", "put", "set", "address"),
)
SYMBOL_USER_SUBSTRINGS = ("EntryPoint", "ExecutionMode")
SYMBOL_USER_OPS = ("vm.export",)
#: An op with regions references its first symbol only if its name has one of these suffixes.
REGION_SYMBOL_USER_SUFFIXES = (".dispatch", ".call")


def build_name_pattern(names: Iterable[str]) -> str:
    """Return a non-capturing regular expression that matches any of `names`."""
    return f"(?:{'|'.join(map(re.escape, names))})"
