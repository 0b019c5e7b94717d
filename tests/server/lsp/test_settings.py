import pytest

from mlir_lens.server.lsp.settings import parse_settings

from .editor import Editor
from .samples import ALIGNED, WITH_TYPO

WRAPS_AT_32_BITS = """\
%big = arith.constant 65536 : index
%square = arith.muli %big, %big : index
"""


@pytest.mark.parametrize(
    "settings",
    [
        {"mlirLens": {"hints": {"ranges": False}}, "editor": {"tabSize": 2}},
        {"mlirLens.hints.ranges": False},
        {"hints": {"ranges": False}, "verifier": [], "indexWidth": None},
        {"hints.ranges": False, "server": {"command": []}, "trace": {"server": "off"}},
    ],
)
def test_the_settings_formats_of_different_editors(settings):
    assert parse_settings(settings) == ({"hints.ranges": False}, [])


@pytest.mark.parametrize(
    ("settings", "error_message"),
    [
        (
            {"indexWidth": "32"},
            'indexWidth is ignored: expected an integer from 1 to 64, not "3',
        ),
        ({"indexWidth": True}, "indexWidth is ignored"),
        ({"indexWidth": 0}, "indexWidth is ignored"),
        ({"hints": False}, "mlirLens.hints is ignored: expected an object of settings, not false"),
        ({"verifier": {"command": "iree-opt"}}, 'such as ["iree-opt"], not "iree-opt"'),
        ({"verifier": {"timeout": -1}}, "timeout is ignored: expected seconds"),
        ({"hints": {"range": False}}, "mlirLens.hints.range is not a setting"),
        (7, "mlirLens is ignored"),
    ],
)
def test_a_bad_value_is_named(settings, error_message):
    values, [message] = parse_settings(settings)
    assert values == {} and error_message in message


def test_an_unknown_code_is_named_and_the_others_stay_ignored():
    values, [message] = parse_settings({"diagnostics": {"ignore": ["empty-loop", "empty_loop"]}})
    assert "empty-loop" in values["diagnostics.ignore"] and '"empty_loop"' in message


def test_hints_follow_their_settings(editor):
    file = editor.open_file(ALIGNED)
    editor.send_settings({"mlirLens": {"hints": {"divisibility": False}}})
    assert file.get_hints() == {}
    editor.send_settings({"mlirLens": {}})
    assert file.get_hints() == {"%row": "×32"}


def test_facts_follow_the_index_width(editor):
    file = editor.open_file(WRAPS_AT_32_BITS)
    assert file.get_hints() == {"%square": "(always 4294967296)"}
    editor.send_settings({"mlirLens": {"indexWidth": 32}})
    assert file.get_hints() == {"%square": "(always 0)"}


def test_diagnostics_are_pushed_again_without_an_ignored_code(editor):
    file = editor.open_file(WITH_TYPO)
    assert file.wait_for_codes() == ["undefined-value"]
    editor.send_settings({"mlirLens": {"diagnostics": {"ignore": ["undefined-value"]}}})
    assert file.wait_for_codes() == []


def test_a_bad_value_is_shown_once_and_the_others_take_effect(editor):
    file = editor.open_file(ALIGNED)
    for _ in range(2):
        editor.send_settings({"mlirLens": {"indexWidth": "wide", "hints": {"divisibility": False}}})
    assert file.get_hints() == {}
    assert "mlirLens.indexWidth" in editor.wait_for_params("window/showMessage")["message"]
    assert "window/showMessage" not in [message["method"] for message in editor.messages]


def test_pulled_settings_override_the_initial_ones():
    capabilities = {"workspace": {"configuration": True, "inlayHint": {"refreshSupport": True}}}
    with Editor() as editor:
        editor.start_session(capabilities, initializationOptions={"mlirLens": {"indexWidth": 32}})
        assert editor.wait_for_params("workspace/configuration") == {
            "items": [{"section": "mlirLens"}]
        }
        file = editor.open_file(WRAPS_AT_32_BITS)
        assert file.get_hints() == {"%square": "(always 0)"}
        editor.configuration = {"hints": {"constants": False}}
        editor.send_settings(None)
        editor.wait_for_params("workspace/inlayHint/refresh")
        assert file.get_hints() == {}
