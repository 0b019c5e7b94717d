"""Short source text of a definition, for hovers, the outline and completion lists."""

from ....parser import REGION_MARKER, Kind, Op, get_alias_body

_MAX_LINES = 12
_MAX_CHARACTERS = 1_200


def format_signature(op: Op) -> str:
    """Return the text of `op` without its regions and location, truncated if it is long."""
    template = op.template
    end = (
        template.region_starts[0]
        if template.region_starts and not template.is_generic
        else len(template.text)
    )
    text = op.get_text(0, end).replace(REGION_MARKER, "{…}")
    head, *rest = text[:_MAX_CHARACTERS].rstrip().split("\n")
    lines = [head, *(f"    {line.strip()}" for line in rest[: _MAX_LINES - 1])]
    is_truncated = len(text) > _MAX_CHARACTERS or len(rest) >= _MAX_LINES
    return "\n".join(lines) + (" …" if is_truncated else "")


def get_definition_detail(op: Op) -> str:
    """Return the truncated body of `op` if it defines an alias, and otherwise its op name."""
    if op.kind is not Kind.ALIAS:
        return op.template.name
    start, end = get_alias_body(op)
    text = " ".join(op.get_text(start, min(end, start + 200)).split())
    return text if len(text) <= 80 else text[:79] + "…"
