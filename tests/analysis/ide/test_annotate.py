import re

import pytest

from mlir_lens.analysis.ide.annotate import annotate_probes
from mlir_lens.analysis.session.analysis import Analysis
from mlir_lens.parser import Document
from tests.analysis.assertions import in_function

PROBE = "iree_unregistered.test_int_divisibility"
_DIVISIBILITY = re.compile(r'divisibility = "([^"]*)"')
_IREE_TEST = "test_integer_divisibility_analysis.mlir"


def annotate_text(text):
    document = Document(text)
    for edit in reversed(annotate_probes(Analysis(document))):
        document.apply_edit(*edit)
    return document.text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ' {divisibility = "udiv = 12, sdiv = 12"}'),
        (" {}", ' {divisibility = "udiv = 12, sdiv = 12"}'),
        (" {a = 1}", ' {divisibility = "udiv = 12, sdiv = 12", a = 1}'),
        (' {divisibility = "old"}', ' {divisibility = "udiv = 12, sdiv = 12"}'),
    ],
)
def test_the_result_is_merged_with_other_attributes(before, after):
    probe = f'%p = "{PROBE}"(%c12){{}} : (index) -> index'
    assert annotate_text(in_function(probe.format(before))) == in_function(probe.format(after))


def test_zero_unknown_and_unreachable_values():
    probes = "".join(f'"{PROBE}"({name}) : (index) -> ()\n' for name in ("%c0", "%n", "%i"))
    text = annotate_text(in_function(f"scf.for %i = %c8 to %c0 step %c1 {{\n{probes}}}"))
    assert _DIVISIBILITY.findall(text) == [
        "udiv = 0, sdiv = 0",
        "udiv = 1, sdiv = 1",
        "uninitialized",
    ]


def test_agrees_with_the_affine_tests_of_iree(corpus):
    sections = annotate_text(next(corpus.rglob(_IREE_TEST)).read_text()).split("// -----")
    affine = [each for each in sections if re.search(r"func @(affine|complex)_", each)]
    results = _DIVISIBILITY.findall("".join(affine))
    assert len(results) >= 36
    # Each `CHECK` line directly precedes its probe.
    assert results[1::2] == results[::2]
