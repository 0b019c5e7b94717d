"""`OpDefinition`: the declarative description of an op."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ..traits import Trait
from .cursor import Cursor
from .parsed_op import ParsedOp
from .schema import OpSchema

OpParser = Callable[[Cursor, ParsedOp], None]


class AffineAttribute(NamedTuple):
    """An attribute that holds an affine map or integer set, applied to operands."""

    name: str
    reduction: Literal["min", "max"] | None = None
    """How the results of the map are combined. None if each is used separately."""


class OpDefinition(NamedTuple):
    """The structure, traits and custom parser of an op."""

    parse_custom: OpParser | None = None
    """Parses the custom form after the op name. None if only the traits are known."""
    operands: str = ""
    """The operand groups, such as `"base indices* mask?"`: see `parse_value_groups`."""
    results: str = "result"
    """The result groups, in the same notation."""
    has_segments: bool = False
    """Whether `operandSegmentSizes` gives the size of each operand group."""
    has_equal_segments: bool = False
    """The two operand groups have one size, so the generic form does not state the segments."""
    traits: tuple[Trait, ...] = ()
    operation: str | None = None
    """The integer operation that the op computes, such as "add", "divs" or "cmp"."""
    parents: tuple[str, ...] = ()
    """For a terminator, the ops whose declared types its operands must match."""
    affine_attributes: tuple[AffineAttribute, ...] = ()
    step_attribute: str | None = None
    """For a loop, the attribute that holds its static steps."""
    predicate_attribute: str | None = None
    """For a comparison, the name of its predicate in the generic form."""
    required_attributes: tuple[str, ...] = ()
    mixed_lists: tuple[tuple[str, str], ...] = ()
    """Static arrays of equal length, each with the operand group of its dynamic entries."""
    normalize_generic: OpParser | None = None
    """Converts the attributes of the generic form to what `parse_custom` produces."""
    schema: OpSchema | None = None
    """What the op's `.td` record declares. `get_definition` fills it in."""

    def add_traits(self, *traits: Trait) -> "OpDefinition":
        """Return a copy that also has `traits`."""
        return self._replace(traits=self.traits + traits)


def define_ops(dialect: str, mnemonics: str, definition: OpDefinition) -> dict[str, OpDefinition]:
    """Map each of the space-separated `mnemonics` of `dialect` to `definition`."""
    return {f"{dialect}.{mnemonic}": definition for mnemonic in mnemonics.split()}


def define_integer_ops(
    dialect: str, definition: OpDefinition, operations: dict[str, str]
) -> dict[str, OpDefinition]:
    """Map each mnemonic in `operations` to `definition` with that mnemonic's operation."""
    return {
        f"{dialect}.{mnemonic}": definition._replace(operation=operation)
        for mnemonic, operation in operations.items()
    }
