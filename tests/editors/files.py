"""The files that the editor tests share."""

import json
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
EXTENSION = REPOSITORY / "editors" / "vscode"
MANIFEST = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))
NEOVIM_PLUGIN = REPOSITORY / "editors" / "neovim"

# A hint and a fix follow `é🙂` on one line, where bytes, UTF-16 units and code points all differ.
SAMPLE = Path(__file__).with_name("sample.mlir")
TEXT = SAMPLE.read_text(encoding="utf-8")
TEXT_AFTER_FOLD = TEXT.replace(
    "affine.min affine_map<(d0) -> (64 - d0, 16)>(%i)", "arith.constant 16 : index"
)
TEXT_AFTER_FIX_ALL = TEXT_AFTER_FOLD.replace("(d0 mod 35) mod 5", "d0 mod 5")


DUMP = """\
// -----// IR Dump After CSE (cse) //----- //
func.func @f(%n: index) -> index {
  %before = affine.apply affine_map<(d0) -> (d0 * 8)>(%n)
  return %before : index
}

// -----// IR Dump After LowerAffine (lower-affine) //----- //
func.func @f(%n: index) -> index {
  %c8 = arith.constant 8 : index
  %after = arith.muli %n, %c8 overflow<nsw> : index
  return %after : index
}
"""


def write_script(path, body):
    """Write an executable shell script with `body` to `path`, and return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", encoding="utf-8")
    path.chmod(0o755)
    return path
