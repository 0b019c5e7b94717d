import pytest

from mlir_lens.analysis.ide.navigation.names import find_definition_at, find_occurrences_at

from .checks import flatten_batches, parse_snippet


def check_occurrences(snippet, definition_index=0):
    """Assert that the marked spans are the occurrences, and `definition_index` defines."""
    document, cursor, spans = parse_snippet(snippet)
    occurrences = flatten_batches(find_occurrences_at(document, cursor))
    assert [occurrence.span for occurrence in occurrences] == spans
    assert [span for span, defines in occurrences if defines] == [spans[definition_index]]
    assert find_definition_at(document, cursor) == spans[definition_index]


def test_a_value_in_its_scope_alone():
    check_occurrences("""
        func.func @f(«%a»: index, %ab: index) {
          scf.for %i = «%a» to %ab step «%‸a» {
            test.use «%a» {note = "%a"} // %a
          }
        }
        func.func @g(%a: index) {
          test.use %a
        }
    """)


def test_sibling_regions_reuse_a_name():
    check_occurrences("""
        scf.if %c {
          %x = test.make
        } else {
          «%x» = test.make
          test.use «%x‸»
        }
    """)


def test_sections_share_nothing():
    check_occurrences("""
        #map = 1
        // -----
        «#map» = 2
        test.use «#m‸ap», #map.other, !map
    """)


def test_a_use_of_a_result_group_finds_that_result():
    check_occurrences("«%p»:2 = test.make\ntest.use %p, %p#0, «%‸p»#1, «%p»#1")


def test_the_definition_of_a_result_group_finds_every_result():
    check_occurrences("«%‸p»:2 = test.make\ntest.use «%p», «%p»#1")


def test_a_block_before_its_label():
    snippet = """
        func.func @f() {
          cf.br «^‸next»
        «^next»:
          test.inner {
          ^next:
            cf.br ^next
          }
          cf.br «^next»
        }
    """
    check_occurrences(snippet, definition_index=1)


def test_a_nested_symbol():
    check_occurrences("""
        module @inner {
          func.func private «@f»()
          test.call «@"f"»
        }
        func.func private @f()
        test.call @f, @inner::«@‸f»
    """)


def test_a_symbol_of_the_generic_form():
    check_occurrences("""
        "func.func"() <{sym_name = «"a b"»}> ({}) : () -> ()
        "func.call"() <{callee = «@"a‸ b"»}> : () -> ()
    """)


def test_a_location_alias():
    check_occurrences('test.op loc(«#l‸oc1»)\n«#loc1» = loc("a":1:1)', definition_index=1)


def test_names_around_a_syntax_error():
    check_occurrences("""
        func.func @f(«%a»: index) {
          %b = arith.addi («%a»,
          test.use «%‸a»
        }
    """)


@pytest.mark.parametrize(
    "snippet",
    [
        "test.use %‸a",
        "test.call @‸f",
        "te‸st.use",
        "%a = test.make // %‸a",
        "‸",
        "// CHECK: [[‸X]]",
    ],
)
def test_nothing_is_found(snippet):
    document, cursor, _ = parse_snippet(snippet)
    assert find_definition_at(document, cursor) is None
    assert flatten_batches(find_occurrences_at(document, cursor)) == []


def test_a_filecheck_variable_resolves_to_its_latest_definition():
    check_occurrences("""
        // CHECK: %[[X:.+]] = one %[[X]]
        // CHECK-DAG: %[[«X»:[^:[:space:]]+]] = two %[[XY:.*]], %[[«X»]]
        // CHECK-NEXT: use ‸%[[«X»]][[[«X»]]], {{\\[[X]]}}
        // a remark on [[X]]
        // CHECK{LITERAL}: [[X]]
        // CHECK: %[[X:.+]] = three
    """)


def test_each_check_prefix_has_its_own_variables():
    check_occurrences("""
        // CHECK: #[[«$MAP»:.+]] = a
        // OTHER-RUN: #[[$MAP:.+]] = b
        // -----
        // CHECK-SAME: #[[«$M‸AP»]]
        // OTHER-RUN-SAME: #[[$MAP]]
    """)


def test_prefixes_of_one_run_share_their_variables():
    check_occurrences("""
        // RUN: opt %s | FileCheck %s --check-prefixes=CHECK,FAST
        // FAST: %[[X:.+]] = one
        // CHECK: %[[«X»:.+]] = two
        // FAST: use %[[«‸X»]]
    """)


def test_a_numeric_filecheck_variable():
    check_occurrences("// CHECK: %[[#%d,«N»:]]\n// CHECK: %[[#M + «‸N»]] %[[#add(«N», 0x1F)]]")
