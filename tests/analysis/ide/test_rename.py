import functools
import random
import re
import subprocess
from pathlib import Path

import pytest

from mlir_lens.analysis.ide.navigation.rename import prepare_rename, rename_at
from mlir_lens.analysis.ide.navigation.rename_conflicts import RenameError
from mlir_lens.parser import Document
from tests.support.tools import require_program

from .checks import flatten_batches, parse_snippet


def apply_rename(document, cursor, name):
    for edit in sorted(flatten_batches(rename_at(document, cursor, name)), reverse=True):
        document.apply_edit(*edit)
    return document.text


def check_rename(snippet, name, spelling=None):
    """Assert that renaming to `name` replaces the marked spans with `spelling` or `name`."""
    document, cursor, _ = parse_snippet(snippet)
    expected = parse_snippet(re.sub("«.*?»", lambda _: spelling or name, snippet))[0].text
    assert apply_rename(document, cursor, name) == expected


def check_rejection(snippet, name, reason):
    document, cursor, _ = parse_snippet(snippet)
    with pytest.raises(RenameError, match=re.escape(reason)):
        apply_rename(document, cursor, name)


def test_a_result_group_keeps_its_numbers_and_the_sigil_is_optional():
    check_rename("«%0»:2 = test.make\ntest.use «%0», «%‸0»#1 // %0", "pair", "%pair")


def test_a_name_from_a_sibling_scope_is_free():
    check_rename(
        """
        scf.while («%‸a» = %x) : (i1) -> i1 {
          scf.condition(«%a») «%a» : i1
        } do {
        ^bb0(%b: i1):
          scf.yield %b : i1
        }
        """,
        "%b",
    )


def test_a_name_is_free_again_after_its_region():
    check_rename("scf.if %c {\n  %b = test.make\n}\n«%‸a» = test.make\ntest.use «%a»", "%b")
    check_rename("scf.if %c {\n  «%‸a» = test.make\n}\n%b = test.make", "%b")
    check_rename("%b = scf.for «%‸i» = %c to %c step %c {\n  test.use «%i»\n}", "%b")


@pytest.mark.parametrize(
    "snippet",
    [
        "%‸a = test.make\n%b = test.make",
        "%b = test.make\n%‸a = test.make",
        "%b, %‸a = test.make",
        "%‸a = test.make\nscf.if %c {\n  %b = test.make\n}",
        "%‸a = test.make\nscf.for %b = %c to %c step %c {\n}",
        "%b = test.make\nfunc.func @f(%‸a: i1) {\n}",
        "%b = test.make\nscf.if %c {\n  %‸a = test.make\n}",
        "func.func @f(%‸a: i1, %b: i1) {\n}",
        "func.func private @f(%‸a: i1, %b: i1)",
        "func.func @f(%b: i1) {\n^bb1(%‸a: i1):\n}",
        "func.func @f(%‸a: i1) {\n  %b = test.make\n}",
        "%‸a = test.make\ntest.use %b",
        "scf.if %c {\n  %‸a = test.make\n  test.use %b\n}\n%b = test.make",
        "test.graph {\n  %b = test.make %a\n}\n%‸a = test.make",
    ],
)
def test_a_value_conflict_or_capture_is_rejected(snippet):
    check_rejection(snippet, "b", "%b is already used on line")


def test_a_following_minus_is_separated_from_the_new_name():
    document, cursor, _ = parse_snippet("%‸0 = test.make\naffine.load %m[%0-1]")
    assert apply_rename(document, cursor, "i").endswith("[%i -1]")


def test_a_block():
    snippet = "func.func @f() {\n  cf.br «^‸a»\n«^a»:\n  cf.br ^c\n^c:\n  test.op {\n  ^b:\n  }\n}"
    check_rename(snippet, "^b")
    check_rejection(snippet, "c", "^c is already used on line 5")


def test_an_alias():
    snippet = "«#a» = 1\n!b = i1\n#c = [«#‸a»]\ntest.op {x = #test.wrap<«#a»>} loc(«#a»)"
    check_rename(snippet, "#b")
    check_rejection(snippet, "c", "#c is already used on line 3")


def test_a_symbol_at_every_reference():
    snippet = """
        module @m {
          func.func private «@‸f»()
          test.call «@"f"»
        }
        func.func private @g()
        test.call @m::«@f», @g
    """
    check_rename(snippet, "@g")
    check_rename(snippet, '"a b"', '@"a b"')


def test_a_symbol_of_the_generic_form_stays_a_string():
    document, cursor, _ = parse_snippet('"a.func"() {sym_name = "f"} : () -> ()\ntest.call @‸f')
    assert (
        apply_rename(document, cursor, "g")
        == '"a.func"() {sym_name = "g"} : () -> ()\ntest.call @g'
    )


@pytest.mark.parametrize(
    "snippet",
    [
        "func.func private @‸f()\nfunc.func private @g()",
        "func.func private @g()\nmodule {\n  func.func private @‸f()\n  test.call @g\n}",
        "func.func private @‸f()\nmodule {\n  func.func private @g()\n  test.call @f\n}",
    ],
)
def test_a_symbol_conflict_or_capture_is_rejected(snippet):
    check_rejection(snippet, '"g"', "@g is already used")


def test_a_filecheck_variable():
    snippet = "// CHECK: %[[«A»:.+]], %[[B:.+]]\n// CHECK: %[[«‸A»]]"
    check_rename(snippet, "SUM")
    check_rejection(snippet, "B", "B is already used on line 1")
    check_rejection(snippet, "a-b", "not a valid FileCheck name")
    check_rename("// ONE: [[«A»:.+]]\n// TWO: [[«A»:.+]]\n// BOTH: [[«‸A»]]", "B")


@pytest.mark.parametrize(
    ("snippet", "name"),
    [
        *(("%‸a = test.make", name) for name in ("", "%", "1x", "a b", "é", "a#1", "@a", "a\nb")),
        ("#‸a = 1", "a.b"),
        ("!‸a = i1", "#b"),
        *(("func.func private @‸f()", name) for name in ("a-b", "1", '"a', '"a\\q"', '""')),
    ],
)
def test_an_invalid_name_is_rejected(snippet, name):
    check_rejection(snippet, name, "is not a valid name")


@pytest.mark.parametrize(
    ("snippet", "reason"),
    [
        ("test.use %‸a", "its definition was not found"),
        ("%a = test.make\n%‸a = test.make", "defined twice"),
        ("#‸a = 1\n#a = 2", "defined twice"),
        ('a.class @‸c {\n}\n%m = a.new : !a.object<"c">', "referenced by a string on line 3"),
        ("func.func @‸f() {\n  some.op @f\n}", "@f is ambiguous on line 2"),
        ("func.func @‸my_func() {\n  some.op @my_func\n}", "@my_func is ambiguous on line 2"),
        ("some.op (%a: i1) {\n  test.use %a\n}\n%‸a = test.make", "is ambiguous"),
        (
            "module @m {\n  module {\n    a.func @‸f() {\n    }\n  }\n}\na.call @m::@f",
            "is ambiguous",
        ),
        (
            "flow.executable @e {\n  flow.executable.export public @f\n"
            "  builtin.module {\n    func.func private @‸f()\n  }\n}",
            "must keep the same name as on line 2",
        ),
    ],
)
def test_an_ambiguous_rename_is_rejected(snippet, reason):
    check_rejection(snippet, "new", reason)


def test_the_old_name_changes_nothing():
    check_rename("%‸a = test.make", "a")


def test_prepare_rename_returns_the_name_span():
    document, cursor, [name] = parse_snippet("%p:2 = test.make\ntest.use «%p»#‸1")
    assert prepare_rename(document, cursor) == name
    assert prepare_rename(document, (1, 2)) is None


def test_mlir_parses_the_same_program_after_any_accepted_rename():
    """New names are drawn from the same file, so that many of them conflict."""
    rng, texts = random.Random(0), []
    for path in sorted((Path(__file__).parents[2] / "cases").glob("*.mlir")):
        text = re.sub(r"//.*", "", path.read_text())
        if "ERROR" not in path.read_text() and print_with_mlir(text):
            texts.append(text)
    results = []
    for text in texts:
        document, names = Document(text), re.findall(r"%\w+", text) or ["%x"]
        for number, line in enumerate(text.split("\n")):
            if match := re.search("%", line):
                try:
                    apply_rename(
                        document, (number, match.end()), rng.choice([*names, f"n{number}"])
                    )
                    results.append("accepted")
                except RenameError:
                    results.append("rejected")
        assert print_with_mlir(document.text) == print_with_mlir(text)
    assert min(results.count("accepted"), results.count("rejected")) > 20


@functools.cache
def print_with_mlir(text):
    command = [
        require_program("mlir-opt-22"),
        "--allow-unregistered-dialect",
        "--mlir-print-op-generic",
    ]
    return subprocess.run(command, input=text, text=True, capture_output=True).stdout
