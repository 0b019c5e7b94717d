"""Definition and hover on locations."""

import pytest

TEXT = """\
#loc1 = loc("kernel.py":3:5)
test.a loc("kernel.py":7:2 to :9)
test.b loc(callsite(#loc2 at "kernel.py":9:1))
test.c loc(fused<"x">[unknown, #loc1])
test.d loc("absent.py":1:1)
#loc2 = loc("name"(#loc1))
"""


def request_at(editor, tmp_path, feature, line, word):
    (tmp_path / "kernel.py").touch()
    file = editor.open_file(TEXT, (tmp_path / "ir" / "a.mlir").as_uri())
    position = {"line": line, "character": TEXT.splitlines()[line].index(word) + 1}
    return file.request_feature(feature, position=position)


@pytest.mark.parametrize(
    ("line", "word", "expected"),
    [
        (0, "#loc1", [(2, 4)]),
        (1, "loc(", [(6, 1)]),
        (2, "callsite", [(2, 4), (8, 0)]),
        (2, "#loc2", [(2, 4)]),
        (2, "kernel", [(8, 0)]),
        (3, "fused", [(2, 4)]),
        (4, "absent", []),
    ],
)
def test_definition_opens_the_source(editor, tmp_path, line, word, expected):
    locations = request_at(editor, tmp_path, "definition", line, word) or []
    assert [tuple(each["range"]["start"].values()) for each in locations] == expected
    assert all(each["uri"] == (tmp_path / "kernel.py").as_uri() for each in locations)


def test_hover_links_to_a_file_that_exists(editor, tmp_path):
    hover = request_at(editor, tmp_path, "hover", 3, "#loc1")["contents"]["value"]
    assert f"Source: [kernel.py:3:5]({(tmp_path / 'kernel.py').as_uri()}#L3,5)" in hover


def test_hover_says_that_a_file_is_missing(editor, tmp_path):
    hover = request_at(editor, tmp_path, "hover", 4, "loc(")["contents"]["value"]
    assert hover == "- Source: absent.py:1:1 (file not found)"
