"""Finds misspelt op names and unknown builtin types, and their quick fixes."""

from collections.abc import Iterator
from functools import lru_cache

from ...parser import Kind, Op, Span, TextEdit
from ...parser.ops import DEFINITIONS, get_dialect, get_known_op_names
from ...parser.ops.registry import CANONICAL_NAMES
from ...parser.ops.schema_overrides import FORMER_OP_NAMES
from .diagnostic import Diagnostic
from .fix import Fix
from .token_scan import UNKNOWN_TYPE, find_token_error
from .typo_correction import compute_edit_distance

_BARE_OP_NAMES = ("return", "call", "call_indirect", "module")
_TYPE_NAMES = (
    *("f32", "f16", "f64", "bf16", "i32", "i64", "i16", "i8", "i1", "ui8", "ui32", "si32"),
    *("index", "tensor", "memref", "vector", "complex", "tuple"),
)
# The names that other languages give to builtin types.
_TYPE_SYNONYMS = {
    "int": "i32",
    "long": "i64",
    "bool": "i1",
    "half": "f16",
    "float": "f32",
    "double": "f64",
    "bfloat16": "bf16",
    **{f"{name}{width}": f"f{width}" for name in ("float", "fp") for width in (16, 32, 64)},
    **{f"int{width}": f"i{width}" for width in (8, 16, 32, 64)},
    **{f"{name}{width}": f"ui{width}" for name in ("uint", "u") for width in (8, 16, 32, 64)},
}
_MAX_CORRECTIONS = 3


def check_spelling(op: Op) -> Iterator[Diagnostic]:
    """Report a misspelt op name, or else an unknown type."""
    for diagnostic, corrections in _find_misspellings(op):
        suggestion = f"; did you mean '{corrections[0]}'?" if corrections else ""
        yield diagnostic._replace(message=diagnostic.message + suggestion)


def find_spelling_fixes(op: Op) -> Iterator[Fix]:
    """Yield a fix for each correction of the diagnostics of `check_spelling`."""
    for diagnostic, corrections in _find_misspellings(op):
        span = diagnostic.span
        for each in corrections:
            yield Fix(f"Change to {each}", diagnostic.code, span, (TextEdit(span, each),))


def _find_misspellings(op: Op) -> Iterator[tuple[Diagnostic, list[str]]]:
    template = op.template
    if op.kind is Kind.OPERATION and (corrections := _correct_op_name(template.name)):
        quote_length = int(template.is_generic)
        span: Span = op.get_span(
            template.name_start + quote_length, template.name_end - quote_length
        )
        message = f"unknown op '{template.name}'"
        yield Diagnostic(span, "warning", "unknown-op", message), corrections
    elif (error := find_token_error(op)) and error.message == UNKNOWN_TYPE:
        name, span = template.text[error.start : error.end], op.get_span(error.start, error.end)
        message = f"{UNKNOWN_TYPE} '{name}'"
        yield Diagnostic(span, "error", "unknown-type", message), _correct_type_name(name)


def _correct_op_name(name: str) -> list[str]:
    known_names = get_known_op_names()
    if name in known_names or name in CANONICAL_NAMES or name in DEFINITIONS:
        return []
    return [] if name in FORMER_OP_NAMES else _find_similar_op_names(name, known_names)


@lru_cache(4096)
def _find_similar_op_names(name: str, known_names: frozenset[str]) -> list[str]:
    if "." not in name:
        candidates = [*_BARE_OP_NAMES, *(each for each in known_names if len(each) >= len(name))]
    else:
        dialect, _, mnemonic = name.partition(".")
        letters = name.replace(".", "")
        candidates = [
            each
            for each in known_names
            if each.startswith(f"{dialect}.")
            or each.replace(".", "") == letters
            or (each.endswith(mnemonic) and not _may_be_other_dialect(dialect, get_dialect(each)))
        ]
    similar = (each for each in sorted(candidates) if compute_edit_distance(name, each, 1) == 1)
    return list(similar)[:_MAX_CORRECTIONS]


def _may_be_other_dialect(written: str, known: str) -> bool:
    """Return whether `written` looks deliberate, as `tpu` and `gpux` do beside `gpu`."""
    if len(written) > len(known):
        is_prefixed = written.endswith(known) and written[0] != known[0]
        return is_prefixed or (written.startswith(known) and written[-1] != known[-1])
    is_substitution = len(written) == len(known) and sorted(written) != sorted(known)
    return is_substitution and (len(known) < 4 or (len(known) == 4 and written[0] != known[0]))


def _correct_type_name(name: str) -> list[str]:
    name = name.lower()
    if name in _TYPE_SYNONYMS or name in _TYPE_NAMES:
        return [_TYPE_SYNONYMS.get(name, name)]
    limit = 1 if len(name) < 5 else 2
    distances = {each: compute_edit_distance(name, each, limit) for each in _TYPE_NAMES}
    least = min(*distances.values(), limit)
    return [each for each in _TYPE_NAMES if distances[each] == least][:_MAX_CORRECTIONS]
