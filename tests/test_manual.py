"""The links, op table and examples of the manual match the product."""

import re
import shlex
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

import pytest

from mlir_lens.analysis.dialects.registry import MODELS
from tests.support.tools import require_program

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def get_anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_have_targets(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in get_anchors(target)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_table_of_ops_is_complete():
    page = (ROOT / "docs/analysis.md").read_text(encoding="utf-8")
    listed = [
        f"{dialect}.{name}"
        for dialect, names in re.findall(r"^\| `(\w+)` \| (.*)", page, re.MULTILINE)
        for name in re.findall(r"`([^`]+)`", names)
    ]
    modelled = [name for name, model in MODELS.items() if model.has_transfer_function]
    assert [op for op in modelled if not any(fnmatch(op, each) for each in listed)] == []


def test_the_explain_example_matches_the_output():
    page = (ROOT / "docs/analysis.md").read_text(encoding="utf-8")
    command, expected = re.search(r"(?s)```console\n\$ mlir-lens (.*?)\n(.*?)```", page).groups()
    arguments = [sys.executable, "-m", "mlir_lens.server", *shlex.split(command)]
    assert subprocess.check_output(arguments, cwd=ROOT, encoding="utf-8") == expected


def test_stock_mlir_opt_accepts_the_example():
    example = ROOT / "docs" / "examples" / "tiles.mlir"
    subprocess.run([require_program("mlir-opt-22"), example], check=True, capture_output=True)
