"""The outline, folds and selections."""

from mlir_lens.analysis.ide.navigation.folding import compute_folding_ranges
from mlir_lens.analysis.ide.navigation.outline import build_outline
from mlir_lens.analysis.ide.navigation.selection import compute_selection_ranges

from .checks import flatten_batches, parse_snippet


def render_outline(snippet):
    entries = flatten_batches(build_outline(parse_snippet(snippet)[0]))
    return ["  " * entry.depth + f"{entry.kind.name} {entry.name}" for entry in entries]


def get_folded_lines(snippet):
    return sorted(
        fold[:2] for fold in flatten_batches(compute_folding_ranges(parse_snippet(snippet)[0]))
    )


def get_selected_texts(snippet):
    document, cursor, _ = parse_snippet(snippet)
    return [document.get_text(span) for span in compute_selection_ranges(document, cursor)]


def test_the_outline_lists_definitions_and_no_uses():
    assert render_outline("""
        #map = affine_map<(d0) -> (d0)>
        !tile = vector<4xf32>
        #loc = loc("a":1:1)
        module {
          memref.global "private" @table : memref<4xf32>
          func.func @"a b"() {
            func.call @external() : () -> ()
          }
          "func.func"() <{sym_name = "external"}> ({}) : () -> ()
        }
        // -----
        func.func private @next()
    """) == [
        "ATTRIBUTE_ALIAS #map",
        "TYPE_ALIAS !tile",
        "MODULE module",
        "  GLOBAL table",
        "  FUNCTION a b",
        "  FUNCTION external",
        "FUNCTION next",
    ]


def test_the_outline_of_a_dump_names_each_pass_and_what_it_ran_on():
    assert render_outline("""
        // -----// IR Dump After CSE (cse) ('func.func' operation: @f) //----- //
        module @m {
        }
        // -----// IR Dump Before CanonicalizerPass: canonicalize //----- //
        func.func @g() {
        }
        // -----// IR Dump After Inliner (inline) //----- //
        module {
          func.func @h() {
          }
        }
    """) == [
        "PASS 1. After CSE (cse) on @f",
        "  MODULE m",
        "PASS 2. Before CanonicalizerPass (canonicalize) on @g",
        "  FUNCTION g",
        "PASS 3. After Inliner (inline) on @h in module",
        "  MODULE module",
        "    FUNCTION h",
    ]


def test_regions_and_blocks_fold_up_to_their_closing_brace():
    assert get_folded_lines("""
        func.func @f() {
          scf.if %c {
            test.a
          } else {
            test.b
          }
        ^next:
          test.one_line { test.c }
        }
    """) == [(0, 7), (1, 2), (3, 4), (6, 7)]


def test_sections_comments_aliases_and_long_ops_fold():
    assert get_folded_lines("""
        // one
        // two
        #a = 1
        #b = 2
        // -----
        // alone
        test.op {a = 1,
                 b = 2}

    """) == [(0, 1), (2, 3), (4, 7), (6, 7)]


def test_a_selection_grows_through_brackets_and_regions():
    op = "%r = affine.apply affine_map<(d0) -> (d0 + 1)>(%a)"
    body = f"{op}\n  return"
    assert get_selected_texts(f"func.func @f() {{\n  {body}\n}}\n".replace("(d0 +", "(d‸0 +"))[
        :-1
    ] == [
        "d0",
        "d0 + 1",
        "(d0 + 1)",
        "(d0) -> (d0 + 1)",
        "<(d0) -> (d0 + 1)>",
        op,
        body,
        f"{{\n  {body}\n}}",
        f"func.func @f() {{\n  {body}\n}}",
    ]


def test_an_empty_file_has_an_empty_selection():
    assert get_selected_texts("‸") == [""]
