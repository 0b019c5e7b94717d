import pytest

from mlir_lens.analysis.ide.completion import get_prefix_at
from mlir_lens.analysis.ide.keyword_completion import find_keywords
from mlir_lens.parser import Document


@pytest.mark.parametrize(
    ("preceding", "expected"),
    [
        ("%a = arith.addi %n, %n : ", "index"),
        ("%a = arith.index_cast %n : i32 to ", "index"),
        ("func.func @f(%a: i32, %b: ", "memref"),
        ("%b = arith.cmpi ", "slt"),
        ("%c = vector.transfer_read %m[%n], %p {", "in_bounds"),
    ],
)
def test_keyword_fits_the_position(preceding, expected):
    assert expected in find_keywords(preceding)


@pytest.mark.parametrize(
    "preceding", ["%a = arith.addi ", "%b = arith.cmpi slt, ", "scf.if %c {", "scf.for %i = %a to "]
)
def test_no_keyword_is_offered_where_a_name_fits(preceding):
    assert find_keywords(preceding) is None


def get_prefix(text):
    """Return the completion prefix at ‸, or at the end of `text`, in a function body."""
    before, _, after = f"func.func @f(%n: i32) {{\n{text}".partition("‸")
    lines = before.split("\n")
    document = Document(f"{before}{after}\n  return\n}}\n")
    return get_prefix_at(document, (len(lines) - 1, len(lines[-1])))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("%a = arith.addi %n, %n overflow<", "nsw"),
        ("%a = arith.addi %n, %n overflow<nsw, n‸> : i32", "nuw"),
        ("%a = arith.addf %n, %n fastmath<", "nnan"),
        ("%a = arith.cmpf olt, %n, %n fastmath<", "nnan"),
        ("%a = arith.truncf %n ", "downward"),
        ("%a = arith.truncf %n downward fastmath<", "nnan"),
        ("%a = vector.reduction <", "maxsi"),
        ("%a = vector.reduction <add>, %v, %n fastmath<", "reassoc"),
        ("%a = vector.contract {kind = #vector.kind<", "mul"),
        ('%a = "arith.addi"(%n, %n) <{overflowFlags = #arith.overflow<', "nsw"),
        ("linalg.generic {iterator_types = [", '"parallel"'),
        ('linalg.generic {iterator_types = ["parallel", "re‸"]}', "reduction"),
        ("linalg.generic {iterator_types = [#linalg.iterator_type<", "parallel"),
        ('linalg.generic {\n  iterator_types = ["parallel",\n  "‸"]}', "reduction"),
        ("%a = arith.addi %n, %n :\n  ", "index"),
        ("%a = arith.addi %n, %n : // comment\n  in", "index"),
        ("%a = arith.addi %n,\n  %n overflow<", "nsw"),
        ("%a = arith.addi %n, %n\n  overflow<‸> : i32", "nsw"),
        ("%a = arith.index_cast %n\n  : i32\n  to ", "index"),
        ("%a = vector.transfer_read %m[%n], %p\n  {‸} : memref<4xf32>", "in_bounds"),
        ("%a = vector.contract {\n  indexing_maps = [],\n  ‸\n} %n", "iterator_types"),
    ],
)
def test_keyword_fits_the_position_in_a_statement(text, expected):
    assert expected in get_prefix(text).keywords


@pytest.mark.parametrize(
    "text",
    [
        "^bb1:\n  ",
        "^bb1(%a: i32):\n  ari",
        "%a = arith.addi %n, %n : i32\n  ari",
        "%a = arith.addi %n, %n : i32 // note:\n  ",
        "scf.if %c {\n  ‸\n}",
        "%a =\n  arith.",
    ],
)
def test_op_name_is_offered_at_the_start_of_a_statement(text):
    assert get_prefix(text).is_op_name
