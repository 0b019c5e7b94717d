import pytest

from mlir_lens.analysis.ide.navigation.semantic_tokens import tokenize_line


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "%a:2 = scf.for %i = %b#1 to %c {",
            "%a=value! 2=number scf.for=operation %i=value %b#1=value to=keyword %c=value",
        ),
        ("func.func private @f()", "func.func=operation private=keyword @f=symbol"),
        (
            '"a.b"(%x) {c.d = "//"} // "e"',
            '"a.b"=operation %x=value c.d=key "//"=string //"e"=comment',
        ),
        ("  return %0 : !a.b<i1>", "return=operation %0=value !a.b=type i1=type"),
        ("^bb0(%x: index):", "^bb0=block %x=value index=type"),
        ("index.add %a", "index.add=operation %a=value"),
        (": tensor<4x?x[2]xbf16>", "tensor=type 4x?x[2]x=number bf16=type"),
        ("dense<0xFF> 1.5e-3", "dense=keyword 0xFF=number 1.5e-3=number"),
        (
            "#m = affine_map<(d0) -> (d0 mod 2)>",
            "#m=attribute affine_map=keyword d0=dimension d0=dimension mod=keyword 2=number",
        ),
        ("%a = fork %b", "%a=value! fork=operation %b=value"),
        ("a.b { c.d }", "a.b=operation c.d=operation"),
        ("hal.target = 1,", "hal.target=key 1=number"),
        ('a.b "open %x', 'a.b=operation "open%x=string'),
    ],
)
def test_tokens(line, expected):
    actual = [
        f"{line[start:end].replace(' ', '')}={kind}{'!' * is_definition}"
        for start, end, kind, is_definition in tokenize_line(line)
    ]
    assert actual == expected.split()
    assert list(tokenize_line(line.translate(str.maketrans("123456789", "0" * 9)))) == list(
        tokenize_line(line)
    )
