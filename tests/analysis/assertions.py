"""Assertions shared by the tests of facts, hints and hovers."""

import re
from textwrap import dedent

from mlir_lens.analysis.ide.hover import compute_hover
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, find_syntax_errors, get_defined_values, get_value_name

CURSOR = "‸"
_EXPECTATION = re.compile(r"(%[\w#]+) is ([^;]+)")
_CONSTANTS = "".join(
    f"%c{n} = arith.constant {n} : index\n" for n in (0, 1, 2, 3, 4, 8, 12, 16, 64, 100)
)


def in_function(body, arguments="%n: index, %m: index, %c: i1, %x: i32"):
    """Wrap `body` in a function with `arguments` and common `index` constants."""
    return f"func.func @f({arguments}) {{\n{_CONSTANTS}{dedent(body)}\nreturn\n}}\n"


def format_range(value_range):
    """Return `unknown`, a constant, or a congruence with the bounds far from the type's limits."""
    if value_range.is_unknown:
        return "unknown"
    modulus, remainder, low, high = value_range.signed
    if modulus == 0:
        return str(remainder)
    threshold = 2 ** (value_range.width - 2)
    bounds = ["" if abs(end) >= threshold else str(end) for end in (low, high)]
    congruence = f"×{modulus}" + f"+{remainder}" * bool(remainder)
    return " ".join([congruence] * (modulus > 1) + ["..".join(bounds)] * any(bounds))


def check_facts(text, index_width=64, is_broken=False):
    """Check each comment of the form `// %v is ×8 0..56; %w is assumed ×3` against its line."""
    analysis = Analysis(Document(dedent(text)), index_width)
    document = analysis.document
    errors = [e for each in document.sections for batch in find_syntax_errors(each) for e in batch]
    assert bool(errors) == is_broken, errors
    expected, actual = [], []
    for line in range(document.line_count):
        for name, expectation in _EXPECTATION.findall(document.get_line(line).partition("//")[2]):
            ops = (op for op in document.walk_line_range(line, line) if op.line == line)
            (value,) = (
                v for op in ops for v in get_defined_values(op) if get_value_name(v) == name
            )
            is_assumed = expectation.startswith("assumed ")
            formatted = "assumed " * is_assumed + format_range(analysis.get_fact(value, is_assumed))
            expected.append((name, expectation.strip()))
            actual.append((name, "unreachable" if analysis.has_no_value(value) else formatted))
    assert expected
    assert actual == expected, actual


def check_body(body, **options):
    check_facts(in_function(body), **options)


def hover_at(text):
    before, _, after = dedent(text).partition(CURSOR)
    position = before.count("\n"), len(before.rpartition("\n")[2])
    return compute_hover(Analysis(Document(before + after)), position)
