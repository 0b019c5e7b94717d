"""A user's dialect, loaded through the real `llvm-tblgen`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from mlir_lens.analysis.ide.op_descriptions import describe_op_at, find_op_record_at
from mlir_lens.parser import Document
from mlir_lens.parser.ops import get_declared_type
from mlir_lens.parser.ops.user_ops import set_user_ops
from mlir_lens.server.tablegen import DialectLoader
from tests.parser.ops.test_tablegen import DIALECT
from tests.server.lsp.editor import PUBLISH, Editor
from tests.support.tools import require_program


@pytest.fixture
def settings(tmp_path, monkeypatch):
    tblgen = require_program("llvm-tblgen-22")
    monkeypatch.chdir(tmp_path)
    Path("Shop.td").write_text(DIALECT)
    Path("All.td").write_text('include "Shop.td"\n')
    yield [tblgen], ["All.td"], [str(Path(tblgen).resolve().parents[1] / "include")]
    set_user_ops({})


def test_loaded_op_has_a_hover_and_a_location(settings):
    set_user_ops(DialectLoader().load_ops(*settings).ops)
    document = Document("%r:2 = shop.round up %p : f32")
    assert describe_op_at(document, (0, 9)).summary == ["Rounds a price", "To the given digits."]
    assert find_op_record_at(document, (0, 9)) == (str(Path.cwd() / "Shop.td"), 4)


def test_result_is_cached_until_an_included_file_changes(settings):
    loader = DialectLoader()
    first = loader.load_ops(*settings).ops["shop.round"]
    assert loader.load_ops(*settings).ops["shop.round"] is first
    Path("Shop.td").write_text("def Broken : Missing;\n")
    assert "Shop.td:1:14: error:" in loader.load_ops(*settings).error_message


def test_missing_tool_is_named(settings):
    result = DialectLoader().load_ops(["missing-tblgen"], *settings[1:])
    assert "cannot run missing-tblgen" in result.error_message


def test_check_loads_a_compilation_database(settings):
    (tblgen,), _, (directory,) = settings
    Path("db.yml").write_text(
        f'--- !FileInfo:\n  filepath: "Shop.td"\n  includes: "{directory};"\n'
    )
    Path("a.mlir").write_text("shop.ruond\n")
    options = ["--tablegen-file=db.yml", f"--tablegen-command={tblgen}", "--format=json"]
    command = [sys.executable, "-m", "mlir_lens.server", "check", "a.mlir", *options]
    assert [each["code"] for each in json.loads(subprocess.check_output(command))] == ["unknown-op"]


def test_server_reloads_a_changed_file(settings):
    command, _, directories = settings
    path = Path("Shop.td").resolve()
    tablegen = {"command": command, "files": [str(path)], "includeDirectories": directories}
    with Editor() as editor:
        editor.start_session()
        file = editor.open_file("%p = test.price : f32\n%r:2 = shop.ruond up %p : f32\n")
        editor.send_settings({"tablegen": tablegen})
        while not editor.wait_for_params("textDocument/publishDiagnostics")["diagnostics"]:
            pass
        path.write_text(DIALECT.replace('"round"', '"ruond"'))
        while editor.wait_for_params("textDocument/publishDiagnostics")["diagnostics"]:
            pass
        position = {"line": 1, "character": 9}
        assert "Rounds" in file.request_feature("hover", position=position)["contents"]["value"]
        assert file.request_feature("definition", position=position)[0]["uri"] == path.as_uri()


def test_definition_fixes_a_result_type(settings):
    set_user_ops(DialectLoader().load_ops(*settings).ops)
    op = Document("%rounded, %exact = shop.round up %p : f32").get_op_at((0, 0))
    assert get_declared_type((op, 1, 0)) == "i1"


TYPES = """\
include "mlir/IR/OpBase.td"
include "mlir/IR/AttrTypeBase.td"
def Cart_Dialect : Dialect { let name = "cart"; }
def Cart_Item : TypeDef<Cart_Dialect, "Item"> { let mnemonic = "item"; }
"""
OPS = """\
include "CartTypes.td"
def Cart_CountOp : Op<Cart_Dialect, "count"> {
  let summary = "Counts items";
  let description = [{
    Duplicates count
    once.
    ```mlir
    // Example
    %n = cart.count %a[] : !cart.item
    ```
  }];
  let arguments = (ins Cart_Item:$first, Variadic<Cart_Item>:$others);
  let results = (outs Index:$total);
  let assemblyFormat = "$first `[` $others `]` attr-dict `:` type(operands)";
}
"""


@pytest.fixture
def tablegen(settings):
    command, _, directories = settings
    Path("include").mkdir()
    Path("include/CartTypes.td").write_text(TYPES)
    Path("CartOps.td").write_text(OPS)
    directories = [*directories, "include"]
    return {"command": command, "files": ["Cart*.td"], "includeDirectories": directories}


@pytest.fixture
def editor(tablegen):
    with Editor() as editor:
        yield editor.start_session()


def load_dialects(editor, file, tablegen):
    """Send `tablegen`, and wait until the hover at the cursor of `file` changes."""
    initial_hover = file.get_hover()
    editor.send_settings({"tablegen": tablegen})
    while file.get_hover() == initial_hover:
        editor.wait_for_params(PUBLISH)


def test_hover_without_settings_has_names_and_the_model(editor):
    assert editor.open_file("%a = arith.‸addi %b, %b : i32").get_hover().splitlines()[4:] == [
        "- Operands: `lhs`, `rhs`",
        "- Results: `result`",
        "- Attributes: `overflowFlags`",
        "- Modelled as the integer operation `add`",
    ]


def test_op_with_a_custom_type_and_variadic_operands(editor, tablegen):
    file = editor.open_file(
        "func.func @f(%a: !cart.item) {\n"
        "  %n = cart.‸count %a[%a, %a] : !cart.item, !cart.item, !cart.item\n"
        "  return\n}\n"
    )
    load_dialects(editor, file, tablegen)
    assert file.get_hover().split("\n\n") == [
        "```mlir\ncart.count $first `[` $others `]` attr-dict `:` type(operands)\n```",
        "Counts items",
        "Duplicates count once.",
        "`// Example`",
        "`%n = cart.count %a[] : !cart.item`",
        "- Operands: `first`, `others` (variadic)\n- Results: `total` (index)\n"
        "- No dedicated model",
    ]
    assert file.request_at_cursor("definition")[0]["range"]["start"]["line"] == 1
    file.cursor = file.text.index("%n")
    assert file.get_hover().startswith("```mlir\n%n : index")
    file.replace_text("%n", "%m")
    assert file.wait_for_codes() == []
    file.replace_text("%m", "%m:2")
    assert "result" in file.wait_for_diagnostics()[0]["message"]
    file.replace_text("count", "cuont")
    assert file.wait_for_codes() == ["unknown-op"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [(None, "CartTypes.td:5:14: error:"), (["missing-tblgen"], "cannot run missing-tblgen")],
)
def test_load_failure_is_shown(editor, tablegen, command, expected):
    Path("include/CartTypes.td").write_text(TYPES + "def Broken : Missing;\n")
    editor.send_settings({"tablegen": tablegen | {"command": command or tablegen["command"]}})
    assert expected in editor.wait_for_params("window/showMessage")["message"]


def test_upstream_op_gains_documentation(editor, tablegen):
    file = editor.open_file("%a = arith.‸addi %b, %b : i32")
    path = Path(tablegen["includeDirectories"][0], "mlir/Dialect/Arith/IR/ArithOps.td")
    load_dialects(editor, file, tablegen | {"files": [str(path)]})
    assert file.get_hover().startswith("```mlir\narith.addi $lhs")
    assert file.request_at_cursor("definition")[0]["uri"] == path.as_uri()


@pytest.mark.parametrize("is_saved", [True, False])
def test_loading_keeps_diagnostics_and_the_saved_state(editor, tablegen, is_saved):
    script = "cat > /dev/null; echo run >> runs; echo '<stdin>:2:1: error: rejected' >&2; exit 1"
    verifier = {"command": ["sh", "-c", script]}
    editor.send_settings({"verifier": verifier})
    file = editor.open_file("cart.cuont\ntest.op\nfunc.func @f() {\n  return %undefined : i32\n}\n")
    expected = file.wait_for_codes()
    assert expected == ["undefined-value"]
    file.send_save()
    while "rejected" not in str(diagnostics := file.wait_for_diagnostics()):
        pass
    if is_saved:
        expected = [each["code"] for each in diagnostics]
    else:
        file.replace_text("test.op", "test.edited")
    editor.send_settings({"verifier": verifier, "tablegen": tablegen})
    while "unknown-op" not in (codes := file.wait_for_codes()):
        assert codes == expected
    assert sorted(codes) == sorted([*expected, "unknown-op"])
    assert Path("runs").read_text() == "run\n"


def test_reload_updates_the_result_type_of_an_op_with_an_alias(tablegen):
    text = "!item = !cart.item\n%n, %m = cart.count %a[] : !item\n"
    for constraint, expected in [("Index", "index"), ("I32", "i32")]:
        results = f"{constraint}:$total, AnyType:$other"
        Path("CartOps.td").write_text(OPS.replace("Index:$total", results))
        set_user_ops(DialectLoader().load_ops(*tablegen.values()).ops)
        assert get_declared_type((Document(text).get_op_at((1, 0)), 0, 0)) == expected


def test_hover_of_an_access_has_alignment_and_syntax(editor, tablegen):
    file = editor.open_file(
        "func.func @f(%m: memref<f32>) {\n  %a = memref.‸load %m[] : memref<f32>\n  return\n}"
    )
    assert "Traits: element access" in file.get_hover()
    path = Path(tablegen["includeDirectories"][0], "mlir/Dialect/MemRef/IR/MemRefOps.td")
    load_dialects(editor, file, tablegen | {"files": [str(path)]})
    assert "4-byte aligned\nmemref.load $memref" in file.get_hover()
