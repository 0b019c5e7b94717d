"""Name resolution. In a snippet, the first cursor mark is the definition and the rest are uses."""

import pytest

from mlir_lens.parser import (
    find_uses,
    find_visible_values,
    get_alias_body,
    get_defined_values,
    get_value_name,
    get_value_span,
    resolve_alias,
    resolve_block,
    resolve_symbol,
    resolve_valid_use,
    resolve_value,
)

from .checks import collect_errors, collect_ops, parse_marked_text


def get_value_at(document, position, resolve=resolve_value):
    op, occurrence = document.get_occurrence_at(position)
    return resolve(op, occurrence.index)


def check_value(text, is_certain=True):
    document, (definition, *positions) = parse_marked_text(text)
    value = get_value_at(document, definition)
    assert get_value_span(value).start == definition
    assert [op.get_name_span(index).start for op, index in find_uses(value)] == positions
    for position in positions:
        assert get_value_at(document, position, resolve_valid_use) == (
            value if is_certain else None
        )
    assert collect_errors(document) == []


def check_undefined(text):
    document, positions = parse_marked_text(text)
    assert [position for position, _ in collect_errors(document)] == positions


def check_symbol(text):
    document, (definition, use) = parse_marked_text(text)
    assert resolve_symbol(*document.get_occurrence_at(use)) is document.get_op_at(definition)


@pytest.mark.parametrize(
    "header",
    [
        "scf.for ‸%x = %v to %v step %v",
        "scf.for %i = %v to %v step %v iter_args(%a = %v, ‸%x = %v) -> (i32, i32)",
        "scf.forall (%i, ‸%x) in (%v, 4)",
        "affine.parallel (‸%x) = (0) to (%v)",
        "affine.for ‸%x loc(#loc3) = 0 to %v",
        f'affine.for ‸%x loc("{"folder/" * 40}a.mlir":1:2) = 0 to %v',
        "gpu.launch blocks(%a, %b) in (%m = %v, ‸%x = %v)",
        "func.func @f(%a: i32 {a.b}, ‸%x: i32)",
        "func @f(‸%x: i32)",
        "linalg.reduce ins(%v : i32) outs(%v : i32) (‸%x: f32, %y: f32)",
        "new.execute with(%v as ‸%x: i32)",
        "new.dispatch[%v](%v) : (i32) -> () = (‸%x: i32)",
        "new.loop execute(%r = %v, ‸%x)[%id: index]",
        "new.for ‸%x : i32 = %v to %v",
        "new.iterate(%v) with (%v -> ‸%x = 0 to 10)",
        "new.target map(%v -> ‸%x, %v -> %unused : i32, i32)",
        "new.assign {\n} using (%a: i32) to (‸%x: i32)",
        "new.while(‸%x = %v) cond {\n} do",
        'new.module @m(in %a: i1 domains [%b], in %b: i1, in ‸%x "name": i1)',
        "new.repeat ‸%x",
    ],
)
def test_a_header_binds_names_for_its_region(header):
    check_value(f"%v = a.b\n{header} {{\n  a.use ‸%x\n}}")


@pytest.mark.parametrize(
    "header",
    [
        "scf.if ‸%v",
        "scf.for %i = ‸%v to ‸%v step ‸%v : i32",
        "linalg.generic ins(‸%v : i32) outs(‸%v: i32)",
        "new.when ‸%v : i1",
        "new.core(‸%v)",
        "new.launch args(%a = ‸%v) : tensor<?xf32>{‸%v}",
    ],
)
def test_a_header_uses_names_too(header):
    check_value(f"‸%v = a.b\n{header} {{\n  a.use ‸%v\n}}")
    check_undefined(f"{header} {{\n  a.other\n}}")


def test_a_header_binds_no_names_in_a_region_with_block_arguments():
    check_value("‸%v = a.b\nnew.apply(‸%v : i32) {\n^bb0(%x: i32):\n  a.use ‸%v\n}")
    check_value("‸%v = a.b\nscf.reduce(‸%v : i32) {\n^bb0(%x: i32):\n  a.use ‸%v\n}")


def test_a_name_that_an_unknown_op_may_rebind_is_not_certain():
    check_value("‸%v = a.b\nnew.op args(‸%v : i32) {\n  a.use ‸%v\n}", is_certain=False)
    check_value("%v = a.b\nnew.op(%v) part(‸%v: i32) {\n  a.use ‸%v\n}", is_certain=False)
    document, (use,) = parse_marked_text("new.repeat %i {\n  a.use ‸%i\n}\n%i = arith.constant 1")
    assert get_value_at(document, use, resolve_valid_use) is None


def test_names_that_unknown_syntax_may_define_are_not_reported():
    check_undefined("""
        new.func private @declared(%a: i32, %b[%c for %d]: i32) -> %a
        new.pipeline enable(%unused) {
        }
        new.loop %unused : i32 in range(%x0) {
        }
        new.if (%twice = %x0) {
        ^bb0(%twice: i32):
        }
        new.generic(‸%typo: i32) {
        ^bb0(%x: i32):
        }
        scf.for %typing = %x0 to
        new.herd tile (%x, %y) in (%n = %x0)
        %r = new.fill : i32 -> %free as i32
        %x0 = new.call @declared(‸%typo : i32)
        new.call @declared(‸%typo : i32)
    """)


def test_scopes():
    check_value("a.b {\n  %x = a.c\n}\na.b {\n  ‸%x = a.c\n  a.d {\n    a.use ‸%x\n  }\n}")
    check_value("%x = a.b {\n  ‸%x = a.c\n  a.use ‸%x\n}\na.use %x")
    check_undefined("scf.while (%x = ‸%y) {\n  %y = a.b\n} do {\n  a.use ‸%x, ‸%y\n}\na.use ‸%x")
    check_undefined("%x = a.b\n// -----\na.use ‸%x")


def test_a_use_may_come_before_its_definition():
    document, (use, definition) = parse_marked_text("a.use ‸%x\n‸%x = a.b")
    assert get_value_span(get_value_at(document, use, resolve_valid_use)).start == definition


def test_redefined_name_resolves_to_the_previous_definition_but_is_ambiguous():
    check_value("%x = a.b\na.use %x\n‸%x = a.b\na.use ‸%x", is_certain=False)


def test_result_numbers():
    document, (first, second, out_of_range) = parse_marked_text(
        "%p:2 = a.b\na.use ‸%p, ‸%p #1, ‸%p#2"
    )
    assert [get_value_name(get_value_at(document, at)) for at in (first, second)] == [
        "%p#0",
        "%p#1",
    ]
    assert get_value_at(document, out_of_range) is None
    assert collect_errors(document) == []


def test_defined_and_visible_values():
    document, (cursor,) = parse_marked_text("""
        func.func @f(%n: index) {
          a.b {
            %hidden = a.b
          }
          %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %n) {
            %near = a.b
            %typing = a.use ‸
            %later = a.b
          }
        }
    """)
    loop = document.get_op_at((4, 2))
    assert [*map(get_value_name, get_defined_values(loop))] == ["%r#0", "%r#1", "%i", "%a"]
    assert [*map(get_value_name, find_visible_values(document, cursor))] == [
        "%near",
        "%i",
        "%a",
        "%n",
    ]


def test_blocks_belong_to_one_region():
    document, _ = parse_marked_text("a.b {\n  cf.br ^x\n^x:\n  a.c {\n    cf.br ^x\n  }\n}")
    _, branch, label, _, nested = collect_ops(document)
    assert resolve_block(branch, "^x") is label
    assert resolve_block(nested, "^x") is None


def test_aliases_belong_to_one_section():
    document, _ = parse_marked_text("!old = type i32\na.b {\n  a.c !old\n}\n// -----\na.d !old")
    alias, _, user, other_section_user = collect_ops(document)
    assert resolve_alias(user, "!old") is alias
    assert resolve_alias(other_section_user, "!old") is None
    assert alias.get_text(*get_alias_body(alias)) == "i32"


def test_symbols():
    check_symbol("a.call @f\n‸func.func private @f()\nfunc.call ‸@f()")
    check_symbol('‸func.func @"a b"() {\n  call ‸@"a b"()\n}')
    check_symbol('‸"func.func"() <{sym_name = "f"}> ({\n}) : () -> ()\na.b {callee = ‸@"f"}')
    check_symbol('‸func.func @"éa\\""()\nfunc.call ‸@"\\C3\\A9\\61\\22"()')
    check_symbol('‸memref.global "private" constant @g : i32\n%0 = memref.get_global ‸@g')
    check_symbol("func.func @f()\nmodule @m {\n  ‸func.func @f()\n}\ngpu.launch_func @m::‸@f")
    check_symbol("func.func @f()\nmodule {\n  ‸func.func @f()\n  func.call ‸@f()\n}")
    check_symbol("‸func.func @f()\nfunc.func @g() {\n  new.op ‸@f\n}")
    check_symbol("‸func.func @f()\nfunc.func @g() {\n  new.op @f\n  func.call ‸@f()\n}")
    check_symbol("new.executable @e {\n  ‸new.export @e\n}\nnew.dispatch @e::‸@e")
    document, (use,) = parse_marked_text("module @m {\n  func.func @f()\n}\nfunc.call ‸@f()")
    assert resolve_symbol(*document.get_occurrence_at(use)) is None
