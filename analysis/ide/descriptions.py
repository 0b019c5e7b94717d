"""The hover of an alias, a symbol, a block or an op name."""

from ...parser import Document, NameKind, Position
from .explain.records import Hover, Reason
from .navigation.names import get_name_at
from .navigation.signatures import format_signature
from .op_descriptions import describe_op_at


def describe_at(document: Document, position: Position) -> Hover | None:
    """Return a hover with the definition of the alias, symbol, block or op at `position`."""
    name = get_name_at(document, position)
    if name is None:
        return describe_op_at(document, position)
    if name.kind is NameKind.VALUE or (definition := name.definition) is None:
        return None
    reasons = [] if name == definition else [Reason("Defined", definition.span.start[0])]
    return Hover(name.span, format_signature(definition.op), [], reasons)
