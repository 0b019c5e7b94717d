"""Decides whether two spellings certainly denote different types."""

import re
from functools import lru_cache

from ...parser import Op
from ...parser.ops import Type, expand_nested_aliases, find_aliases, get_dialect
from ...parser.ops.type_text import split_shaped
from ...parser.ops.types import MAX_TYPE_DEPTH, parse_expanded_type

# In other dialects, one type may have several mnemonics, such as `!moore.i8` and `!moore.int<8>`.
_UNIQUE_MNEMONIC_DIALECTS = ("async", "flow", "gpu", "hal", "stream", "torch", "tt", "util")
_DEFAULT_MEMORY_SPACE = re.compile(r"0+(?:\s*:\s*\w+)?")
_DEFAULT_INTEGER_TYPE = re.compile(r"\s*:\s*i64$")
_TOKEN = re.compile(r"\d+x|[\w$.]+|\S")
_SCALAR_OR_NUMBER = re.compile(r"(?:0|[1-9]\d*)x?|[su]?i[1-9]\d*|b?f(?:16|32|64)|index")
_TYPE_NAME = re.compile(r"!?[\w$.]*")
# Until MLIR 12, the `i32` in `!llvm.ptr<i32>` was short for `!llvm.i32`.
_FORMER_LLVM_INTEGER = re.compile(r"!llvm\.i\d+")
_LAYOUT_MAP = re.compile(r"affine_map<\(([\w,]*)\)(?:\[([\w,]*)\])?->\((.*)\)>")


def are_different(op: Op, left: str | None, right: str | None) -> bool:
    """Return whether `left` and `right` differ after expanding the aliases visible from `op`."""
    if left is None or right is None or left == right:
        return False
    left, right = (expand_type_aliases(op, text) for text in (left, right))
    return left is not None and right is not None and _are_types_different(left, right)


def expand_type_aliases(op: Op, text: str) -> str | None:
    """Return `text` with its aliases expanded. Only attribute aliases may remain."""
    if "!" not in text and "#" not in text:
        return text
    return expand_nested_aliases(op, text) or expand_nested_aliases(op, text, "!")


@lru_cache(1024)
def _are_types_different(left: str, right: str, depth: int = 0) -> bool:
    first, second = parse_expanded_type(left), parse_expanded_type(right)
    if left == right or depth > MAX_TYPE_DEPTH or "!builtin" in left + right:
        return False
    if (shaped := split_shaped(left)) and (other := split_shaped(right)):
        return all(map(_is_recognized, (shaped.element, other.element))) and (
            (first.kind, first.shape, first.scalable_dims)
            != (second.kind, second.shape, second.scalable_dims)
            or _are_types_different(shaped.element, other.element, depth + 1)
            or _are_attributes_different(first, second)
        )
    names = [_TYPE_NAME.match(text)[0] for text in (left, right)]  # type: ignore[index]
    if first.is_integer and second.is_integer:
        return first != second
    if not all(map(_is_recognized, (left, right))):
        return False
    if names[0] == names[1]:
        return _are_parameters_different(left, right)
    dialects = {get_dialect(name[1:] + ".") if name[:1] == "!" else "" for name in names}
    return len(dialects) > 1 or dialects.pop() in ("", *_UNIQUE_MNEMONIC_DIALECTS)


def _is_recognized(text: str) -> bool:
    """Return False for a misspelt type or a placeholder, which must not cause further errors."""
    if _FORMER_LLVM_INTEGER.fullmatch(text):
        return False
    parsed = parse_expanded_type(text)
    is_builtin = parsed.kind != "other" or parsed.float_format is not None or text == "none"
    return is_builtin or text.startswith(("!", "(", "complex<", "tuple<"))


def _are_parameters_different(left: str, right: str) -> bool:
    """Return whether the texts are equal except in an integer or a builtin scalar type."""
    first, second = _TOKEN.findall(left), _TOKEN.findall(right)
    if len(first) != len(second) or first == second:
        return False
    return all(
        one == other or (_SCALAR_OR_NUMBER.fullmatch(one) and _SCALAR_OR_NUMBER.fullmatch(other))
        for one, other in zip(first, second, strict=True)
    )


def _are_attributes_different(first: Type, second: Type) -> bool:
    """Compare the encodings, layouts and memory spaces of two types of one kind and shape."""
    left, right = _get_attributes(first), _get_attributes(second)
    if left is None or right is None:
        return False
    if first.layout and second.layout and first.strides is not None and second.strides is not None:
        if (first.strides, first.offset) != (second.strides, second.offset):
            return True
        left, right = left[1:], right[1:]
    if len(left) != len(right):
        return True
    return any(
        _are_parameters_different(one, other) or _are_address_spaces_different(one, other)
        for one, other in zip(left, right, strict=True)
        if "affine_map" not in one
    )


def _are_address_spaces_different(left: str, right: str) -> bool:
    return left != right and all(
        re.fullmatch(r"\d+(?::i\d+)?|#gpu\.address_space<\w+>", text) for text in (left, right)
    )


def _get_attributes(shaped: Type) -> list[str] | None:
    """Return the attributes of `shaped` that are not defaults, or None if that is uncertain."""
    attributes = []
    for text in filter(None, (shaped.encoding, shaped.layout, shaped.memory_space)):
        # MLIR 15 and older turned `offset: 0, strides: [1]` into a map, which may be the identity.
        if find_aliases(text) or text.startswith(("offset", "(")):
            return None
        if text is shaped.memory_space and _DEFAULT_MEMORY_SPACE.fullmatch(text):
            continue
        text = "".join(_DEFAULT_INTEGER_TYPE.sub("", text).split())
        if shaped.kind == "memref" and (layout := _LAYOUT_MAP.fullmatch(text)):
            dims, symbols, results = layout.groups()
            if results == dims and not symbols:
                continue
            # The parser simplifies `d0 + 0`, so a map of the identity's size may be the identity.
            is_permutation = sorted(results.split(",")) == sorted(dims.split(","))
            if results.count(",") == dims.count(",") and not is_permutation:
                return None
        attributes.append(text)
    return attributes
