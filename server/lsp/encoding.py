"""Conversion between lsprotocol's types and JSON, and encoding of large arrays in slices."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from lsprotocol import types
from lsprotocol.converters import get_converter
from lsprotocol.validators import UINTEGER_MAX_VALUE

from ..json_encoder import Fragment, encode_items
from .scheduler import Work

T = TypeVar("T")
Json = dict[str, Any]
#: A JSON array whose items are already encoded. Empty if and only if the array is.
EncodedArray = list[Fragment]

_ITEMS_PER_SLICE = 100


def _structure_position(value: Json, _: type) -> types.Position:
    """Clamp `value`: some editors denote the end with a number beyond the protocol's range."""
    numbers = value["line"], value["character"]
    return types.Position(*(min(number, UINTEGER_MAX_VALUE) for number in numbers))


CONVERTER = get_converter()
CONVERTER.register_structure_hook(types.Position, _structure_position)


def encode_array(
    batches: Iterable[list[T]], convert_item: Callable[[T], object]
) -> Work[EncodedArray]:
    """Encode `convert_item(item)` for each item of `batches`, yielding after each slice."""
    fragments = []
    for batch in batches:
        yield None
        for start in range(0, len(batch), _ITEMS_PER_SLICE):
            items = [convert_item(item) for item in batch[start : start + _ITEMS_PER_SLICE]]
            fragments.append(encode_items(items))
            yield None
    return fragments
