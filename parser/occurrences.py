"""Definitions and uses of names in a statement."""

from enum import Enum, auto
from typing import NamedTuple


class NameKind(Enum):
    VALUE = auto()
    SYMBOL = auto()
    ALIAS = auto()
    BLOCK = auto()


class Role(Enum):
    RESULT = auto()
    #: An argument of a block label, or one that an op's header binds for its next region.
    BINDER = auto()
    #: Written like a binder in unknown syntax. It is a use if the name is already in scope.
    MAYBE_BINDER = auto()
    USE = auto()
    #: Of a symbol, an alias or a block.
    DEFINITION = auto()


class NameOccurrence(NamedTuple):
    """A name in an op template. `start` and `end` are offsets into the template text."""

    kind: NameKind
    role: Role
    #: The index among the template's occurrences of the same kind.
    index: int  # type: ignore[assignment]
    start: int
    #: Includes the `#n` of a use and excludes the `:n` of a result.
    end: int
    #: The n of a use's `#n`, the size of a result pack, or a symbol's depth in `@a::@b`.
    number: int
    #: The name with its sigil and without quotes or escapes. Empty for a value: see `Op.names`.
    text: str
