import pytest

from mlir_lens.analysis.ide.completion import complete_names, find_used_op_names, get_prefix_at
from mlir_lens.analysis.session.analysis import Analysis

from .checks import flatten_batches, parse_snippet


def get_candidates(snippet):
    document, cursor, _ = parse_snippet(snippet)
    candidates = flatten_batches(
        complete_names(Analysis(document), get_prefix_at(document, cursor))
    )
    return [f"{candidate.text} {candidate.detail}".strip() for candidate in candidates]


def test_values_in_scope_come_nearest_first_with_type_and_fact():
    assert get_candidates("""
        func.func @f(%n: index) {
          scf.if %c {
            %hidden = test.make
          }
          %p:2 = test.make
          affine.for %i = 0 to 64 step 8 {
            %own = arith.addi %‸
            %later = test.make
          }
        }
    """) == ["%i index ×8 [0, 56]", "%p#0", "%p#1", "%n index"]


def test_blocks_of_this_region_but_not_its_entry():
    assert get_candidates("""
        test.op {
        ^entry:
          cf.br ^‸
        ^exit(%x: i1):
          test.op {
          ^inner:
          }
        }
    """) == ["^exit (%x: i1)"]


def test_symbols_are_quoted_where_they_must_be():
    snippet = 'func.func private @"a b"()\nmodule @m {\n  func.func private @f()\n}\nfunc.call '
    assert get_candidates(snippet + "@‸") == ['@"a b" func.func', "@m module"]
    assert get_candidates(snippet + "@m::@‸") == ["@f func.func"]


def test_aliases_of_this_section_and_sigil():
    snippet = "#old = 1\n// -----\n#map = [1, 2]\n#other = 3\n!ma = i1\ntest.op #ma‸"
    assert get_candidates(snippet) == ["#map [1, 2]"]


@pytest.mark.parametrize("line", ["‸", "  ari‸", "%a, %b = arith.‸", '%a = "arith.a‸', "a.b { ‸"])
def test_positions_that_expect_an_op_name(line):
    document, cursor, _ = parse_snippet(line)
    assert get_prefix_at(document, cursor).is_op_name


@pytest.mark.parametrize("line", ["a.b // %‸", 'a.b "%‸', "a.b %a ind‸", "a.b 1.‸"])
def test_positions_without_candidates(line):
    document, cursor, _ = parse_snippet(line)
    assert get_prefix_at(document, cursor) is None


def test_the_op_name_at_the_cursor_is_not_a_candidate():
    document, cursor, _ = parse_snippet('a.outer {\n  "a.generic"() : () -> ()\n  a.hal‸\n}')
    assert set(flatten_batches(find_used_op_names(document, document.get_op_at(cursor)))) == {
        "a.outer",
        "a.generic",
    }
