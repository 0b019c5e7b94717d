"""Application of a list of text edits."""

import random

import pytest

from mlir_lens.parser import Document, Span, TextEdit, apply_text_edits, apply_text_edits_to_chunks


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_edit_list_equals_single_edits_in_reverse_order(newline):
    rng = random.Random(0)
    lines = ["ab", "", "é\f\u2028c", "de"]
    text = newline.join(lines)
    positions = [(n, column) for n, line in enumerate(lines) for column in range(len(line) + 1)]
    for _ in range(200):
        bounds = sorted(rng.choices([*positions, (len(lines), 0)], k=6))
        spans = map(Span, bounds[::2], bounds[1::2])
        edits = [TextEdit(span, rng.choice(["", "x", f"y{newline}z"])) for span in spans]
        document = Document(text)
        clamped = [(Span(*map(document.clamp_position, span)), new) for span, new in sorted(edits)]
        for edit in reversed(clamped):
            document.apply_edit(*edit)
        first, second = sorted(rng.choices(range(len(text) + 1), k=2))
        chunks = [text[:first], text[first:second], text[second:]]
        assert apply_text_edits(text, edits) == document.text
        assert "".join(apply_text_edits_to_chunks(chunks, edits)) == document.text


def test_inserted_text_goes_to_the_chunk_where_its_edit_starts():
    edits = [TextEdit(Span((3, 0), (3, 0)), "y"), TextEdit(Span((0, 1), (2, 1)), "x")]
    chunks = ["ab\n", "cd\n", "ef\n", "gh"]
    assert apply_text_edits_to_chunks(chunks, edits) == ["ax", "", "f\n", "ygh"]
