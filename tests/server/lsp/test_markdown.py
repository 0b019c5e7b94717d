import pytest

from mlir_lens.server.lsp.markdown import escape_paragraph, format_code_block, format_line_link


@pytest.mark.parametrize(
    "text",
    [
        "`%a_b` is in [0, 56], as `d0 * 4 < s0`",
        "0 <= i < 8 and 2 * n",
        "the in_bounds of a & b",
        "`memref<4x*xf32>` and `[a](b)`",
    ],
)
def test_ordinary_words_get_no_backslashes(text):
    assert escape_paragraph(text) == text


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("[a](b) ![c](d)", r"[a]\(b) ![c]\(d)"),
        ("<b>bold</b> &amp;", r"\<b>bold\</b> \&amp;"),
        ("*a* _b_ ~c~", r"\*a\* \_b\_ \~c\~"),
        ("`a`*b*`", r"`a`\*b\*\`"),
        ("# a\nb\\", r"\# a b\\"),
    ],
)
def test_markup_stays_text(text, escaped):
    assert escape_paragraph(text) == escaped


def test_code_cannot_close_its_block():
    assert format_code_block('@"```"') == '````mlir\n@"```"\n````'


def test_a_link_survives_any_file_name():
    assert (
        format_line_link("file:///a%20b/c (1).mlir", 0)
        == "[line 1](file:///a%20b/c%20%281%29.mlir#L1)"
    )
