"""Completion of types, enum keywords and attribute names, from the text before the cursor."""

import re

from ...parser import tokens
from ...parser.ops import get_definition
from ...parser.ops.registry import CANONICAL_NAMES
from .enum_completion import find_enum_cases

_SCALAR_TYPES = ("index", "i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64")
_TYPES = (*_SCALAR_TYPES, "memref", "tensor", "vector", "complex", "tuple", "none")
_OP_NAME = re.compile(rf'[\s\ufeff]*+(?:{tokens.RESULTS}\s*+=\s*+)?"?([\w$.]+)"?')
_OPEN_DICTIONARY = re.compile(r"\{(?P<entries>[^{}]*,)?\s*$")
_INNERMOST_GROUP = re.compile(r"\([^()]*\)|\[[^][]*\]|(?<!-)<[^<>]*>")
_BEFORE_TYPE = re.compile(r"(?:(?<!:):|->)(?:\s*\(?|[^%=:{}]*(?:,|\sto|\sinto))\s*$")


def find_keywords(preceding: str) -> list[str] | None:
    """Return the keywords that fit after the statement prefix `preceding`. None if a name fits."""
    match = _OP_NAME.match(preceding)
    schema = get_definition(CANONICAL_NAMES.get(match[1], match[1])).schema if match else None
    clauses = tokens.mask_strings_and_comments(preceding)[match.end() if match else 0 :]
    if schema and (cases := find_enum_cases(schema, clauses)):
        return cases
    clauses = _INNERMOST_GROUP.sub("_", clauses)
    if match and schema and (dictionary := _OPEN_DICTIONARY.search(clauses)):
        entries = dictionary["entries"] or ""
        starts_region = schema.regions and not entries and "attributes" not in clauses
        if not starts_region:
            written = re.findall(r"\w+", entries)
            return [each.name for each in schema.attributes if each.name not in written]
    if _BEFORE_TYPE.search(clauses):
        # In an argument list, a comma precedes a value.
        is_argument = clauses.rstrip().endswith(",") and "%" in clauses.partition("(")[2]
        return None if is_argument else list(_TYPES)
    return None
