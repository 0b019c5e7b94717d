"""After any edits, every answer equals that for a newly opened copy of the text."""

import json
import random
import re
from pathlib import Path

import pytest

from .editor import ResponseError

CASES = sorted((Path(__file__).parents[2] / "cases").glob("*.mlir"))
NAMES = """\
#map = affine_map<(d0) -> (d0 * 8)>
!tile = vector<4xi32>
// CHECK: %[[X:.+]] = %[[X]] é😀
func.func private @scale(%x: index) -> index {
  %y = affine.apply #map(%x)
  return %y : index
}
func.func @main(%c: i1, %t: !tile) -> index {
  %c4 = arith.constant 4 : index
  %s = call @scale(%c4) : (index) -> index
  cf.cond_br %c, ^join(%s : index), ^join(%c4 : index)
^join(%j: index):
  return %j : index
}
"""
INSERTED_TEXTS = [
    *'{}()<>"%#@^:=, 07😀',
    *("\n", "\r\n", "", "", "//", "\n// -----\n", "%c4", "#map", "@scale", "^join", " * 4"),
    "\n// -----// IR Dump After CSE (cse) //----- //\n",
    "\n#map = affine_map<(d0) -> (d0 * 3)>\n",
    "\n%c4 = arith.constant 12 : index\n",
]


def generate_edit(rng, text):
    """Return a random insertion, a changed number, or a deleted or duplicated line."""
    choice = rng.randrange(4)
    found = list(re.finditer(r"\b\d+\b" if choice == 0 else r".*\n", text))
    if choice < 2 and found:
        part = rng.choice(found)
        new = str(rng.choice([0, 1, 3, 16])) if choice == 0 else part[0] * rng.choice([0, 2])
        return *part.span(), new
    start = rng.randint(0, len(text))
    ends = start, min(start + rng.choice([0, 0, 1, 5, 40]), len(text))
    # No position lies between the two characters of a line end.
    return *(at - (text[at - 1 : at + 1] == "\r\n") for at in ends), rng.choice(INSERTED_TEXTS)


def collect_responses(file, offsets):
    found = {
        feature: file.request_feature(feature) for feature in ("documentSymbol", "foldingRange")
    }
    found["hints"] = file.request_feature("inlayHint", range=file.get_range())
    found["fix all"] = file.get_actions(only=["source.fixAll"])
    for offset in offsets:
        file.cursor = offset
        here = found[offset] = {"actions": file.get_actions()}
        for feature in ("hover", "definition", "documentHighlight", "completion"):
            here[feature] = file.request_at_cursor(feature)
        here["selection"] = file.request_feature(
            "selectionRange", positions=[file.get_position(offset)]
        )
        try:
            here["rename"] = file.request_at_cursor("rename", newName="c4")
        except ResponseError as error_info:
            here["rename"] = str(error_info)
    return found


def normalize_response(answer, file):
    text = json.dumps(answer).replace(file.uri, "URI")
    return json.loads(re.sub(r'"version": \d+', '"version": 0', text))


def check_edits(editor, text, rng, count):
    file = editor.open_file(text)
    tokens = file.request_feature("semanticTokens/full")
    for step in range(count):
        file.replace_range(*generate_edit(rng, file.text))
        delta = file.request_feature(
            "semanticTokens/full/delta", previousResultId=tokens["resultId"]
        )
        tokens["resultId"], [edit] = delta["resultId"], delta["edits"]
        tokens["data"][edit["start"] : edit["start"] + edit["deleteCount"]] = edit["data"]

        copy = editor.open_file(file.text)
        names = [name.end() for name in re.finditer(r"[%#@^]", file.text)]
        offsets = rng.sample(names, min(len(names), 3))
        assert normalize_response(collect_responses(file, offsets), file) == normalize_response(
            collect_responses(copy, offsets), copy
        )
        assert tokens["data"] == copy.request_feature("semanticTokens/full")["data"]
        if step == count - 1:
            assert normalize_response(file.wait_for_diagnostics(), file) == normalize_response(
                copy.wait_for_diagnostics(), copy
            )
        copy.send_close()


@pytest.mark.parametrize("seed", range(30))
def test_edited_equals_fresh(editor, seed):
    rng = random.Random(seed)
    case = re.sub(r"(?m)^// [A-Z].*\n", "", rng.choice(CASES).read_text())
    check_edits(editor, NAMES + case, rng, count=8)
