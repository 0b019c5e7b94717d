"""Op templates, and conversion between template offsets and document positions."""

from mlir_lens.parser import Document, NameKind, Span

from .checks import collect_ops, parse_marked_text


def parse_single_op(text):
    (op,) = Document(text).sections[0].items
    return op


def test_names_locations_comments_and_indentation_do_not_change_a_template():
    first = parse_single_op("%sum = arith.addi %a, %b#1 : i32")
    second = parse_single_op(
        '  %0 = arith.addi %c-1_i8, %x#1 : i32 loc(fused["a)":1:2, #l]) // %no'
    )
    assert first.template is second.template
    assert first.template.text == "%0 = arith.addi %0, %0#1 : i32"
    assert second.names == ("%0", "%c-1_i8", "%x")
    assert [alias.text for alias in second.aliases] == ["#l"]


def test_strings_and_comments_hold_no_names():
    op = parse_single_op('a.b "%x \\" @y #z", // %c ^d\n  %real')
    assert op.names == ("%real",)
    assert op.template.symbols == op.template.aliases == op.template.labels == ()


def test_a_location_that_is_not_trailing_stays():
    assert parse_single_op('#loc = loc("f":1:2)').template.text == '#loc = loc("f":1:2)'
    assert parse_single_op("func.func private @f(i32 loc(#a))").template.text.endswith("loc(#a))")


def test_packs_are_expanded():
    template = parse_single_op('%a:2, %b = "a.b"() : () -> (i1, i1, i1)').template
    assert template.results == ((0, 0), (0, 1), (1, 0))
    assert (template.name, template.is_generic) == ("a.b", True)


def test_dialect_attributes_and_result_numbers_are_not_aliases():
    op = parse_single_op("a.b %x#0, #map, !type, #a.attr, !a.type, #dialect<x>")
    assert [alias.text for alias in op.aliases] == ["#map", "!type"]


def test_every_occurrence_is_found_at_its_own_span():
    document, _ = parse_marked_text("""
        %long_name, %b = a.b @f(%first#1,  // é
            %second) {
          a.c %inner, ^next
        } then(%third) {
        } : !type loc(#here)
    """)
    written = []
    for op in collect_ops(document):
        for occurrence in (
            *op.template.values,
            *op.template.symbols,
            *op.aliases,
            *op.template.labels,
        ):
            span = op.get_span(occurrence.start, occurrence.end)
            assert (
                document.get_occurrence_at(span.start)
                == document.get_occurrence_at(span.end)
                == (op, occurrence)
            )
            assert document.get_text(span) == op.get_text(occurrence.start, occurrence.end)
            written.append(document.get_text(span))
    assert " ".join(written) == "%long_name %b %first#1 %second %third @f !type #here %inner ^next"


def test_spans_in_a_long_signature():
    names = [f"%{'a' * (1 + number % 7)}{number}" for number in range(100)]
    document = Document(f"func.func @f({', '.join(f'{name}: i32' for name in names)}) {{\n}}")
    (op,) = collect_ops(document)
    assert [document.get_text(op.get_name_span(index)) for index in range(100)] == names


def test_lookup_by_position():
    document, (header, blank, inner, tail, outside) = parse_marked_text("""
        scf.if‸ %c {
        ‸
          a.b %x‸
        } {k‸ey}
        ‸
    """)
    outer, nested = collect_ops(document)
    assert [document.get_op_at(at) for at in (header, blank, inner, tail, outside)] == [
        *(outer, outer, nested, outer, None)
    ]
    assert document.get_region_at(blank) is outer.regions[0]
    assert document.get_region_at(tail) is document.sections[0]
    assert document.get_occurrence_at(header) is None
    assert document.get_occurrence_at(inner)[1].kind is NameKind.VALUE
    assert outer.span == Span((0, 0), (3, 7))


def test_ops_in_a_line_range_include_enclosing_ops():
    document, _ = parse_marked_text("a.a\na.b {\n  a.c\n  a.d\n    %x\n  a.e\n}\n// -----\na.f")

    def get_op_names(first, last):
        return " ".join(op.template.name for op in document.walk_line_range(first, last))

    assert get_op_names(4, 5) == "a.b a.d a.e"
    assert get_op_names(6, 8) == "a.b a.f"
    assert get_op_names(0, 99) == "a.a a.b a.c a.d a.e a.f"
