"""Where statements start and end, and which braces are regions."""

import pytest

from mlir_lens.parser import Kind

from .checks import collect_errors, collect_ops, parse_marked_text


def check_starts(text):
    """Assert that statements start exactly at the cursor marks of `text`, with no syntax error."""
    document, starts = parse_marked_text(text)
    assert [op.start for op in collect_ops(document)] == starts
    assert not any(section.has_syntax_error for section in document.sections)


def check_regions(text, count):
    document, _ = parse_marked_text(text)
    (op,) = document.sections[0].items
    assert (len(op.regions), op.parse_error) == (count, None)


def test_ops_labels_aliases_and_metadata():
    document, _ = parse_marked_text("""
        #map = affine_map<(d0) -> (d0)>
        !type = i32
        "a.b"() ({
        ^bb0(%x: i32):
          a.c %x
        }) : () -> ()
        {-#
          dialect_resources: {
            builtin: {
              layer.0.weight: "0x04000000",
              layer.0.bias: "0x04000000"
            }
          }
        #-}
    """)
    assert collect_errors(document) == []
    assert [op.kind for op in collect_ops(document)] == [
        *(Kind.ALIAS, Kind.ALIAS, Kind.OPERATION, Kind.LABEL, Kind.OPERATION, Kind.METADATA)
    ]


def test_a_left_arrow_opens_no_bracket():
    check_starts("‸a.tile(%grid) <- (%loop) sizes(%n : i32)\n‸a.tile <-(%loop)\n‸a.b dense<-1>")


def test_a_clause_may_be_named_like_a_default_op():
    check_starts("""
        ‸a.launch blocks(%x) in (%n = %v)
            module(@m) function(@f) {
          ‸a.use %x
        }
    """)


def test_an_op_includes_its_continuation_lines():
    check_starts("""
        ‸%a:2 = util.assume.int
            %x<udiv = 4>,
            %y<udiv = 8>
          : index, index
        ‸linalg.copy
        ins(%a : memref<4xf32>)
        // A comment between.
        outs(%b : memref<4xf32>)
        ‸cf.cond_br %c,
        ^bb1,
        ^bb2(%a : i32)
        ‸%p = pdl.operation
          "tensor.dim"(%a, %b : !pdl.value, !pdl.value)
        ‸a.b loc(callsite(
          "f"("f.c":1:2) at
          "g"("g.c":3:4)))
    """)


@pytest.mark.parametrize(
    "results", ["%a, %b,\n%c = ", "%a,\n%b, %c\n  = ", "%a =\n  ", "%a,\n%b =\n", "%a : 2 = "]
)
def test_a_result_list_may_span_lines(results):
    check_starts(f"‸%x = a.b : i32\n‸{results}a.c %x\n‸a.d")


def test_several_ops_on_a_line():
    check_starts("""
        ‸func.func @f(%a: i32) { ‸%0 = a.b %a : i32 ‸%1 = a.b %0 : i32 ‸return %1 : i32 }
        ‸"a.b"() ({ ‸^bb0(%x: i32): ‸"a.c"(%x) : (i32) -> () }) : () -> ()
        ‸%0:2 = torch.operator "onnx.Split"(%a) : (i1) -> (i1, i1)
        ‸a.wrap wraps "a.b"(%a) : (i1) -> () ‸"a.next"() : () -> ()
        ‸llhd.wait yield (%a : i1), ^next
        ‸a.match %in = tensor<4xf32>
        ‸%r = stablehlo.reduce(%a init: %b) applies stablehlo.add across dimensions = [1]
    """)


def test_old_spellings_and_default_dialects():
    check_starts("""
        ‸func @f(%n: index, %m: memref<?xindex>) {
          ‸%c = constant 2 : index
          ‸%0 = affine.min (d0)[s0] -> (d0, s0 - 1) (%c)[%n]
          ‸store %0, %m[%c] : memref<?xindex>
          ‸assign %0 to %c
          ‸br ^end
        ‸^end:
          ‸return
        }
    """)


def test_a_label_may_span_lines():
    check_starts("""
        ‸a.b {
        ‸^bb0(%x: i32,
             %y: i32):
          ‸a.c %x, %y
        }
    """)


@pytest.mark.parametrize(
    "text",
    [
        'a.b {s = "{ ( // %x \\" ["} // ) }',
        "affine.if affine_set<(d0) : (d0 - 1 >= 0, d0 <= 4, d0 == 2)>(%i)",
        "a.b await(%t) => %x : (i32) -> i32",
        "a.compare %x < %y",
        "%0 = comb.concat :",
        "a.b #a.c<[(<{x}>)]>",
    ],
)
def test_bracket_characters_in_strings_and_operators_are_ignored(text):
    check_starts(f"‸{text}\n‸a.next")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a.b {key = 1}", 0),
        ("a.b {a.unit}", 0),
        ("a.b : tensor<?xf32>{%n}", 0),
        ("a.b {\n  key = {\n  },\n  other\n}", 0),
        ("module attributes {\n  a.unit\n} {\n}", 1),
        ("module attributes {} {}", 1),
        ("func.func @f(%a: i32,\n  %b: i32 {}) {\n}", 1),
        ("linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%a : i32)", 0),
        ("scf.forall (%i) in (4) {} {mapping = []}", 1),
        ("scf.if %c { scf.yield } else {\n}", 2),
        ('"a.b"() <{key = {}}> ({}, {\n}, {}) {other} : () -> ()', 3),
        ("a.b overlap={\n^bb0(%x: f32):\n  a.c\n} left={}", 1),
        ("a.dma [{\n  a.lock(%l)\n  %0 = a.b\n}, {\n  a.c\n}]", 2),
        ("a.b : !fir.type<t{return:i32,a.b:i32}>", 0),
        ("module attributes {\na.unit\n} {\n}", 1),
        ("a.pack slices({\n  [0, 1] = %x,\n  [1, 2] = %y\n}) : index", 1),
    ],
)
def test_regions_and_dictionaries(text, count):
    check_regions(text, count)


def test_indentation_is_ignored_while_braces_are_balanced():
    document, _ = parse_marked_text(
        "module {\nfunc.func @f() {\n      a.b\n  a.c }\n        }\na.d"
    )
    assert collect_errors(document) == []
    assert [op.parent.depth for op in collect_ops(document)] == [0, 1, 2, 2, 0]
