"""The text edits that remove the mask of a `vector` access, or set its `in_bounds`."""

from collections.abc import Iterator, Sequence

from ..traits import Trait
from ..tree import Op
from .cursor import Cursor
from .parsed_op import Offsets, ParsedOp
from .queries import parse_op
from .syntax import parse_attributes_and_colon

Replacement = tuple[Offsets, str]
"""A range of an op template, and its new text."""


def get_unmasked_name(op: Op) -> str:
    """Return the name of the op that equals the masked load or store `op` if all lanes are set."""
    return "vector.store" if Trait.WRITE in parse_op(op).traits else "vector.load"


def is_constant_mask(op: Op) -> bool:
    parsed = parse_op(op)
    return Trait.CONSTANT_LIKE in parsed.traits or parsed.name == "vector.constant_mask"


def remove_transfer_mask(op: Op) -> Iterator[Replacement]:
    """Yield the edits that remove the mask of the transfer `op`."""
    parsed, template = parse_op(op), op.template
    mask = template.values[parsed.get_operand("mask")]
    yield (template.text.rindex(",", 0, mask.start), mask.end), ""
    if parsed.signature:
        types = parsed.signature.each_operand_type
        yield (types[-2][1], types[-1][1]), ""
        start, end = parsed.spans["operandSegmentSizes"]
        sizes = ", ".join(str(len(segment)) for segment in (*parsed.segments[:-1], ()))
        is_array = template.text.startswith("array", start)
        yield (
            (start, end),
            f"array<i32: {sizes}>" if is_array else f"dense<[{sizes}]> : vector<4xi32>",
        )


def convert_to_unmasked(op: Op) -> Iterator[Replacement]:
    """Yield the edits that turn the masked load or store `op` into a plain one."""
    parsed, template = parse_op(op), op.template
    base, mask, vector = (template.values[parsed.operands[index]] for index in (0, -2, -1))
    is_store, name = Trait.WRITE in parsed.traits, get_unmasked_name(op)
    types = _find_operand_types(op)
    yield (template.name_start, template.name_end), f'"{name}"' if parsed.signature else name
    yield (template.text.rindex(",", 0, mask.start), vector.end), ""
    if is_store:
        yield (base.start, base.start), f"{op.get_text(vector.start, vector.end)}, "
    if parsed.signature:
        yield (types[-3][1], types[-1][1]), ""
        if is_store:
            yield (types[0][0], types[0][0]), f"{op.get_text(*types[-1])}, "
    else:
        # The custom form of a load ends in `mask type, pass-through type into result type`.
        yield (types[1][0], types[2][0]), ""
        if not is_store:
            yield (types[2][1], len(template.text.rstrip())), ""


def format_booleans(values: Sequence[bool]) -> str:
    return f"[{', '.join('true' if each else 'false' for each in values)}]"


def set_in_bounds(op: Op, in_bounds: Sequence[bool]) -> Replacement:
    """Return the edit that gives the transfer `op` the attribute `in_bounds`."""
    parsed, template = parse_op(op), op.template
    value = format_booleans(in_bounds)
    if span := parsed.get_span("in_bounds"):
        return span, value
    if parsed.entries:
        start = parsed.entries[0].start
        return (start, start), f"in_bounds = {value}, "
    if parsed.dictionary:
        return parsed.dictionary, f"{{in_bounds = {value}}}"
    cursor = Cursor(template, template.values[parsed.operands[-1]].end)
    cursor.accept_token("]")
    return (cursor.end, cursor.end), f" {{in_bounds = {value}}}"


def _find_operand_types(op: Op) -> Sequence[Offsets]:
    """Return the offsets of the operand types that the masked access `op` writes."""
    parsed, template = parse_op(op), op.template
    if parsed.signature:
        return parsed.signature.each_operand_type
    cursor = Cursor(template, template.values[parsed.operands[-1]].end)
    parse_attributes_and_colon(cursor, ParsedOp(parsed.name, parsed.text))
    types = cursor.parse_separated(lambda: (cursor.position, cursor.parse_type()))
    return [(start, start + len(text)) for start, text in types]
