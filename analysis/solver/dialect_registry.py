"""The interface through which the solver reaches the dialects, which it does not import."""

from collections.abc import Callable
from typing import NamedTuple

from ...parser import Op, Region
from ..graph.nodes import NodeBuilder


class DialectRegistry(NamedTuple):
    build_value: NodeBuilder
    """Builds the node of an SSA value."""
    build_block_entry: NodeBuilder
    """Builds the program point of a block label."""
    build_assertion: NodeBuilder
    """Builds the program point after an assertion."""
    create_entry_builder: Callable[[Region], NodeBuilder]
    """Returns the builder of the program point at the entry of a region."""
    is_conditional: Callable[[Op], bool]
    """Returns whether entering a region of an op can add to the path condition."""
