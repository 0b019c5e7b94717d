"""Helper for the warning tests. `// <- code: text` marks each line with an expected warning."""

import re
import textwrap

from .errors import get_diagnostics

HEADER = (
    "func.func @f(%n: index, %x: i32, %c: i1, %f: f32, %v: vector<16xf32>,"
    " %m: memref<100xf32>, %t: tensor<100xf32>, %grid: memref<8x100xf32>) {"
)
MARK = re.compile(r"// <- ([\w-]+)(?:: (.*))?")


def check_warnings(body, aliases=""):
    """Assert that `body` has exactly the marked warnings and dead-code hints. `%c4` is index 4."""
    constants = [
        f"%c{number} = arith.constant {number} : index"
        for number in sorted(set(re.findall(r"%c(-?\d+)\b", body)))
    ]
    lines = [aliases, HEADER, *constants, *textwrap.dedent(body).split("\n"), "return", "}"]
    diagnostics = get_diagnostics("\n".join(lines))
    assert [each for each in diagnostics if each.severity == "error"] == []
    diagnostics = [
        each for each in diagnostics if each.severity == "warning" or each.is_unnecessary
    ]
    marks = {index: mark for index, line in enumerate(lines) if (mark := MARK.search(line))}
    expected = [(index, mark[1]) for index, mark in marks.items()]
    assert sorted((each.span.start[0], each.code) for each in diagnostics) == expected, diagnostics
    for each in diagnostics:
        assert (marks[each.span.start[0]][2] or "") in each.message
    return diagnostics
