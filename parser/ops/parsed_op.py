"""`ParsedOp`: the operands, types and attributes of an op in custom or generic form."""

from enum import Enum
from typing import NamedTuple

from ..traits import Trait
from .literals import Literal, decode_literal
from .value_groups import ValueGroups

DYNAMIC = -(2**63)
"""Marks an entry of a static array whose value is the next dynamic operand."""

Offsets = tuple[int, int]
"""Start and end offsets in the text of a template."""
Types = tuple[str | None, ...]


class Successor(NamedTuple):
    label: str
    """With its `^`."""
    operands: tuple[int, ...]


class Assumption(NamedTuple):
    """One row of `util.assume.int`, in the unsigned interpretation."""

    umin: int | None = None
    umax: int | None = None
    udiv: int | None = None


class AffineKind(Enum):
    INLINE = "inline"
    """`affine_map<…>`, `affine_set<…>`, or the same without the keyword and angle brackets."""
    ALIAS = "alias"
    SUBSCRIPTS = "subscripts"
    """`%0 + 1, symbol(%0)`, without the square brackets."""
    IMPLIED = "implied"
    """A loop bound written without a map. The text is the equivalent map."""


class AffineSource(NamedTuple):
    """The source range and the operands of an affine map or integer set."""

    kind: AffineKind
    start: int
    end: int
    text: str
    operands: tuple[int, ...] = ()
    """Occurrence indices: the dims, then the symbols."""
    operand_list: Offsets | None = None
    """The `(dims)[symbols]` that follow the map in a custom form."""
    dim_count: int | None = None
    """The number of operands in the parentheses of `operand_list`."""


class GenericSignature(NamedTuple):
    """The offsets of the operands and operand types of a generic op, without parentheses."""

    operands: Offsets
    operand_types: Offsets
    each_operand_type: tuple[Offsets, ...]


class AttributeEntry(NamedTuple):
    """A whole `name = value` of an attribute dictionary."""

    name: str
    start: int
    end: int


class ParsedOp:
    """An op with the structure of its generic form. Values are occurrence indices."""

    is_parsed = False
    """The op is modelled, and its operands and attributes are complete and valid."""
    error: tuple[str, int, int] | None = None
    """A message and its offsets, for a modelled op that is certainly malformed."""

    operation: str | None = None
    """See `OpDefinition.operation`."""
    operand_groups = result_groups = ValueGroups()

    operands: tuple[int, ...] = ()
    segments: tuple[tuple[int, ...], ...] = ()
    """The operands as `operandSegmentSizes` groups them."""
    operand_types: Types = ()
    result_types: Types = ()
    arguments: tuple[int, ...] = ()
    """The arguments that the header declares for the first region, or those of a block label."""
    argument_types: Types = ()
    successors: tuple[Successor, ...] = ()

    returned_types: Types | None = None
    """The results in a function's signature."""
    parameter_types: Types | None = None
    """The inputs in a function's signature, also for a declaration, which has no `arguments`."""
    argument_attributes: tuple[dict[str, Offsets], ...] = ()
    """The attributes of each function argument. Empty if none has one."""
    assumptions: tuple[tuple[Assumption, ...], ...] = ()
    """The rows of each operand of `util.assume.int`."""

    dictionary: Offsets | None = None
    """The attribute dictionary, with its braces. Not a generic op's `<{properties}>`."""
    entries: tuple[AttributeEntry, ...] = ()
    """The entries of the properties and of the dictionary."""
    signature: GenericSignature | None = None
    """Set in the generic form only."""

    binding: object | None = None
    """The cached result of `get_binding`."""

    _stated_by_occurrence: dict[int, str | None] | None = None

    def __init__(self, name: str, text: str, traits: frozenset[Trait] = frozenset()) -> None:
        self.name = name
        self.traits = traits
        self.text = text
        self.spans: dict[str, Offsets] = {}
        self.literals: dict[str, Literal | AffineSource | None] = {}

    def get_operands(self, name: str) -> tuple[int, ...]:
        """Return the operands of group `name`. Empty if it is absent or the op is not parsed."""
        return self.operands[self._get_operand_slice(name)]

    def get_operand(self, name: str) -> int:
        """Return the only operand of group `name`. The op must be parsed."""
        (operand,) = self.get_operands(name)
        return operand

    def get_operand_types(self, name: str) -> Types:
        """Return the types of `get_operands(name)`."""
        return self.operand_types[self._get_operand_slice(name)]

    def get_result_numbers(self, name: str) -> range:
        """Return the result numbers of group `name`. Empty as for `get_operands`."""
        if not self.is_parsed or name not in self.result_groups.names:
            return range(0)
        count = len(self.result_types)
        return range(count)[self.result_groups.get_slice(name, count)]

    def _get_operand_slice(self, name: str) -> slice:
        groups = self.operand_groups
        if not self.is_parsed or name not in groups.names:
            return slice(0)
        if len(groups.variadic) < 2:
            return groups.get_slice(name, len(self.operands))
        index = groups.names.index(name)
        start = sum(map(len, self.segments[:index]))
        return slice(start, start + len(self.segments[index]))

    def has_attribute(self, name: str) -> bool:
        return name in self.literals or name in self.spans

    def get_span(self, name: str) -> Offsets | None:
        """Return the offsets of the value of attribute `name`."""
        return self.spans.get(name)

    def get_integer(self, name: str) -> int | None:
        """Return attribute `name` as written, not wrapped to its bit width. `true` is 1."""
        literal = self.get_literal(name)
        return literal if isinstance(literal, int) else None

    def get_integers(self, name: str) -> tuple[int, ...] | None:
        """Return the elements of attribute `name` in row-major order. A splat is one element."""
        literal = self.get_literal(name)
        if isinstance(literal, int):
            return (literal,)
        return None if isinstance(literal, AffineSource | str | frozenset) else literal

    def get_word(self, name: str) -> str | None:
        """Return attribute `name` if it is an enum keyword, a string, or a symbol (without `@`)."""
        literal = self.get_literal(name)
        return literal if isinstance(literal, str) else None

    def get_flags(self, name: str) -> frozenset[str]:
        literal = self.get_literal(name)
        return literal if isinstance(literal, frozenset) else frozenset()

    def get_affine_source(self, name: str) -> AffineSource | None:
        literal = self.literals.get(name)
        return literal if isinstance(literal, AffineSource) else None

    def get_literal(self, name: str) -> Literal | AffineSource | None:
        """Return attribute `name`, decoded on first use because most are never queried."""
        literals = self.literals
        if name not in literals:
            span = self.spans.get(name)
            if span is None:
                return None
            literals[name] = decode_literal(self.text, *span)
        return literals[name]

    def get_argument_literal(self, position: int, name: str) -> Literal | None:
        """Return attribute `name` of the function argument with index `position`."""
        attributes = self.argument_attributes
        span = attributes[position].get(name) if position < len(attributes) else None
        return span and decode_literal(self.text, *span)

    @property
    def argument_divisibility(self) -> tuple[int | None, ...]:
        """The `tt.divisibility` or `llvm.align` of each entry of `argument_attributes`."""
        literals = (
            self.get_argument_literal(position, "tt.divisibility")
            or self.get_argument_literal(position, "llvm.align")
            for position in range(len(self.argument_attributes))
        )
        return tuple(each if isinstance(each, int) else None for each in literals)

    def get_stated_type(self, occurrence: int) -> str | None:
        """Return the type that the op states for the operand or argument `occurrence`."""
        stated = self._stated_by_occurrence
        if stated is None:
            values, types = self.operands + self.arguments, self.operand_types + self.argument_types
            stated = self._stated_by_occurrence = dict(zip(values, types, strict=True))
        return stated.get(occurrence)

    def set_segments(self, *segments: tuple[int, ...] | list[int]) -> None:
        self.segments = tuple(map(tuple, segments))
        self.operands = sum(self.segments, ())

    def remove_attribute(self, name: str) -> None:
        self.spans.pop(name, None)
        self.literals.pop(name, None)
