"""Incremental reparsing gives the same tree as a full parse, and reuses unchanged ops."""

import gc
import random
from pathlib import Path

import pytest

from mlir_lens.parser import Document, Op, Span, walk_ops

from .checks import (
    collect_errors,
    collect_ops,
    generate_random_edit,
    parse_marked_text,
    snapshot_document,
)

SAMPLE = """\
#map = affine_map<(d0) -> (d0)>
module attributes {
  key = "{"
} {
  func.func @f(%a: i32,
               %c: i1) -> i32 {
    %c0 = arith.constant 0 : index  // é
    %x, %y,
    %z = scf.if %c -> (i32) {
      %0 = affine.apply #map(%c0)
      scf.yield %a : i32
    } else {
      new.execute with(%a as %b: i32) { new.yield %b }
    } loc(#map)
    "a.b"(%x) ({
    ^bb0(%0: i32):
      cf.br ^bb1(%0 : i32)
    ^bb1(%x: i32):
      func.call @f(%x, %c)
    }, {
    }) {key = 1} : (i32) -> ()
    return %z : i32
  }
}
// -----
func.func @g() {
  return
}
"""
CASES = sorted((Path(__file__).parent.parent / "cases").glob("*.mlir"))


def check_random_edits(text, rng, count):
    document = Document(text)
    snapshot_document(document)  # Builds the tables that edits must keep up.
    for _ in range(count):
        span, new = generate_random_edit(document, rng)
        before = document.get_text(Span((0, 0), span.start))
        after = document.get_text(Span(span.end, (document.line_count, 0)))
        old_ops = set(collect_ops(document))
        change = document.apply_edit(span, new)
        assert document.text == before + new + after
        assert snapshot_document(document) == snapshot_document(Document(document.text))
        assert old_ops - set(collect_ops(document)) <= set(walk_ops(change.removed))
        assert set(collect_ops(document)) - old_ops <= set(walk_ops(change.added))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("length", [2, 25])
def test_random_edits_of_the_sample(newline, length):
    rng = random.Random(length + len(newline))
    for _ in range(500 // length):
        check_random_edits(SAMPLE.replace("\n", newline), rng, length)


def test_random_edits_of_the_cases():
    rng = random.Random(0)
    for case in CASES:
        check_random_edits(case.read_text(), rng, 15)


def test_typing_into_an_empty_document():
    document = Document("")
    for char in SAMPLE:
        end = document.line_count, 0
        document.apply_edit(Span(end, end), char)
        assert snapshot_document(document) == snapshot_document(Document(document.text))
    assert document.text == SAMPLE


@pytest.mark.parametrize("typed", ["7", " {", '"', "(", " }", "\n    a.new", "\n    scf.if %a {"])
def test_a_keystroke_replaces_only_the_op_under_it(typed):
    document, (cursor,) = parse_marked_text("""
        module {
          func.func @f(%a: i32) {
            linalg.reduce ins(%a : i32)
              (%x: i32) {
                linalg.yield %x
              }
            %0 = a.b 1‸
            %1 = a.c %0 {
              a.d
            }
          }
        }
    """)
    others = set(collect_ops(document)) - {document.get_op_at(cursor)}
    document.apply_edit(Span(cursor, cursor), typed)
    assert others <= set(collect_ops(document))


def test_an_edited_header_reuses_its_body():
    document, (cursor,) = parse_marked_text("func.func @f(%a‸: i32) {\n  a.use %ab\n}")
    function, user = collect_ops(document)
    assert len(collect_errors(document)) == 1
    change = document.apply_edit(Span(cursor, cursor), "b")
    assert (change.removed, change.added) == ([function], [user.parent.op])
    assert collect_ops(document)[1] is user
    assert collect_errors(document) == []


def test_a_comment_changes_no_op():
    document, (cursor,) = parse_marked_text("a.b‸\na.c")
    change = document.apply_edit(Span(cursor, cursor), " // note\n")
    assert (change.removed, change.added, change.is_structural) == ([], [], False)


@pytest.mark.parametrize(
    "text",
    [
        SAMPLE.replace("\n", "\r\n"),
        SAMPLE.replace("\n", "\r"),
        SAMPLE.replace("\n", "\r\n", 5),
        "\ufeff" + SAMPLE,
        SAMPLE.replace("  ", "\t").rstrip(),
        SAMPLE.replace("é", "\udcff\f\x85\u2028 中文"),
    ],
    ids=["crlf", "cr", "mixed", "bom", "tabs", "odd comment"],
)
def test_line_endings_bom_and_tabs_do_not_change_the_tree(text):
    def summarize_ops(document):
        return [
            (op.line, op.template.name, op.names, op.parent.depth) for op in collect_ops(document)
        ]

    document = Document(text)
    assert document.text == text
    assert summarize_ops(document) == summarize_ops(Document(SAMPLE))
    assert collect_errors(document) == []


def test_positions_past_the_end_are_clamped():
    document = Document("a.b\na.c")
    document.apply_edit(Span((0, 99), (0, 100)), " 1")
    document.apply_edit(Span((7, 0), (9, 9)), " 2")
    assert document.text == "a.b 1\na.c 2"


def test_edits_leak_no_ops():
    def count_live_ops():
        gc.collect()
        return sum(isinstance(instance, Op) for instance in gc.get_objects())

    document = Document(SAMPLE)
    snapshot_document(document)
    before = count_live_ops()
    for number in range(200):
        document.apply_edit(Span((9, 0), (9, 0)), f"      %n{number} = a.b @s{number} {{\n")
        snapshot_document(document)
        document.apply_edit(Span((9, 0), (10, 0)), "")
    assert count_live_ops() <= before
