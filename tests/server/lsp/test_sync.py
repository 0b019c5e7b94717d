"""Buffers follow the editor's text, however it counts columns and ends lines."""

import pytest

from mlir_lens.server.lsp.columns import get_column_at

from .editor import Editor, encode_frame
from .samples import ALIGNED, WITH_TYPO

WIDE = """\
func.func @"é😀"(%n: index) {
  "ü.😀"() : () -> ()  %‸row = affine.apply affine_map<(d0) -> (d0 * 32)>(%n)
  "日本.語"(%row, %rox) : (index, index) -> ()
  return
}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_columns_are_in_the_agreed_units(encoding):
    with Editor() as editor:
        file = editor.start_session(encoding=encoding).open_file(WIDE)
        assert editor.encoding == encoding
        assert file.get_text(file.request_at_cursor("hover")["range"]) == "%row"
        assert [file.get_text(each["range"]) for each in file.wait_for_diagnostics()] == ["%rox"]
        file.replace_text("* 32", "* 64")
        file.replace_text("%rox", "%row")
        assert file.get_hints() == {"%row": "×64"}
        file.apply_workspace_edit(file.request_at_cursor("rename", newName="r"))
        assert file.text.count("%r") == 3 and "%row" not in file.text
        assert file.wait_for_codes() == []


@pytest.mark.parametrize(
    ("offset", "encoding", "column"),
    [(2, "utf-16", 1), (3, "utf-16", 2), (4, "utf-8", 1), (5, "utf-8", 2), (99, "utf-8", 3)],
)
def test_an_offset_inside_a_character_means_its_start(offset, encoding, column):
    assert get_column_at("a😀b", offset, encoding) == column


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\t").rstrip(),
        lambda text: "// \f \x85 \u2028 are no line ends\n" + text,
    ],
)
def test_files_as_people_save_them(editor, save):
    file = editor.open_file(save(ALIGNED))
    file.replace_text("* 32", "* 64")
    assert file.get_hints() == {"%row": "×64"}
    assert file.get_text(file.request_at_cursor("hover")["range"]) == "%row"
    assert file.wait_for_codes() == []


def test_bytes_that_are_not_utf8_in_a_comment(editor):
    file = editor.open_file(ALIGNED)
    change = {"range": file.get_range(len(file.text)), "text": "// ?"}
    params = {"textDocument": {"uri": file.uri, "version": 2}, "contentChanges": [change]}
    message = encode_frame({"method": "textDocument/didChange", "params": params})
    editor.write_bytes(message.replace(b"?", b"\xff"))
    assert file.request_feature("semanticTokens/full")["data"][-3] == len("// ?")
    assert file.get_hints() == {"%row": "×32"}


def test_the_changes_of_one_message_apply_in_order(editor):
    file = editor.open_file("")
    file.text = ALIGNED.replace("‸", "")
    factor = file.text.index("* 32") + 2
    file.send_changes(
        {"text": file.text}, {"range": file.get_range(factor, factor + 2), "text": "48"}
    )
    assert file.get_hints() == {"%row": "×48"}


def test_a_position_past_the_end_means_the_end(editor):
    file = editor.open_file("%a = test.a\ntest.b %a\ntest.c %")
    far = {"line": 99, "character": 99}
    file.send_changes({"range": {"start": far, "end": far}, "text": "a"})
    for position in ({"line": 1, "character": 2**53}, far):
        [location] = file.request_feature("definition", position=position)
        assert location["range"]["start"] == {"line": 0, "character": 0}


def test_closing_clears_the_diagnostics_and_discards_the_text(editor):
    file = editor.open_file(WITH_TYPO)
    assert file.wait_for_codes() == ["undefined-value"]
    file.send_close()
    assert file.wait_for_codes() == []
    file.replace_range(0, 0, " ")
    file.send_save()
    assert file.get_hover() is None


def test_opening_again_replaces_the_text(editor):
    file = editor.open_file(ALIGNED, uri=editor.open_file(WITH_TYPO).uri)
    assert file.wait_for_codes() == []
    assert file.get_hints() == {"%row": "×32"}


@pytest.mark.parametrize("third", ["\xef", "\ufffd"])
def test_bytecode_gets_one_message(editor, third):
    file = editor.open_file(f'ML{third}R\rMLIR22\0{{"%\n\x01(')
    [diagnostic] = file.wait_for_diagnostics()
    assert "bytecode" in diagnostic["message"]
    assert file.request_feature("semanticTokens/full") is None
    file.replace_range(0, len(file.text), ALIGNED.replace("‸", ""))
    assert file.get_hints() == {"%row": "×32"}
