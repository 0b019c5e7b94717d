"""Errors and input limits of the affine parser."""

MAX_LENGTH = 50_000
"""The maximum number of characters in one map, set or list of subscripts."""

MAX_DEPTH = 250
"""The maximum expression depth. Recursive code may use two stack frames per level."""


class AffineSyntaxError(Exception):
    """The text is not a map, set or subscript list. `start` and `end` span the invalid token."""

    def __init__(self, message: str, start: int, end: int) -> None:
        super().__init__(message)
        self.message, self.start, self.end = message, start, end


class AffineLimitError(AffineSyntaxError):
    """The text may be valid, but exceeds `MAX_LENGTH` or `MAX_DEPTH`."""
