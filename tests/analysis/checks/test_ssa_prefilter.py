"""The prefilter passes no op for which the full value check reports an error."""

import random

import pytest

from mlir_lens.analysis.checks.error_recovery import ErrorRecovery
from mlir_lens.analysis.checks.ssa_prefilter import SsaPrefilter
from mlir_lens.analysis.checks.values import ValueChecker
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document

from .errors import get_errors, strip_markers, wrap_in_function
from .test_errors import INVALID_BODIES


def test_passed_ops_have_no_value_errors():
    rng = random.Random(0)
    bodies = [
        strip_markers(body)
        for code, bodies in INVALID_BODIES.items()
        for body in bodies
        if code != "syntax-error"
    ]
    passed_count = invalid_count = 0
    for _ in range(200):
        first, nested, last = rng.sample(bodies, 3)
        text = wrap_in_function(f"{first}\nscf.execute_region {{\n{nested}\n}}\n{last}")
        # After a redefinition, the two may resolve a use to different definitions.
        if any(each.code == "redefined-value" for each in get_errors(text)):
            continue
        analysis = Analysis(Document(text))
        (section,) = analysis.document.sections
        checker = ValueChecker(analysis, ErrorRecovery(section))
        lines = range(analysis.document.line_count)
        for op, _, needs_full_check in SsaPrefilter().walk_section(section, lines):
            errors = list(checker.check_op(op))
            assert needs_full_check or not errors, text
            passed_count += not needs_full_check
            invalid_count += bool(errors)
    assert passed_count > 100
    assert invalid_count > 20


@pytest.mark.parametrize(
    ("use", "expected_code"),
    [
        ("arith.addi %pack#0, %pack : index", None),
        ("arith.addi %pack#1, %pack#1 : i32", None),
        ("arith.addi %pack#1, %pack#1 : index", "type-mismatch"),
        ("arith.addi %pack, %pack#1 : i32", "type-mismatch"),
        ("arith.addi %pack#2, %pack#1 : i32", "result-out-of-range"),
        ("arith.addi %single#1, %single : i32", "result-out-of-range"),
    ],
)
def test_only_an_invalid_result_number_or_type_needs_the_full_check(use, expected_code):
    text = f'%single, %pack:2 = "test.op"() : () -> (i32, index, i32)\n%sum = {use}'
    (section,) = Document(text).sections
    *_, (_, _, needs_full_check) = SsaPrefilter().walk_section(section, range(2))
    assert needs_full_check == (expected_code is not None)
    assert {each.code for each in get_errors(text)} == {expected_code} - {None}
