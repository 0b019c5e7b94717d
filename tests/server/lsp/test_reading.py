"""How hover, hints, symbols, tokens and completion reach the editor."""

import pytest

from mlir_lens.server.lsp.capabilities import TOKEN_TYPES

from .editor import Editor
from .samples import ALIGNED, build_long_function

SUM = """\
func.func @f(%n: index) {
  %row = affine.apply affine_map<(d0) -> (d0 * 64)>(%n)
  %column = affine.apply affine_map<(d0) -> (d0 * 4)>(%n)
  %‸offset = arith.addi %row, %column : index
  return
}
"""
NESTED = (
    "module @a {\n  module @b {\n    func.func @f() {\n    }\n  }\n  func.func @g() {\n  }\n}\n"
)


def decode_tokens(file, data):
    line = column = 0
    for index in range(0, len(data), 5):
        lines, columns, length, number, _ = data[index : index + 5]
        line, column = line + lines, (0 if lines else column) + columns
        start, end = ({"line": line, "character": at} for at in (column, column + length))
        yield file.get_text({"start": start, "end": end}), [*TOKEN_TYPES.values()][number]


def get_symbol_tree(symbols):
    return {symbol["name"]: get_symbol_tree(symbol["children"]) for symbol in symbols}


def test_a_hover_opens_with_the_type_and_links_its_reasons(editor):
    file = editor.open_file(SUM)
    hover = file.get_hover()
    assert hover.startswith("```mlir\n%offset : index\n%offset = %n * 68\n```")
    assert f"({file.uri}#L3)" in hover


def test_hover_on_the_name_of_an_access_has_its_alignment_and_its_operands(editor):
    hover = editor.open_file("""\
func.func @f(%i: index) {
  %m = memref.alloc() {alignment = 64} : memref<4x100xf32>
  %c0 = arith.constant 0 : index
  %v = vector.lo‸ad %m[%i, %c0] : memref<4x100xf32>, vector<8xf32>
  return
}""").get_hover()
    assert hover.index("16-byte aligned") < hover.index("Operands:")


def test_lines_are_only_named_where_a_link_would_not_work(editor):
    assert "(line 3)" in editor.open_file(SUM, uri="untitled:Untitled-1").get_hover()
    with Editor() as neovim:
        assert (
            "(line 3)"
            in neovim.start_session(clientInfo={"name": "Neovim"}).open_file(SUM).get_hover()
        )


def test_a_hover_on_a_symbol_keeps_its_name_in_the_code_block(editor):
    hover = editor.open_file('func.func private @"```*a*"()\ntest.call @‸"```*a*"').get_hover()
    assert hover.startswith('````mlir\nfunc.func private @"```*a*"()\n````')


def test_no_hover_on_blank_space(editor):
    assert editor.open_file(ALIGNED.replace("‸", "") + "\n‸").get_hover() is None


def test_an_editor_with_few_capabilities_gets_plain_answers():
    with Editor() as editor:
        editor.start_session({"textDocument": {"hover": {"contentFormat": ["plaintext"]}}})
        file = editor.open_file(SUM)
        contents = file.request_at_cursor("hover")["contents"]
        assert contents["kind"] == "plaintext"
        assert contents["value"].startswith("%offset : index\n") and "(line 3)" in contents["value"]
        assert list(file.request_at_cursor("rename", newName="sum")["changes"]) == [file.uri]
        symbols = editor.open_file(NESTED).request_feature("documentSymbol")
        assert [symbol.get("containerName") for symbol in symbols] == [None, "a", "b", "a"]


def test_hints_keep_to_the_range(editor):
    file = editor.open_file(SUM)
    hints = file.request_feature(
        "inlayHint", range=file.get_range(file.text.index("affine"), file.cursor)
    )
    assert [hint["label"] for hint in hints] == ["×4"]


def test_the_outline_nests(editor):
    symbols = editor.open_file(NESTED + "func.func private @h()").request_feature("documentSymbol")
    assert get_symbol_tree(symbols) == {"a": {"b": {"f": {}}, "g": {}}, "h": {}}


def test_a_very_deep_outline_lists_everything_within_a_depth_that_editors_read(editor):
    symbols = editor.open_file("module {\n" * 200 + "}\n" * 200).request_feature("documentSymbol")
    depth = 0
    while len(symbols) == 1:
        symbols, depth = symbols[0]["children"], depth + 1
    assert (depth, len(symbols)) == (30, 170)


def test_workspace_symbols_cover_the_open_files(editor):
    first, second = (
        editor.open_file(ALIGNED),
        editor.open_file("func.func private @unaligned()\n" + NESTED),
    )

    def find_symbols(query):
        symbols = editor.request_result("workspace/symbol", {"query": query})
        return [symbol["location"]["uri"] for symbol in symbols]

    assert find_symbols("@ALIGN") == [first.uri, second.uri]
    first.send_close()
    assert find_symbols("align") == [second.uri]


def test_tokens_count_the_editors_units(editor):
    file = editor.open_file('\n"a.b"() {s = "😀", n = 1} // é')
    assert list(decode_tokens(file, file.request_feature("semanticTokens/full")["data"])) == [
        ('"a.b"', "function"),
        ("s", "property"),
        ('"😀"', "string"),
        ("n", "property"),
        ("1", "number"),
        ("// é", "comment"),
    ]


def test_tokens_of_a_range(editor):
    file = editor.open_file(ALIGNED)
    range_ = file.get_range(file.text.index("  return"), file.text.rindex("}"))
    tokens = decode_tokens(file, file.request_feature("semanticTokens/range", range=range_)["data"])
    assert [text for text, _ in tokens] == ["return", "%row", "index"]


def test_a_keystroke_sends_only_the_tokens_near_it(editor):
    file = editor.open_file(build_long_function(3000))
    before = file.request_feature("semanticTokens/full")
    file.replace_text("%v1500 ", "\n%renamed ")
    [edit] = file.request_feature("semanticTokens/full/delta", previousResultId=before["resultId"])[
        "edits"
    ]
    data = before["data"]
    data[edit["start"] : edit["start"] + edit["deleteCount"]] = edit["data"]
    assert data == file.request_feature("semanticTokens/full")["data"]
    assert len(edit["data"]) < 200


def test_an_unknown_result_id_gets_all_tokens(editor):
    file = editor.open_file(ALIGNED)
    answer = file.request_feature("semanticTokens/full/delta", previousResultId="lost")
    assert answer["data"] == file.request_feature("semanticTokens/full")["data"]


def test_completion_replaces_the_typed_part_and_shows_the_fact(editor):
    file = editor.open_file(ALIGNED.replace("‸", "").replace("return %row", "return %r‸"))
    [item] = file.request_at_cursor("completion")["items"]
    assert (item["label"], item["detail"]) == ("%row", "index ×32")
    assert file.get_text(item["textEdit"]["range"]) == "%r"


@pytest.mark.parametrize(("typed", "is_incomplete"), [("%v", True), ("%v29", False)])
def test_a_truncated_list_of_completions_says_so(editor, typed, is_incomplete):
    file = editor.open_file(
        build_long_function(300).replace("‸", "").replace("return", f"return {typed}‸")
    )
    assert file.request_at_cursor("completion")["isIncomplete"] == is_incomplete


def test_op_names_come_from_other_open_files_too(editor):
    other, file = editor.open_file("mine.first"), editor.open_file("mine.‸")

    def get_completion_labels():
        labels = [item["label"] for item in file.request_at_cursor("completion")["items"]]
        return [label for label in labels if label.startswith("mine")]

    assert get_completion_labels() == ["mine.first"]
    other.replace_text("first", "second")
    assert get_completion_labels() == ["mine.second"]
