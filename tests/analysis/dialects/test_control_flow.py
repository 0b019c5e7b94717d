import pytest

from tests.analysis.assertions import check_body, check_facts


def test_induction_variables():
    check_body("""
        scf.for %i = %c4 to %c100 step %c12 {  // %i is ×12+4 4..88
        }
        scf.forall (%i, %j) = (0, 2) to (%n, 10) step (8, 4) {  // %i is ×8 0..; %j is ×4+2 2..6
        }
        scf.parallel (%i) = (%c0) to (%c64) step (%c16) {  // %i is ×16 0..48
        }
        affine.for %i = -4 to 9 step 6 {  // %i is ×6+2 -4..8
        }
        affine.parallel (%i, %j) = (0, max(2, 4)) to (8, 9) step (2, 1) {  // %j is 4..8
        }
    """)


@pytest.mark.parametrize(
    ("upper", "inside", "result"),
    [("%c0", "unreachable", "3"), ("%c1", "3", "15"), ("%c4", "×12+3 3..39", "51")],
)
def test_a_carried_sum_is_bounded_by_the_trip_count(upper, inside, result):
    check_body(f"""
        %r = scf.for %i = %c0 to {upper} step %c1 iter_args(%a = %c3) -> index {{  // %r is {result}
          %copy = arith.addi %a, %c0 : index  // %copy is {inside}
          %next = arith.addi %a, %c12 : index
          scf.yield %next : index
        }}
    """)


def test_increments_that_vary_sum_to_no_multiple_of_the_trip_count():
    check_body("""
        %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %c0) -> index {  // %r is 0..12
          %next = arith.addi %a, %i : index
          scf.yield %next : index
        }
    """)


def test_a_while_loop_is_bounded_by_its_condition():
    check_body("""
        %r = scf.while (%a = %c0) : (index) -> index {  // %a is ×12 0..108; %r is 108
          %go = arith.cmpi slt, %a, %c100 : index
          scf.condition(%go) %a : index
        } do {
        ^bb0(%b: index):  // %b is ×12 0..96
          %next = arith.addi %b, %c12 : index
          scf.yield %next : index
        }
    """)


def test_a_loop_of_blocks():
    check_body("""
          cf.br ^head(%c0 : index)
        ^head(%i: index):  // %i is ×12 0..108
          %go = arith.cmpi slt, %i, %c100 : index
          cf.cond_br %go, ^body, ^done
        ^body:
          %next = arith.addi %i, %c12 : index  // %next is ×12 12..108
          cf.br ^head(%next : index)
        ^orphan:
          %never = arith.addi %c1, %c1 : index  // %never is unreachable
          cf.br ^head(%never : index)
        ^done:
    """)


def test_unmodelled_terminator_passes_unknown_values():
    check_body("""
          "my.branch"(%c4)[^next] : (index) -> ()
        ^next(%a: index):  // %a is unknown
    """)


def test_a_constant_condition_drops_the_other_arm():
    check_body("""
        %no = arith.cmpi sgt, %c1, %c2 : index
        %r = scf.if %no -> index {  // %r is 8
          %dead = arith.addi %c1, %c2 : index  // %dead is unreachable
          scf.yield %dead : index
        } else {
          scf.yield %c8 : index
        }
    """)


def test_switches():
    check_body("""
        %k = arith.remui %n, %c2 : index
        %r = scf.index_switch %k -> index  // %r is ×8 8..16
        case 0 { scf.yield %c8 : index }
        case 1 {
          %a = arith.muli %k, %c16 : index  // %a is 16
          scf.yield %a : index
        }
        default { scf.yield %c3 : index }
    """)


def test_a_guard_narrows_what_is_computed_under_it():
    check_body("""
        %rest = arith.remui %n, %c16 : index
        %even = arith.cmpi eq, %rest, %c0 : index
        %small = arith.cmpi ult, %n, %c100 : index
        %both = arith.andi %even, %small : i1
        scf.if %both {
          %a = arith.addi %n, %c0 : index  // %a is ×16 0..96
        } else {
          %b = arith.addi %n, %c0 : index  // %b is unknown
        }
    """)


def test_an_assertion_holds_only_after_itself():
    check_body("""
        %small = arith.cmpi ult, %n, %c100 : index
        %before = arith.addi %n, %c1 : index  // %before is unknown
        cf.assert %small, "too large"
        %after = arith.addi %n, %c1 : index  // %after is 1..100
    """)


def test_affine_if():
    check_body("""
        affine.if affine_set<(d0) : (d0 mod 8 == 0, d0 - 3 >= 0, 40 - d0 >= 0)>(%n) {
          %a = affine.apply affine_map<(d0) -> (d0)>(%n)  // %a is ×8 8..40
        } else {
          %b = affine.apply affine_map<(d0) -> (d0)>(%n)  // %b is unknown
        }
        affine.if affine_set<(d0) : (d0 - 3 >= 0)>(%n) {
        } else {
          %b = affine.apply affine_map<(d0) -> (d0)>(%n)  // %b is ..2
        }
    """)


def test_a_guard_relates_two_values():
    check_body("""
        %left = arith.subi %n, %m overflow<nsw> : index
        %fits = arith.cmpi sge, %left, %c16 : index
        scf.if %fits {
          %t = affine.min affine_map<(d0)[s0] -> (s0 - d0, 16)>(%m)[%n]  // %t is 16
        }
    """)


_CALLS = """
    func.func {visibility} @double(%p: index) -> index {{  // %p is {parameter}
      %r = affine.apply affine_map<(d0) -> (d0 * 2)>(%p)
      return %r : index
    }}
    func.func @main() {{
      %c8 = arith.constant 8 : index
      %c24 = arith.constant 24 : index
      %a = call @double(%c8) : (index) -> index  // %a is {result}
      %b = call @double(%c24) : (index) -> index
      {extra}
      return
    }}
"""


def test_a_private_function_joins_its_callers():
    check_facts(
        _CALLS.format(
            visibility="private", extra="", parameter="×16+8 8..24", result="×32+16 16..48"
        )
    )


@pytest.mark.parametrize(
    ("visibility", "extra"),
    [("", ""), ("private", "%f = func.constant @double : (index) -> index")],
)
def test_arguments_are_unknown_if_callers_may_be_external(visibility, extra):
    check_facts(_CALLS.format(visibility=visibility, extra=extra, parameter="unknown", result="×2"))


@pytest.mark.parametrize(
    ("flags", "rest", "parameter", "result"),
    [
        ("", "// -----", "unknown", "×2"),
        ("-test-full-partial-split", "// -----", "unknown", "×2"),
        ("-split-input-file", "// -----", "×16+8 8..24", "×32+16 16..48"),
        ("", "", "×16+8 8..24", "×32+16 16..48"),
    ],
)
def test_callers_may_be_in_other_sections_of_an_unsplit_test(flags, rest, parameter, result):
    calls = _CALLS.format(visibility="private", extra="", parameter=parameter, result=result)
    check_facts(f"// RUN: mlir-opt %s {flags}{calls}{rest}")


def test_a_call_without_its_callee_may_be_to_any_function():
    extra = "%z = func.call"
    check_facts(_CALLS.format(visibility="private", extra=extra, parameter="unknown", result="×2"))


@pytest.mark.parametrize("branch", ["", "cf.br", "cf.cond_br %c, ^exit", "cf.br ^jion(%n : index)"])
def test_incomplete_branch_may_target_any_block(branch):
    check_body(f"""
        cf.cond_br %c, ^join(%c8 : index), ^other
        ^other:
        %v = arith.addi %n, %c1 : index
        {branch}
        ^join(%a: index):  // %a is unknown
        cf.br ^exit
        ^exit:
    """)


def test_a_syntax_error_may_hide_a_caller():
    text = _CALLS.format(visibility="private", extra="%z = ", parameter="unknown", result="×2")
    check_facts(text, is_broken=True)


def test_a_function_that_only_calls_itself_is_not_unreachable():
    check_facts("""
        func.func private @again(%p: index) {  // %p is unknown
          call @again(%p) : (index) -> ()
          return
        }
    """)


def test_incomplete_op_affects_only_its_users():
    check_body(
        """
        %r = scf.for %i = %c0 to %c64 step %c8 iter_args(%a = %c0) -> index {  // %r is ×8 0..56
          %half = arith.addi %i,
          %b = arith.muli %half, %c4 : index  // %b is ×4
          scf.yield %i : index
        }
        """,
        is_broken=True,
    )


def test_an_induction_variable_with_a_location():
    check_body("affine.for %i loc(unknown) = 0 to 64 step 8 {  // %i is ×8 0..56\n}")
