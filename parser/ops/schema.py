"""`OpSchema`: what an op's ODS record in a `.td` file declares."""

from typing import Any, NamedTuple

CONTAINERS = ("scalar", "vector", "tensor", "memref")
ELEMENT_KINDS = ("integer", "index", "float", "other")


class ValueSchema(NamedTuple):
    """A group of operands or results, and its type class."""

    name: str
    quantifier: str = ""
    """"?" if the group is optional, and "*" if it is variadic."""
    containers: tuple[str, ...] = ()
    """The allowed `CONTAINERS`. Empty if all are."""
    element_kinds: tuple[str, ...] = ()
    """The allowed `ELEMENT_KINDS` of the type, or of its elements. Empty if all are."""
    fixed_type: str = ""
    """The only allowed type, if there is one."""


class AttributeSchema(NamedTuple):
    name: str
    quantifier: str = ""
    """"?" if the attribute is optional or has a default."""
    keywords: tuple[str, ...] = ()
    """The cases of an enum."""
    is_unit: bool = False


class TypeConstraint(NamedTuple):
    """A relation between named groups, such as `same_type`. See `checks.constraints`."""

    relation: str
    names: tuple[str, ...]


class SyntaxElement(NamedTuple):
    """One element of a custom form. See `assembly_format` for the kinds."""

    kind: str
    arguments: tuple[str, ...] = ()
    children: tuple["SyntaxElement", ...] = ()


UNKNOWN = SyntaxElement("unknown")


class OpDocumentation(NamedTuple):
    """The text and the position of an ODS record. The built-in table has none."""

    summary: str
    description: str
    assembly_format: str
    file_name: str
    """As `llvm-tblgen` reports it: without a directory."""
    line: int
    """One-based. Zero if `llvm-tblgen` reports no position."""


class OpSchema(NamedTuple):
    operands: tuple[ValueSchema, ...] = ()
    results: tuple[ValueSchema, ...] = ()
    attributes: tuple[AttributeSchema, ...] = ()
    traits: tuple[str, ...] = ()
    """ODS trait names, such as "IsTerminator"."""
    constraints: tuple[TypeConstraint, ...] = ()
    syntax: tuple[SyntaxElement, ...] = ()
    """Empty if C++ code parses the custom form."""
    regions: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    """The ops that may contain this op directly. Empty if any may."""
    documentation: OpDocumentation | None = None


def declare_groups(groups: tuple[ValueSchema, ...]) -> str:
    """Return `groups` in the notation of `parse_value_groups`."""
    return " ".join(group.name + group.quantifier for group in groups)


def encode_record(value: Any) -> Any:
    """Convert `value` to JSON lists, without the trailing fields that are empty."""
    if not isinstance(value, tuple):
        return value
    items = [encode_record(item) for item in value]
    while hasattr(value, "_fields") and items and not items[-1]:
        items.pop()
    return items


def decode_schema(fields: list[Any]) -> OpSchema:
    """Invert `encode_record` for a schema without documentation."""
    raw = OpSchema(*map(_convert_to_tuples, fields))
    return raw._replace(
        operands=tuple(ValueSchema(*each) for each in raw.operands),
        results=tuple(ValueSchema(*each) for each in raw.results),
        attributes=tuple(AttributeSchema(*each) for each in raw.attributes),
        constraints=tuple(TypeConstraint(*each) for each in raw.constraints),
        syntax=_decode_syntax(raw.syntax),
    )


def _decode_syntax(records: tuple[Any, ...]) -> tuple[SyntaxElement, ...]:
    elements = (SyntaxElement(*record) for record in records)
    return tuple(each._replace(children=_decode_syntax(each.children)) for each in elements)


def _convert_to_tuples(value: Any) -> Any:
    return tuple(map(_convert_to_tuples, value)) if isinstance(value, list) else value
