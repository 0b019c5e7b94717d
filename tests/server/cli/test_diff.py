import random
import subprocess

from mlir_lens.parser import Document, Span, TextEdit
from mlir_lens.server.cli.diff import format_unified_diff
from tests.support.tools import require_program


def generate_edits(rng, document):
    positions = [
        (line, column)
        for line in range(document.line_count)
        for column in range(len(document.get_line(line)) + 1)
    ]
    starts = sorted(rng.sample(range(len(positions)), 4))
    return [
        TextEdit(
            Span(positions[start], positions[min(start + rng.randrange(5), following - 1)]),
            rng.choice(["", "X", "X\n", "\nX", "X\r\nY"]),
        )
        for start, following in zip(starts, [*starts[1:], len(positions)], strict=True)
    ]


def test_patch_applies_the_diff_of_any_edits(tmp_path):
    rng, patch, expected = random.Random(0), "", {}
    for number in range(300):
        ends = rng.choice([["\n"], ["\r\n"], ["\n", "\r\n", "\r"]])
        text = "".join(f"{line}{rng.choice(ends)}" for line in range(rng.randrange(3, 40)))
        text += rng.choice(["", "last"])
        document = Document(text)
        edits = [
            edit
            for edit in generate_edits(rng, document)
            if edit.text != document.get_text(edit.span)
        ]
        for edit in reversed(edits):
            document.apply_edit(*edit)
        name = rng.choice(["plain", "a space", 'a "quote"', "a\ttab"]) + str(number)
        if document.text != text:
            (tmp_path / name).write_bytes(text.encode())
            expected[name] = document.text.encode()
            patch += format_unified_diff(name, text, edits, is_colored=False)
    command = [require_program("patch"), "-p0", "--fuzz=0", "--binary", "--quiet"]
    subprocess.run(command, input=patch.encode(), cwd=tmp_path, check=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == expected
