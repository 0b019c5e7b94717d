"""Encodes diagnostics as JSON. A cached one is encoded once, and only its line is filled in."""

from collections.abc import Iterable, Sequence
from sys import intern

from lsprotocol import types

from ...analysis.checks.diagnostic import Diagnostic
from ...analysis.ide.diagnostics.entries import Entry
from ..json_encoder import Fragment, encode_items
from .buffer import Buffer
from .connection import NAME
from .encoding import EncodedArray, Json
from .scheduler import Work

_SEVERITIES = {severity.name.lower(): severity for severity in types.DiagnosticSeverity}


def convert_diagnostic(buffer: Buffer, diagnostic: Diagnostic) -> Json:
    return {"range": buffer.encode_range(diagnostic.span), **_convert_details(buffer, diagnostic)}


def _convert_details(buffer: Buffer, diagnostic: Diagnostic) -> Json:
    converted: Json = {
        "severity": _SEVERITIES[diagnostic.severity].value,
        "code": diagnostic.code,
        "source": NAME,
        "message": diagnostic.message,
    }
    if diagnostic.related:
        converted["relatedInformation"] = [
            {"location": buffer.encode_location(span), "message": message}
            for span, message in diagnostic.related
        ]
    if diagnostic.is_unnecessary:
        converted["tags"] = [types.DiagnosticTag.Unnecessary]
    return converted


def encode_diagnostics(
    buffer: Buffer, batches: Iterable[Sequence[Entry | Diagnostic]], errors: list[Diagnostic]
) -> Work[EncodedArray]:
    """Encode `batches`, and append the errors among them to `errors`."""
    fragments, lines = [], buffer.lines
    for batch in batches:
        texts = []
        for item in batch:
            if not isinstance(item, Entry):
                texts.append(encode_items([convert_diagnostic(buffer, item)]).text)
                errors += [item] if item.severity == "error" else []
                continue
            line = item.op.line
            if item.encoded is None or item.encoded[0] is not lines[line]:
                item.encoded = lines[line], _encode_around_line(buffer, item.locate_diagnostic())
                yield None
            texts.append(str(line).join(item.encoded[1]))
        if texts:
            fragments.append(Fragment(",".join(texts)))
        yield None
    return fragments


def _encode_around_line(buffer: Buffer, diagnostic: Diagnostic) -> tuple[str, str, str]:
    """Return the JSON of a one-line `diagnostic`, split where its line number belongs."""
    start, end = (buffer.encode_position(each)["character"] for each in diagnostic.span)
    details = encode_items([_convert_details(buffer, diagnostic)]).text
    return (
        '{"range":{"start":{"line":',
        intern(f',"character":{start}}},"end":{{"line":'),
        intern(f',"character":{end}}}}},{details[1:]}'),
    )
