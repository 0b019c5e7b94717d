"""Helpers for the error tests. `«…»` marks the token of each expected error."""

import re
import textwrap

from mlir_lens.analysis.ide.diagnostics.driver import compute_diagnostics
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document


def get_diagnostics(text, ignored_codes=frozenset()):
    analysis = Analysis(Document(text))
    return [each for batch in compute_diagnostics(analysis, ignored_codes) for each in batch]


def get_errors(text):
    return sorted(each for each in get_diagnostics(text) if each.severity == "error")


def strip_markers(text):
    return re.sub("[«»]", "", textwrap.dedent(text))


def wrap_in_function(body):
    header = "func.func @f(%n: index, %x: i32, %c: i1, %m: memref<8x8xf32>) {"
    return f"{header}\n{textwrap.indent(textwrap.dedent(body).strip(), '  ')}\n  return\n}}\n"


def check_errors(marked, *codes):
    """Assert that the only errors are `codes`, on the tokens that `marked` marks."""
    lines = strip_markers(marked).split("\n")
    errors = get_errors(strip_markers(marked))
    for each in reversed(errors):
        for (line, column), mark in ((each.span.end, "»"), (each.span.start, "«")):
            lines[line] = lines[line][:column] + mark + lines[line][column:]
    assert "\n".join(lines) == textwrap.dedent(marked), errors
    assert [each.code for each in errors] == list(codes)
    return errors
