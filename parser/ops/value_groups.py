"""Named groups of operands or results, as ODS declares them."""

from functools import cache
from typing import NamedTuple


class ValueGroups(NamedTuple):
    """The parsed form of a declaration such as `"base indices* mask?"`."""

    names: tuple[str, ...] = ()
    variadic: tuple[int, ...] = ()
    """The indices in `names` of the groups whose size is not fixed."""
    minimum_count: int = 0

    def accepts_count(self, count: int) -> bool:
        """Return whether `count` values can be divided among the groups."""
        return count >= self.minimum_count if self.variadic else count == self.minimum_count

    def accepts_segments(self, segments: tuple[tuple[int, ...], ...]) -> bool:
        """Return whether `segments` has one entry per group, with one value if it is fixed."""
        return len(segments) == len(self.names) and all(
            len(segment) == 1 or index in self.variadic for index, segment in enumerate(segments)
        )

    def get_slice(self, name: str, count: int) -> slice:
        """Return the positions of group `name` among `count` values. One group may be variadic."""
        index = self.names.index(name)
        variadic_index = self.variadic[0] if self.variadic else len(self.names)
        extra_count = count - len(self.names)
        return slice(
            index + extra_count * (index > variadic_index),
            index + 1 + extra_count * (index >= variadic_index),
        )


@cache
def parse_value_groups(declaration: str) -> ValueGroups:
    """Parse space-separated names. The suffixes `?`, `*` and `+` are regex quantifiers."""
    words = declaration.split()
    return ValueGroups(
        names=tuple(word.rstrip("?*+") for word in words),
        variadic=tuple(index for index, word in enumerate(words) if word[-1] in "?*+"),
        minimum_count=sum(word[-1] not in "?*" for word in words),
    )
