"""The hover and the `.td` location of an op name."""

import re

from ...parser import Document, Kind, Op, Position
from ...parser.ops import MODELLED_NAMES, get_canonical_name, get_definition
from ...parser.ops.schema import ValueSchema
from ...parser.ops.user_ops import get_user_op
from ..checks.diagnostic import get_op_name_span
from .explain.records import Hover, Reason

_QUANTIFIERS = {"?": "optional", "*": "variadic"}
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_CODE_FENCE = re.compile(r"^[ \t]*```[^`\n]*$", re.MULTILINE)


def describe_op_at(document: Document, position: Position) -> Hover | None:
    """Return the hover of the op name at `position`. None if the op has no definition."""
    op = _get_named_op(document, position)
    if op is None:
        return None
    name = get_canonical_name(op)
    definition, user_op = get_definition(name), get_user_op(name)
    schema = user_op.schema if user_op else definition.schema
    if schema is None and name not in MODELLED_NAMES:
        return None
    code, paragraphs = name, []
    if schema and (documentation := schema.documentation):
        code = " ".join([name, *documentation.assembly_format.split()])
        paragraphs = _split_paragraphs(f"{documentation.summary}\n\n{documentation.description}")
    if schema:
        groups = {
            "Operands": list(map(_format_group, schema.operands)),
            "Results": list(map(_format_group, schema.results)),
            "Attributes": [f"`{each.name}`" for each in schema.attributes],
        }
    else:
        groups = {
            "Operands": [f"`{each}`" for each in definition.operands.split()],
            "Results": [f"`{each}`" for each in definition.results.split()],
        }
    reasons = [Reason(f"{title}: {', '.join(items)}") for title, items in groups.items() if items]
    reasons.append(Reason(_describe_model(name)))
    return Hover(get_op_name_span(op), code, list(filter(None, paragraphs)), reasons)


def find_op_record_at(document: Document, position: Position) -> tuple[str, int] | None:
    """Return the `.td` path and zero-based line that define the op name at `position`."""
    op = _get_named_op(document, position)
    user_op = get_user_op(get_canonical_name(op)) if op else None
    if user_op and user_op.path and (documentation := user_op.schema.documentation):
        return user_op.path, max(documentation.line - 1, 0)
    return None


def _get_named_op(document: Document, position: Position) -> Op | None:
    op = document.get_op_at(position)
    if op is None or op.kind is not Kind.OPERATION:
        return None
    start, end = get_op_name_span(op)
    return op if start <= position < end else None


def _split_paragraphs(markdown: str) -> list[str]:
    """Return the paragraphs of `markdown`, and each line of a code block as a code span."""
    paragraphs: list[str] = []
    for index, part in enumerate(_CODE_FENCE.split(markdown)):
        if index % 2:
            paragraphs += (f"`{line.strip()}`" for line in part.splitlines() if line.strip())
        else:
            paragraphs += (" ".join(each.split()) for each in _PARAGRAPH_BREAK.split(part))
    return paragraphs


def _describe_model(name: str) -> str:
    if operation := get_definition(name).operation:
        return f"Modelled as the integer operation `{operation}`"
    summary = "Modelled by mlir-lens" if name in MODELLED_NAMES else "No dedicated model"
    traits = [trait.replace("_", " ") for trait in get_definition(name).traits]
    return f"{summary}. Traits: {', '.join(traits)}" if traits else summary


def _format_group(group: ValueSchema) -> str:
    details = ", ".join(filter(None, (_QUANTIFIERS.get(group.quantifier), group.fixed_type)))
    return f"`{group.name}`" + (f" ({details})" if details else "")
