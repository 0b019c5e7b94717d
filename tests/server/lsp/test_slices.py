"""A long request delays no other. The server runs one step in each slice, so no test is timed."""

import pytest
from lsprotocol import types

from tests.support.programs.lowered import format_cycle, format_guards

from .editor import Editor, ResponseError, build_server_command

_ONE_STEP_PER_SLICE = "from mlir_lens.server.lsp import scheduler\nscheduler.SLICE_SECONDS = 0"
_SMALL_FUNCTION = "func.func @f() {\n  %‸c = arith.constant 8 : index\n  return\n}"


@pytest.fixture(scope="module")
def stepping_editor():
    with Editor(build_server_command(_ONE_STEP_PER_SLICE)) as editor:
        yield editor.start_session()


def start_request(file, feature):
    line = file.get_range(file.text.index("%last"), file.cursor)
    return file.send_request(
        feature, position=line["end"], range=line, context={"diagnostics": [], "triggerKind": 1}
    )


@pytest.mark.parametrize("text", [format_guards(300), format_cycle(300)], ids=["guards", "cycle"])
@pytest.mark.parametrize("feature", ["hover", "inlayHint", "codeAction", "completion"])
def test_another_file_is_served_during_a_request_that_can_then_be_cancelled(
    stepping_editor, feature, text
):
    editor, cursor = stepping_editor, text.index("%", text.index("%last") + 1) + 1
    editor.reset_state()
    with editor.batch_writes():
        small = editor.open_file(_SMALL_FUNCTION)
        large = editor.open_file(f"{text[:cursor]}‸{text[cursor:]}")
        slow = start_request(large, feature)
        quick = small.send_request("hover", position=small.get_position(small.cursor))
        editor.send_notification("$/cancelRequest", {"id": slow})
    assert "Always 8" in editor.wait_for_result(quick)["contents"]["value"]
    with pytest.raises(ResponseError) as error:
        editor.wait_for_result(slow)
    assert error.value.code == types.LSPErrorCodes.RequestCancelled
    assert editor.wait_for_result(start_request(large, feature)) is not None
