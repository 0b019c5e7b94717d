"""Hover: a value's type and facts with their reasons, an alias's body, a symbol's signature."""

from collections.abc import Callable, Iterable
from functools import partial

from lsprotocol import types

from ....analysis.ide import hover as facts
from ....analysis.ide.descriptions import describe_at
from ....analysis.ide.hover import Hover
from ....analysis.solver.preemption import run_query
from .. import markdown
from ..buffer import Buffer
from ..encoding import Json
from ..indexing import index_enclosing_blocks
from ..scheduler import Work
from ..server import Server
from .source_locations import describe_sources


def handle_hover(server: Server, buffer: Buffer, params: types.HoverParams) -> Work[Json | None]:
    position = buffer.decode_position(params.position)
    yield from index_enclosing_blocks(buffer, position)
    warp_count = buffer.settings.warp_count
    hover = yield from run_query(facts.compute_hover, buffer.analysis, position, warp_count)
    description = describe_at(buffer.document, position)
    if hover is None:
        hover = description
    elif description is not None:  # The name of a memory access has both.
        hover.summary.extend(description.summary)
        hover.reasons.extend(description.reasons)
        if description.summary:  # An op with documentation also has its syntax.
            hover = hover._replace(code=f"{hover.code}\n{description.code}")
    span, sources = describe_sources(buffer, position) or (None, [])
    if hover is None:
        if span is None:
            return None
        hover = Hover(span, "", [], [])
    elif len(buffer.document.sections) > 1:
        from .history import summarize_history

        history = yield from summarize_history(server, buffer, hover.span.start)
        hover = hover._replace(reasons=[*hover.reasons, *history])
    if buffer.client.shows_markdown:
        kind, text = types.MarkupKind.Markdown, _format_markdown(hover, buffer)
    else:
        kind, text = types.MarkupKind.PlainText, _format_plain_text(hover)
    contents = {"kind": kind, "value": _join_paragraphs(text, [], sources)}
    return {"contents": contents, "range": buffer.encode_range(hover.span)}


def _format_markdown(hover: Hover, buffer: Buffer) -> str:
    # Editors follow links only into files.
    has_links = buffer.client.hides_link_targets and buffer.uri.startswith("file:")
    format_line = (
        partial(markdown.format_line_link, buffer.uri) if has_links else _format_line_number
    )
    reasons = [
        _format_bullet(markdown.escape_paragraph(text), line, format_line)
        for text, line in hover.reasons
    ]
    return _join_paragraphs(
        hover.code and markdown.format_code_block(hover.code),
        map(markdown.escape_paragraph, hover.summary),
        reasons,
    )


def _format_plain_text(hover: Hover) -> str:
    reasons = [_format_bullet(text, line, _format_line_number) for text, line in hover.reasons]
    return _join_paragraphs(hover.code, hover.summary, reasons)


def _format_line_number(line: int) -> str:
    return f"line {line + 1}"


def _format_bullet(text: str, line: int | None, format_line: Callable[[int], str]) -> str:
    return f"- {text}" if line is None else f"- {text} ({format_line(line)})"


def _join_paragraphs(code: str, summary: Iterable[str], reasons: list[str]) -> str:
    return "\n\n".join(filter(None, (code, *summary, "\n".join(reasons))))
