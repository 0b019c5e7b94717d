"""Each before and after in docs/fixes.md."""

import re
from pathlib import Path

import pytest

from mlir_lens.analysis.algebra.text import simplify_text

from .checks import build_program, check_edits, walk_actions

PAGE = (Path(__file__).parents[3] / "docs" / "fixes.md").read_text()
EXAMPLES = re.findall(r"^\*\*(.+)\*\*\n\n```diff\n((?:.*\n)+?)```", PAGE, re.MULTILINE)
IDENTITIES = re.findall(r"^\|[^|]*\| `(.+)` \| `(.+)` \|$", PAGE, re.MULTILINE)


def test_all_examples_are_collected():
    assert len(EXAMPLES) == PAGE.count("```diff")
    assert len(IDENTITIES) > 10


@pytest.mark.parametrize(("title", "diff"), EXAMPLES, ids=[title for title, _ in EXAMPLES])
def test_example(title, diff):
    before, after = (
        "\n".join(line[1:] for line in diff.splitlines() if line[0] != other) for other in "+-"
    )
    text = build_program(before)
    offered = {fix.title: fix for fix in walk_actions(text)}
    check_edits(text, offered[title.replace("\\*", "*")].edits, after)


@pytest.mark.parametrize(("before", "after"), IDENTITIES)
def test_identity(before, after):
    assert simplify_text(f"(x, y)[s] -> ({before})") == f"(x, y)[s] -> ({after})"
