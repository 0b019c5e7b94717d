"""The poison-generating flags of integer ops."""

from enum import IntFlag


class Flags(IntFlag):
    NONE = 0
    NSW = 1
    """The result does not wrap as a signed number."""
    NUW = 2
    """The result does not wrap as an unsigned number."""
    EXACT = 4
    """A division or right shift leaves no remainder."""
    NNEG = 8
    """The operand of a zero extension is not negative."""
    DISJOINT = 16
    """The operands of an `or` share no set bit."""
    ASSUME_NSW = 32
    """The assumption on `index` arithmetic: like NSW, except that a definite overflow wraps."""
