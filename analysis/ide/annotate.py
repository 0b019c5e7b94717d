"""Annotates probe ops as IREE's divisibility test pass does, so that its lit tests apply."""

from ...parser import Op, Span, TextEdit, resolve_valid_use
from ...parser.ops import Trait, find_ops_with_trait, parse_op
from ..session.analysis import Analysis


def annotate_probes(analysis: Analysis) -> list[TextEdit]:
    """Return the edits that set the `divisibility` attribute of every probe op."""
    return [
        _annotate_probe(op, _format_divisibility(analysis, op))
        for section in analysis.document.sections
        for op in find_ops_with_trait(section.walk_ops(), Trait.DIVISIBILITY_PROBE)
        if _is_well_formed(op)
    ]


def _is_well_formed(probe: Op) -> bool:
    parsed = parse_op(probe)
    return bool(parsed.signature and parsed.operands) and not probe.has_parse_error


def _format_divisibility(analysis: Analysis, probe: Op) -> str:
    value = resolve_valid_use(probe, parse_op(probe).operands[0])
    if value is not None and analysis.has_no_value(value):
        return "uninitialized"
    value_range = value and analysis.get_fact(value, assumed=True)
    udiv, sdiv = (
        (value_range.unsigned.divisor, value_range.signed.divisor) if value_range else (1, 1)
    )
    return f"udiv = {udiv}, sdiv = {sdiv}"


def _annotate_probe(probe: Op, divisibility: str) -> TextEdit:
    parsed, entry = parse_op(probe), f'divisibility = "{divisibility}"'
    for name, start, end in parsed.entries:
        if name == "divisibility":
            return TextEdit(probe.get_span(start, end), entry)
    if parsed.dictionary is not None:
        start, end = parsed.dictionary
        is_empty = not parsed.text[start + 1 : end - 1].strip()
        return _insert_text(probe, start + 1, entry if is_empty else f"{entry}, ")
    assert parsed.signature is not None
    prefix = parsed.text[: parsed.text.rindex(":", 0, parsed.signature.operand_types[0])].rstrip()
    return _insert_text(probe, len(prefix), f" {{{entry}}}")


def _insert_text(op: Op, offset: int, text: str) -> TextEdit:
    position = op.get_span(offset, offset).start
    return TextEdit(Span(position, position), text)
