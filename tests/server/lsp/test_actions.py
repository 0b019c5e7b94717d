import pytest

from .editor import CAPABILITIES, Editor, ResponseError
from .samples import ALIGNED, FOLDABLE, WITH_TYPO

FIX_ALL = "source.fixAll.mlir-lens"


@pytest.fixture(scope="module")
def resolving():
    support = {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}
    with Editor() as editor:
        yield editor.start_session({**CAPABILITIES, "textDocument": support})


def get_action_kinds(actions):
    return {action["kind"] for action in actions}


def test_a_quick_fix_carries_its_edit_and_its_diagnostic(editor):
    file = editor.open_file(FOLDABLE)
    hints = file.wait_for_diagnostics()
    fix = file.get_actions(diagnostics=hints)[0]
    assert (fix["kind"], fix["isPreferred"], fix["diagnostics"]) == ("quickfix", True, hints)
    file.apply_workspace_edit(fix["edit"])
    assert "%size = arith.constant 532 : index" in file.text


def test_a_misspelling_is_fixed(editor):
    file = editor.open_file(WITH_TYPO)
    file.apply_workspace_edit(file.get_actions()[0]["edit"])
    assert "addi %count, %count :" in file.text


def test_a_fix_that_assumes_is_never_preferred(editor):
    file = editor.open_file(
        """
        func.func @f(%n: index) -> index {
          %c3 = arith.constant 3 : index
          %m = arith.muli %n, %c3 : index
          %r = affine.‸apply affine_map<(d0) -> (d0 mod 3)>(%m)
          return %r : index
        }
        """
    )
    [fix] = file.get_actions(only=["quickfix"])
    assert "isPreferred" not in fix
    assert file.get_actions(only=["source.fixAll"]) == []


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        (None, {"quickfix", "refactor.extract"}),
        (["quickfix"], {"quickfix"}),
        (["refactor"], {"refactor.extract"}),
        (["source"], {FIX_ALL}),
        (["source.fixAll"], {FIX_ALL}),
        ([FIX_ALL, "quickfix"], {FIX_ALL, "quickfix"}),
        (["source.fixAll.other", "source.organizeImports", "quick"], set()),
    ],
)
def test_only_the_requested_kinds_are_offered(editor, only, expected):
    file = editor.open_file(FOLDABLE.replace("‸", "").replace("(1000", "‸(1000"))
    assert get_action_kinds(file.get_actions(only=only)) == expected


def test_fix_all_reaches_every_section_and_then_has_nothing_to_do(editor):
    file = editor.open_file(f"{FOLDABLE}// -----\n{FOLDABLE}")
    [action] = file.get_actions(only=[FIX_ALL])
    file.apply_workspace_edit(action["edit"])
    assert file.text.count("arith.constant 532") == 2
    assert file.get_actions(only=[FIX_ALL]) == []


def test_fix_all_summarizes_fixes_and_skipped_sections(editor):
    [action] = editor.open_file(f"{FOLDABLE}// -----\n%bad = 17\n").get_actions(only=[FIX_ALL])
    assert action["data"]["summary"].startswith("applied 1 fix; left 1 section with a syntax error")


def test_fix_all_skips_a_lit_test_but_quick_fixes_stay(editor):
    file = editor.open_file(f"// RUN: mlir-opt %s\n{FOLDABLE}")
    assert file.get_actions(only=[FIX_ALL]) == []
    assert "has RUN: lines" in editor.wait_for_params("window/showMessage")["message"]
    assert file.get_actions(only=["quickfix"])


def test_clean_code_has_no_quick_fix(editor):
    assert editor.open_file(ALIGNED).get_actions(only=["quickfix"]) == []


def test_an_edit_is_resolved_when_it_is_picked(resolving):
    file = resolving.open_file(FOLDABLE)
    offered = file.get_actions()[0]
    assert "edit" not in offered
    resolved = resolving.request_result("codeAction/resolve", offered)
    file.apply_workspace_edit(resolved.pop("edit"))
    assert resolved == offered and "arith.constant 532" in file.text


@pytest.mark.parametrize(
    "invalidate",
    [
        lambda file: file.replace_text("20 :", "21 :"),
        lambda file: file.send_close(),
        lambda file: file.editor.open_file(file.text.replace("20 :", "21 :"), uri=file.uri),
    ],
)
def test_an_action_for_an_old_text_is_refused(resolving, invalidate):
    file = resolving.open_file(FOLDABLE)
    offered = file.get_actions()[0]
    invalidate(file)
    with pytest.raises(ResponseError, match="has changed"):
        resolving.request_result("codeAction/resolve", offered)


def test_an_action_of_another_server_is_refused(resolving):
    with pytest.raises(ResponseError, match="not offered"):
        resolving.request_result("codeAction/resolve", {"title": "Other", "data": 1})
