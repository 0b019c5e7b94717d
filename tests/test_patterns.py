"""No regular expression triggers the bug in possessive repeats of Python 3.11.0 to 3.11.4.

There, a repeated group that fails part-way keeps the text it consumed, unless it is atomic.
"""

import importlib
import pkgutil
import re
from itertools import chain
from re import _parser as sre

import pytest

from mlir_lens import analysis, parser, server

SAFE_BODIES = (sre.ATOMIC_GROUP, sre.LITERAL, sre.NOT_LITERAL, sre.IN, sre.ANY)


def has_unsafe_repeat(node):
    if not isinstance(node, sre.SubPattern | list | tuple):
        return False
    if isinstance(node, tuple) and node and node[0] is sre.POSSESSIVE_REPEAT:
        _, _, body = node[1]
        if len(body) > 1 or body[0][0] not in SAFE_BODIES:
            return True
    return any(map(has_unsafe_repeat, node))


def collect_patterns():
    """Yield the name and parse tree of each module-level pattern, compiled or a string."""
    packages = parser, analysis, server
    walks = (pkgutil.walk_packages(each.__path__, f"{each.__name__}.") for each in packages)
    for module in chain.from_iterable(walks):
        if module.name.endswith("__main__"):
            continue
        for name, value in vars(importlib.import_module(module.name)).items():
            if isinstance(value, re.Pattern):
                yield f"{module.name}.{name}", sre.parse(value.pattern, value.flags)
            elif isinstance(value, str) and re.search(r"\)[*+?]\+", value):
                yield f"{module.name}.{name}", sre.parse(value)


@pytest.mark.parametrize(
    ("pattern", "is_unsafe"),
    [("(?:ab?c)*+", True), ("x|(y(?=(ab)?+))", True), ("(?>ab?c)*+[ab]++", False)],
)
def test_an_unsafe_repeat_is_recognised(pattern, is_unsafe):
    assert has_unsafe_repeat(sre.parse(pattern)) == is_unsafe


def test_every_possessively_repeated_group_is_atomic():
    found = dict(collect_patterns())
    assert "mlir_lens.parser.tokens.STRING" in found
    assert [name for name, pattern in found.items() if has_unsafe_repeat(pattern)] == []
