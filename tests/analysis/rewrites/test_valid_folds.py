"""A fold leaves IR that parses and verifies, with all its discardable attributes."""

import pytest

from .checks import check_fix_all

ZERO = "%k = arith.muli %x, %c4 : index\n%r = arith.remui %k, %c4 : index\n"


def test_an_unsigned_splat_is_written_unsigned():
    text = "%a = arith.constant dense<200> : tensor<4xui8>\n%s = {} : tensor<4xui8>"
    check_fix_all(
        text.format("arith.select %p, %a, %a"), "%s = arith.constant dense<200> : tensor<4xui8>"
    )


def test_an_unsigned_splat_is_written_only_where_the_file_has_one():
    check_fix_all("""
        %b = llvm.mlir.constant(dense<200> : vector<4xui8>) : vector<4xui8>
        %s = arith.select %p, %b, %b {keep} : vector<4xui8>
        """)


@pytest.mark.parametrize("element", ["si8", "ui8"])
def test_a_scalar_with_signedness_gets_no_constant(element):
    source = (
        f"%t = arith.constant dense<5> : tensor<4x{element}>\n"
        f"%e = tensor.extract %t[%x] : tensor<4x{element}>\n"
    )
    check_fix_all(
        f"{source}%u = arith.select %p, %e, %e : {element}\nvector.print %u : {element}",
        f"{source}vector.print %e : {element}",
    )


@pytest.mark.parametrize(
    "user",
    [
        "scf.parallel (%i) = (%c0) to (%n) step (%r) {\n  scf.reduce\n}",
        "scf.for %i = %c0 to %n step %r {\n}",
        "scf.forall (%i) = (0) to (%n) step (%r) {\n}",
        "my.loop %c0 to %n step %r {\n  my.yield\n}",
    ],
)
@pytest.mark.parametrize(
    "definition",
    [
        ZERO,
        "%r = arith.select %p, %c0, %c0 : index\n",
        "%r = affine.apply affine_map<(d0) -> (d0)>(%c0)\n",
    ],
)
def test_a_step_does_not_become_a_constant_zero(definition, user):
    before, after = definition + user, definition.replace("(d0) -> (d0)>(%c0)", "() -> (0)>()")
    check_fix_all(before, after + user)


def test_a_bound_may_become_zero_and_a_step_positive():
    loop = "\nscf.for %i = %l to %n step %s {\n}"
    check_fix_all(
        f"%l = arith.minsi %c0, %c4 : index\n%s = arith.maxsi %c0, %c4 : index{loop}",
        "scf.for %i = %c0 to %n step %c4 {\n}",
    )


def test_a_dynamic_tile_size_does_not_become_a_constant():
    check_fix_all("""
        func.func @f(%t: tensor<10xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32> {
          %c4 = arith.constant 4 : index
          %r = arith.minsi %c4, %c4 : index
          %p = linalg.pack %t inner_dims_pos = [0] inner_tiles = [%r] into %out
              : tensor<10xf32> -> tensor<?x?xf32>
          return %p : tensor<?x?xf32>
        }
        """)


@pytest.mark.parametrize(
    "user",
    [
        "%e = emitc.expression %r, %word : (i32, i32) -> i32 {\n"
        "  %s = emitc.add %r, %word : (i32, i32) -> i32\n  emitc.yield %s : i32\n}",
        '"my.op"(%r, %word) : (i32, i32) -> ()',
    ],
)
def test_a_use_in_an_op_of_an_unknown_dialect_is_not_replaced(user):
    check_fix_all(f"%r = arith.minsi %word, %word : i32\n{user}")


@pytest.mark.parametrize(
    "user", ["%s = tt.splat {} : i32 -> tensor<4xi32>", "%s = util.optimization_barrier {} : i32"]
)
def test_a_use_in_a_triton_or_iree_op_is_replaced(user):
    check_fix_all(f"%r = arith.minsi %word, %word : i32\n{user.format('%r')}", user.format("%word"))


def test_a_tied_result_keeps_its_operand():
    check_fix_all("""
        util.func private @g(%a: tensor<4xf32>, %b: tensor<4xf32>) -> %b
        util.func @f(%p: i1, %t: tensor<4xf32>) {
          %r = arith.select %p, %t, %t : tensor<4xf32>
          %s = util.call @g(%t, %r) : (tensor<4xf32>, tensor<4xf32>) -> %r
          util.return
        }
        """)


@pytest.mark.parametrize("name", ["map", "pred", "predicate"])
def test_an_attribute_named_like_an_inherent_one_of_another_op_is_kept(name):
    check_fix_all(f'%r = arith.minsi %x, %x {{{name} = "keep"}} : index')
    check_fix_all(
        f'%r = arith.minsi %c2, %c4 {{{name} = "keep"}} : index',
        f'%r = arith.constant {{{name} = "keep"}} 2 : index',
    )
