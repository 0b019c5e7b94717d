import pytest

from mlir_lens.analysis.rewrites.fix_all import fix_all

from .checks import build_program, check_fix_all, run_fix_all

BEFORE = build_program("""
    #map = affine_map<(d0) -> (d0 + d0)> // größe 大小 \udcff
    %r = affine.min affine_map<(d0) -> (d0, d0 + 1)>(%x)
    %s = affine.min affine_map<(d0) -> (4, // four
                                        8)>(%r)
    memref.store %s, %m[%r] : memref<?xindex>
    """)
AFTER = build_program("""
    #map = affine_map<(d0) -> (d0 * 2)> // größe 大小 \udcff
    // four
    memref.store %c4, %m[%x] : memref<?xindex>
    """)
FOLDABLE = "%r = affine.min affine_map<() -> (4, 8)>()"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("  ", "\t"),
        lambda text: text.rstrip(),
    ],
    ids=["plain", "crlf", "cr", "bom", "tabs", "no final newline"],
)
def test_line_endings_and_encoding_are_preserved(save):
    assert run_fix_all(save(BEFORE)) == save(AFTER)


@pytest.mark.parametrize("text", ["", "\n", "// -----\n", "// nothing"])
def test_a_file_without_ops(text):
    assert fix_all(text) == (text, 0, [])


@pytest.mark.parametrize(
    "mistake",
    ["%s = arith.addi (%x", "%s = arith.addi %x %y : index", "#bad = affine_map<(d0) -> (d0 +)>"],
)
def test_a_section_with_a_syntax_error_is_skipped_and_reported(mistake):
    broken = build_program(f"{FOLDABLE}\n{mistake}")
    result = fix_all(f"{BEFORE}// -----\n{broken}// -----\n{BEFORE}")
    assert result.text == f"{AFTER}// -----\n{broken}// -----\n{AFTER}"
    assert result.skipped == [BEFORE.count("\n")]


def test_fixes_are_counted():
    assert fix_all(build_program(f"{FOLDABLE}\n{FOLDABLE.replace('%r', '%s')}")).count == 2


@pytest.mark.parametrize(
    "snippet",
    [
        f"{FOLDABLE} // mlir-lens: ignore[fold-min-max]",
        f"// mlir-lens: ignore[fold-min-max]\n{FOLDABLE}",
        f"// expected-error @+1 {{{{on purpose}}}}\n{FOLDABLE}",
        "%r = arith.minsi %x, %x : index\nmy.use %r // expected-error {{on purpose}}",
        "// expected-error @+2 {{on purpose}}\n%r = arith.minsi %x, %x : index\nmy.op",
    ],
)
def test_suppressed_lines_are_unchanged(snippet):
    check_fix_all(snippet)


def test_a_fix_does_not_name_a_value_that_another_deletes():
    check_fix_all(
        """
        %r = arith.minsi %x, %x : index
        %s = arith.maxsi %r, %r : index
        %t = affine.apply affine_map<(d0) -> (d0 + 1)>(%s)
        %u = affine.apply affine_map<(d0) -> (d0 - 1)>(%t)
        memref.store %u, %m[%s] : memref<?xindex>
        """,
        "memref.store %x, %m[%x] : memref<?xindex>",
    )


def test_fixes_depend_on_the_index_width():
    text = build_program("""
        %wide = arith.index_castui %word : i32 to index
        %r = arith.cmpi sge, %wide, %c0 : index
        """)
    assert "%r = arith.constant true" in run_fix_all(text)
    assert run_fix_all(text, index_width=32) == text


def test_a_later_round_still_sees_the_calls_in_other_sections():
    text = """
        // RUN: mlir-opt %s
        func.func private @lane(%x: index) -> index {{
          %c4 = arith.constant 4 : index
          %k = {} : index
          %r = arith.remui %x, %k : index
          return %r : index
        }}
        func.func @aligned() -> index {{
          %c8 = arith.constant 8 : index
          %r = call @lane(%c8) : (index) -> index
          return %r : index
        }}
        // -----
        func.func @any(%x: index) -> index {{
          %r = call @lane(%x) : (index) -> index
          return %r : index
        }}
        """
    result = run_fix_all(build_program(text.format("arith.minsi %c4, %c4")))
    assert "%r = arith.remui %x, %c4 : index" in result
