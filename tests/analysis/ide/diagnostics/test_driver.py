"""Suppression, typo corrections, hints, exception handling, shards and whole files."""

import random
import re
from itertools import chain
from pathlib import Path

import pytest

from benchmarks.corpus_errors import iterate_clean_files
from mlir_lens.analysis.checks.codes import HINT_CODES
from mlir_lens.analysis.ide.diagnostics import reporting, template_checks
from mlir_lens.analysis.ide.diagnostics.driver import (
    WHOLE_DOCUMENT,
    Shard,
    compute_diagnostics,
    find_typo_fixes,
)
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document, Span
from tests.analysis.checks.errors import (
    check_errors,
    get_diagnostics,
    get_errors,
    strip_markers,
    wrap_in_function,
)
from tests.analysis.checks.test_errors import INVALID_BODIES

CASES = sorted((Path(__file__).parents[3] / "cases").glob("*.mlir"))
UNDEFINED_USE = "a.b %z"
INVALID_CORPUS_FILES = (
    # MLIR rejects these too. They have a block argument of the wrong type,
    "xdsl/tests/filecheck/projects/riscv-backend-paper/bottom_up_f32.mlir",
    # an integer operand of `arith.addf`,
    "xdsl/tests/xdsl_opt/unverified_program.mlir",
    # and a stray integer at the end.
    "xdsl/tests/xdsl_opt/incomplete_program.mlir",
    "xdsl/tests/xdsl_opt/incomplete_program_residual.mlir",
)


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case_has_exactly_the_errors_of_its_header(path):
    text = path.read_text()
    expected_lines = [
        int(line) for line in re.findall(r"^// ERROR: line (\d+)", text, re.MULTILINE)
    ]
    assert [each.span.start[0] + 1 for each in get_errors(text)] == expected_lines


@pytest.mark.parametrize(
    "body",
    [
        f"{UNDEFINED_USE} // expected-error {{{{undeclared}}}}",
        f"// expected-warning @+2 {{{{a}}}}\n\n{UNDEFINED_USE}",
        f"{UNDEFINED_USE}\n// expected-error-re@-1 {{{{a}}}}",
        f"// expected-error@below {{{{a}}}}\n// expected-note@below {{{{b}}}}\n{UNDEFINED_USE}",
        f"{UNDEFINED_USE}\n// expected-note@above {{{{b}}}}\n// expected-error @above {{{{a}}}}",
        "// expected-error@+1 {{a}}\na.b(%x,\n    %z)",
        "// expected-error@+1 {{a}}\naffine.for %i = 0 to 4 {\n  affine.yield %i : index\n}",
        "%y = 17 // expected-error {{a}}",
        f"{UNDEFINED_USE} // mlir-lens: ignore[undefined-value]",
        f"// mlir-lens: ignore[yield-count, undefined-value] Reason.\n// More.\n{UNDEFINED_USE}",
    ],
)
def test_comment_suppresses_error(body):
    check_errors(wrap_in_function(body))


@pytest.mark.parametrize(
    "body",
    [
        "// expected-error@+1 {{a}}\na.b %x\na.b «%z»",
        "a.b «%z» // expected-error@+1 {{a}}",
        "a.b «%z» // expected-note {{a}}",
        'a.b «%z», "// expected-error {{a}}"',
        "a.b «%z» // mlir-lens: ignore[yield-count]",
        "a.b %x // mlir-lens: ignore[undefined-value]\na.b «%z»",
    ],
)
def test_comment_does_not_suppress_error(body):
    check_errors(wrap_in_function(body), "undefined-value")


def test_ignored_code():
    text = wrap_in_function(f"{UNDEFINED_USE}\n%y = 17")
    assert [each.code for each in get_diagnostics(text, frozenset({"syntax-error"}))] == [
        "undefined-value"
    ]


@pytest.mark.parametrize(
    ("text", "expected_names"),
    [
        (wrap_in_function("%size = a.b\n%sizes = a.b\na.b %s‸zie"), ["%size", "%sizes"]),
        (wrap_in_function("%10 = a.b\n%11 = a.b\na.b ‸%12"), ["%11", "%10"]),
        (wrap_in_function("a.b ‸%unrelated"), []),
        (wrap_in_function("scf.if %c {\n  %size = a.b\n}\na.b ‸%sise\n%sized = a.b"), []),
        (wrap_in_function("a.b ‸%x"), []),
        (wrap_in_function("cf.br ‸^exti\n^exit:"), ["^exit"]),
        ("#map = 1\n!map = i1\na.b ‸#mpa", ["#map"]),
        (
            'func.func private @"a b"()\n' + wrap_in_function('call ‸@"a c"() : () -> ()'),
            ['@"a b"'],
        ),
    ],
)
def test_typo_corrections(text, expected_names):
    before = text[: text.index("‸")].split("\n")
    cursor = (len(before) - 1, len(before[-1]))
    text = text.replace("‸", "")
    fixes = find_typo_fixes(Analysis(Document(text)), Span(cursor, cursor))
    assert [fix.title for fix in fixes] == [f"Change to {name}" for name in expected_names]
    for fix in fixes:
        document = Document(text)
        document.apply_edit(*fix.edits[0])
        assert get_errors(document.text) == []


def test_available_fix_is_a_hint():
    (hint,) = get_diagnostics("#m = affine_map<(d0) -> ((d0 mod 35) mod 5)>\n")
    assert (hint.severity, hint.code, hint.is_fixable) == ("hint", "simplify-map", True)


def test_op_with_an_error_gets_no_hint():
    text = wrap_in_function("%y = affine.apply affine_map<(d0) -> ((d0 mod 35) mod 5)>(%x)")
    assert [each.code for each in get_diagnostics(text)] == ["type-mismatch"]


def test_exception_in_a_check_is_logged_and_the_walk_continues(monkeypatch, caplog):
    def select_failing_check(op):
        return [lambda analysis, op: 1 / 0] if op.template.name == "arith.addi" else []

    monkeypatch.setattr(template_checks, "select_error_checks", select_failing_check)
    check_errors(wrap_in_function("%y = arith.addi %x, %x : i32\na.b «%z»"), "undefined-value")
    assert "line 2" in caplog.text
    assert "ZeroDivisionError" in caplog.text


def test_long_function_comes_in_many_batches():
    text = wrap_in_function("".join(f"%v{n} = arith.addi %x, %x : i32\n" for n in range(5000)))
    assert len(list(compute_diagnostics(Analysis(Document(text))))) > 10


def test_no_false_error_on_the_corpus(corpus):
    """xDSL's tests of invalid input have no `expected-error`, but a flag such as these."""
    is_intentionally_invalid = re.compile(r"RUN:.*--(parsing|verify)-diagnostics").search
    files = [
        (path, text)
        for path, text in iterate_clean_files(corpus)
        if not is_intentionally_invalid(text)
    ]
    paths_with_errors = {
        path.relative_to(corpus).as_posix()
        for path, text in files
        if any(each.severity == "error" for each in get_diagnostics(text, HINT_CODES))
    }
    assert files
    assert paths_with_errors == {path for path in INVALID_CORPUS_FILES if (corpus / path).exists()}


@pytest.mark.parametrize("total", [2, 3, 7, 40])
@pytest.mark.parametrize("seed", range(5))
def test_shards_partition_the_diagnostics(monkeypatch, total, seed):
    monkeypatch.setattr(reporting, "CHUNK_LINE_COUNT", 3)
    bodies = [strip_markers(body) for bodies in INVALID_BODIES.values() for body in bodies]
    chosen = random.Random(seed).sample(bodies, 20)
    nested = "".join(f"scf.execute_region {{\n{body}\n}}\n" for body in chosen[:10])
    text = wrap_in_function(nested + "\n".join(chosen[10:])) + "// -----\n%bad = 17\n"

    def compute_shard(shard):
        return [*chain(*compute_diagnostics(Analysis(Document(text)), shard=shard))]

    sharded = [each for number in range(total) for each in compute_shard(Shard(number, total))]
    assert sorted(sharded) == sorted(compute_shard(WHOLE_DOCUMENT)) != []
