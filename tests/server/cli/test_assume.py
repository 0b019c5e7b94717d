import pytest

from tests.analysis.ide.test_hypotheses import COMMENT, TILES


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["facts", "a.mlir"], "// %t = 16?"),
        (["explain", "a.mlir:5"], "holds: always 16."),
        (["accesses", "a.mlir"], "4 B (64?)  partial (all-true?)"),
        (["check", "a.mlir"], "every tile is full (assumed: only if the hypotheses hold"),
    ],
)
def test_commands_take_hypotheses(cli, write, command, expected):
    write("a.mlir", TILES)
    result = cli(*command, "--assume", "1:%n:udiv=16,umax=4096", "--assume", "%m:udiv=64")
    assert result.returncode == 0
    assert expected in result.stdout


@pytest.mark.parametrize(
    ("hypothesis", "status", "message"),
    [
        ("%q:udiv=2", 2, "a.mlir has no value %q"),
        ("1:%t:udiv=2", 2, "a.mlir has no value %t on line 1"),
        ("n=4", 2, "expected a hypothesis such as"),
        ("%c16:umax=2", 0, "a.mlir:3: warning: hypothesis '%c16:umax=2' cannot hold"),
    ],
)
def test_an_unusable_hypothesis_is_reported(cli, write, hypothesis, status, message):
    write("a.mlir", TILES)
    result = cli("facts", "a.mlir", "--assume", hypothesis)
    assert result.returncode == status
    assert message in result.stderr


def test_fix_ignores_a_hypothesis(cli, write):
    path = write("a.mlir", COMMENT + TILES)
    assert cli("fix", "a.mlir").returncode == 0
    assert path.read_text() == COMMENT + TILES
