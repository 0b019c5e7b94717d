import pytest

from mlir_lens.parser import Banner, Document
from mlir_lens.parser.joining import may_be_one_module

from .checks import collect_errors, collect_ops


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("// -----", 2),
        ("  // -----  ", 2),
        ("// -----// IR Dump After CSE (cse) //----- //", 2),
        ("//--- second.mlir", 2),
        ("// ------", 1),
        ("// ----", 1),
        ("//-----", 1),
        ("//--- A heading", 1),
        ("a.b // -----", 1),
    ],
)
def test_section_markers(line, count):
    assert len(Document(f"a.b\n{line}\na.c").sections) == count


@pytest.mark.parametrize(
    ("title", "banner"),
    [
        ("After CSE (cse)", ("CSE", "After", "cse", "", "")),
        ("Before CSEPass: cse", ("CSEPass", "Before", "cse", "", "")),
        ("After Inliner: inline{a=1 b=(c)}", ("Inliner", "After", "inline", "", "")),
        ("After mlir::Mine Failed (my-pass)", ("mlir::Mine", "After", "my-pass", "", "")),
        (
            "After CSE (cse) ('func.func' operation: @f)",
            ("CSE", "After", "cse", "func.func", "@f"),
        ),
        (
            "After CSEPass: cse ('builtin.module' operation)",
            ("CSEPass", "After", "cse", "builtin.module", ""),
        ),
    ],
)
def test_banners(title, banner):
    (section,) = Document(f"// -----// IR Dump {title} //----- //\na.b").sections
    assert section.banner == Banner(*banner)


def test_the_banner_of_older_releases():
    assert Document("// *** IR Dump After CSE ***").sections[0].banner.pass_name == "CSE"


def test_a_split_file_part_in_another_language_is_skipped():
    document = Document("//--- main.c\nint main() { (\n//--- main.mlir\na.b\n")
    assert [op.text for op in collect_ops(document)] == ["a.b"]


def test_a_marker_indented_inside_a_region_gives_no_brace_error():
    assert collect_errors(Document("module {\n  a.b\n  // -----\n  a.c\n}\n")) == []


@pytest.mark.parametrize(
    ("command", "last_line", "count"),
    [("opt %s", "}", 0), ("opt --split-input-file %s", "}", 2), ("opt %s", "", 1)],
)
def test_a_test_that_is_not_split_may_hold_a_marker_in_a_region(command, last_line, count):
    text = f"// RUN: {command}\nmodule {{\na.b\n// -----\na.c\n{last_line}\n"
    assert len(collect_errors(Document(text))) == count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("// RUN: opt %s\na.b", False),
        ("// RUN: opt %s\na.b\n// -----\na.c", True),
        ("// RUN: opt --split-input-file %s\na.b\n// -----\na.c", False),
        ("a.b\n// -----\na.c", True),
        ("a.b\n// -----// IR Dump After CSE (cse) //----- //\na.c", False),
    ],
)
def test_sections_may_be_one_module_unless_split_or_dumped(text, expected):
    assert may_be_one_module(Document(text)) is expected
