import pytest

from mlir_lens.analysis.ide.descriptions import describe_at

from .checks import parse_snippet


def get_hover_code(snippet):
    document, cursor, _ = parse_snippet(snippet)
    hover = describe_at(document, cursor)
    return hover and hover.code


@pytest.mark.parametrize(
    ("snippet", "code"),
    [
        ("#m = affine_map<(d0) -> (d0)>\ntest.op #‸m", "#m = affine_map<(d0) -> (d0)>"),
        ("!t = vector<4xf32> // tile\ntest.op : !‸t", "!t = vector<4xf32>"),
        ('test.op loc(#‸l)\n#l = loc("a":1:2)', '#l = loc("a":1:2)'),
        (
            "func.func @f(%x: i1) -> i1 {\n  func.call @‸f(%x)\n} loc(unknown)",
            "func.func @f(%x: i1) -> i1",
        ),
        ("test.op {\n  cf.br ^‸b\n^b(%x: i1):\n}", "^b(%x: i1):"),
        ("test.op #‸missing", None),
        ("%‸x = test.op", None),
    ],
)
def test_a_name_shows_its_definition(snippet, code):
    assert get_hover_code(snippet) == code


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_a_long_definition_is_truncated(separator):
    code = get_hover_code(f"#‸big = [{f'1,{separator}' * 5000}1]")
    assert code.endswith("…") and len(code) < 1500 and code.count("\n") < 15
