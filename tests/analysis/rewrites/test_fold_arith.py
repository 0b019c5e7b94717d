import pytest

from .checks import check_fix, check_fix_all, check_no_fix

LOOP = """
    scf.for %i = %c0 to %c128 step %c16 {{
      %rest = arith.subi %c128, %i : index
      {}
    }}
    """


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("arith.minsi %rest, %c16 : index", "arith.constant 16 : index"),
        ("arith.remui %i, %c4 : index", "arith.constant 0 : index"),
        ("arith.cmpi slt, %i, %c128 : index", "arith.constant true"),
        ("arith.cmpi eq, %i, %c20 {keep} : index", "arith.constant {keep} false"),
        ("index.minu %rest, %c16", "index.constant 16"),
        ("index.cmp ult(%i, %c128)", "index.bool.constant true"),
        (
            '"arith.cmpi"(%i, %c128) <{predicate = 2 : i64}> : (index, index) -> i1',
            '"arith.constant"() <{value = true}> : () -> i1',
        ),
        (
            '"index.rems"(%i, %c4) : (index, index) -> index',
            '"index.constant"() <{value = 0 : index}> : () -> index',
        ),
    ],
)
def test_to_a_constant(before, after):
    loop = LOOP.replace("{}", "{}\n      vector.print %rest : index")
    check_fix(loop.format(f"%r = ‸{before}"), loop.format(f"%r = {after}"))


@pytest.mark.parametrize(
    "op",
    [
        "arith.minsi %c128, %i : index",
        "arith.maxui %i, %c0 : index",
        "arith.remsi %i, %c128 : index",
        "arith.select %p, %i, %i : index",
        "index.remu %i, %c128",
    ],
)
def test_to_an_operand(op):
    check_fix(
        LOOP.format(f"%r = ‸{op}\n      vector.print %r : index"),
        LOOP.format("vector.print %i : index"),
        "Fold to %i",
    )


def test_a_relation_proves_the_fold():
    loop = "scf.for %i = %c0 to %n step %c1 {{\n{}  vector.print {} : index\n}}"
    check_fix_all(loop.format("  %r = arith.minsi %n, %i : index\n", "%r"), loop.format("", "%i"))
    check_fix_all(loop.format("  %r = arith.remui %i, %n : index\n", "%r"), loop.format("", "%i"))


@pytest.mark.parametrize(
    "op",
    [
        "arith.minsi %i, %c16 : index",
        "arith.minui %i, %n : index",
        "arith.remui %i, %n : index",
        "arith.remsi %i, %c0 : index",
        "arith.select %p, %i, %x : index",
        "arith.cmpi slt, %i, %x : index",
    ],
)
def test_an_undecided_op_is_unchanged(op):
    check_no_fix(LOOP.format(f"%r = ‸{op}"))


def test_a_signed_relation_does_not_fold_unsigned_ops():
    check_fix_all("""
        scf.for %i = %x to %n step %c1 {
          %r = arith.minui %i, %n : index
          %s = arith.remsi %i, %n : index
        }
        """)


def test_a_select_of_any_type():
    check_fix_all(
        """
        func.func @f(%u: f32, %v: f32, %x: index) -> f32 {
          %same = arith.cmpi eq, %x, %x : index
          %r = arith.select %same, %u, %v : f32
          return %r : f32
        }
        """,
        """
        func.func @f(%u: f32, %v: f32, %x: index) -> f32 {
          return %u : f32
        }
        """,
    )


def test_a_vector_folds_to_a_splat():
    text = """
        %lanes = vector.step : vector<4xindex>
        %limit = arith.constant dense<4> : vector<4xindex>
        %r = {}
        """
    check_fix(
        text.format("‸arith.cmpi slt, %lanes, %limit : vector<4xindex>"),
        "%r = arith.constant dense<true> : vector<4xi1>",
    )


def test_a_dynamic_tensor_has_no_constant():
    check_no_fix("""
        %u = tensor.splat %c4[%n] : tensor<?xindex>
        %r = ‸arith.cmpi eq, %u, %u : tensor<?xindex>
        """)


@pytest.mark.parametrize("guard", ['cf.assert %ok, "small"', "llvm.intr.assume %ok : i1"])
def test_a_guard_does_not_fold_its_own_condition(guard):
    check_fix_all(f"%ok = arith.cmpi ult, %x, %c8 : index\n{guard}")


def test_a_guard_decides_only_what_it_dominates():
    text = """
        %before = arith.remui %x, %c8 : index
        %ok = arith.cmpi ult, %x, %c8 : index
        scf.if %ok {{{}
          vector.print {} : index
        }}
        vector.print %before : index
        """
    inside = "\n          %r = arith.remui %x, %c8 : index"
    check_fix_all(text.format(inside, "%r"), text.format("", "%x"))
