"""A JSON encoder for values of which some parts are already encoded.

A large array is encoded a few items at a time, between keystrokes, or its items are cached. The
enclosing dicts and lists stay plain values, and encoding them does not visit those items again.
"""

import json
import os
from collections.abc import Callable
from typing import Any

# Random, so that no string from a user's file equals it.
_PLACEHOLDER = os.urandom(16).hex()
_ENCODED_PLACEHOLDER = json.dumps(_PLACEHOLDER)


class Fragment:
    """The ASCII JSON text of one value or, inside a list, of one or more consecutive items."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


def encode_chunks(
    value: object, default: Callable[[Any], object] | None = None, indent: int | None = None
) -> list[str]:
    """Return strings that concatenate to the JSON of `value`, with each `Fragment` verbatim.

    `default` and `indent` are those of `json.dumps`.
    """
    fragment_texts: list[str] = []

    def convert_object(item: object) -> object:
        if isinstance(item, Fragment):
            fragment_texts.append(item.text)
            return _PLACEHOLDER
        if default is None:
            raise TypeError(f"{type(item).__name__} is not JSON serializable")
        return default(item)

    encoder = json.JSONEncoder(
        separators=(",", ":"), check_circular=False, default=convert_object, indent=indent
    )
    text = encoder.encode(value)
    if not fragment_texts:
        return [text]
    chunks = [""] * (2 * len(fragment_texts) + 1)
    chunks[::2], chunks[1::2] = text.split(_ENCODED_PLACEHOLDER), fragment_texts
    return chunks


def encode_items(items: list[Any], default: Callable[[Any], object] | None = None) -> Fragment:
    """Return a fragment that replaces the non-empty `items` inside a list."""
    return Fragment("".join(encode_chunks(items, default))[1:-1])
