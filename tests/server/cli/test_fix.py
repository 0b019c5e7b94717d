import os
import resource
import struct
import subprocess

import pytest

from tests.server.cli.samples import CLEAN, FILE_VARIANTS, PADDING, SIMPLIFIED, UNSIMPLIFIED
from tests.support.tools import require_program

FOLDS_TWICE = """\
func.func @f(%n: index) -> (index, index) {
  %c20 = arith.constant 20 : index
  %a = affine.min affine_map<(d0) -> (1000,
                                      d0 + 512)>(%c20)
  %b = affine.apply affine_map<(d0) -> (d0 + 0)>(%n)
  return %a, %b : index, index
}
"""


def test_stdin_is_printed_whole(cli):
    result = cli("fix", "-", stdin=CLEAN + UNSIMPLIFIED)
    assert (result.returncode, result.stdout) == (0, CLEAN + SIMPLIFIED)
    assert cli("fix", "-", stdin=CLEAN).stdout == CLEAN


@pytest.mark.parametrize("save", FILE_VARIANTS.values(), ids=FILE_VARIANTS)
def test_all_other_bytes_survive(cli, write, save):
    before, after = (
        save(alias + CLEAN + alias.replace("#map", "#b")) for alias in (UNSIMPLIFIED, SIMPLIFIED)
    )
    path = write("a.mlir", before)
    assert cli("fix", path).returncode == 0
    assert path.read_bytes() == after
    piped = cli("fix", "-", stdin=before.decode(errors="surrogateescape"))
    assert piped.stdout.encode(errors="surrogateescape") == after


@pytest.mark.parametrize("save", FILE_VARIANTS.values(), ids=FILE_VARIANTS)
def test_patch_turns_the_diff_into_the_fix(cli, write, tmp_path, save):
    before = save(UNSIMPLIFIED + FOLDS_TWICE + "// gap\n" * 9 + UNSIMPLIFIED.replace("#map", "#b"))
    path, fixed = write("my files/a b.mlir", before), write("fixed.mlir", before)
    diff = cli("fix", "--diff", "my files")
    assert (diff.returncode, path.read_bytes()) == (1, before)
    patch = diff.stdout.encode(errors="surrogateescape")
    subprocess.run(
        [require_program("patch"), "-p0", "--fuzz=0"], input=patch, cwd=tmp_path, check=True
    )
    cli("fix", fixed)
    assert path.read_bytes() == fixed.read_bytes() != before


def test_diff_shows_three_lines_of_context(cli):
    assert cli("fix", "--diff", "-", stdin=CLEAN + UNSIMPLIFIED).stdout.splitlines()[2:] == [
        "@@ -3,4 +3,4 @@",
        *(f" {line}" for line in CLEAN.splitlines()[-3:]),
        f"-{UNSIMPLIFIED.strip()}",
        f"+{SIMPLIFIED.strip()}",
    ]


def test_file_with_nothing_to_fix_is_not_touched(cli, write):
    path = write("a.mlir", CLEAN)
    inode = path.stat().st_ino
    assert (cli("fix", path).returncode, path.stat().st_ino) == (0, inode)
    diff = cli("fix", "--diff", path)
    assert (diff.returncode, diff.stdout) == (0, "")


def test_permissions_and_symlinks_are_kept(cli, write, tmp_path):
    target = write("real/a.mlir", UNSIMPLIFIED)
    target.chmod(0o750)
    (tmp_path / "link.mlir").symlink_to("real/a.mlir")
    assert cli("fix", "link.mlir").stderr == "link.mlir: applied 1 fix\n"
    assert (tmp_path / "link.mlir").is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o7777) == (SIMPLIFIED, 0o750)
    assert os.listdir(target.parent) == ["a.mlir"]


def test_failed_write_leaves_the_file_whole(cli, write, tmp_path):
    path = write("a.mlir", UNSIMPLIFIED + PADDING)
    result = cli(
        "fix",
        "a.mlir",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (result.returncode, result.stderr) == (
        2,
        "mlir-lens: a.mlir: not fixed: File too large\n",
    )
    assert (path.read_text(), os.listdir(tmp_path)) == (UNSIMPLIFIED + PADDING, ["a.mlir"])


def test_section_with_a_syntax_error_is_left_and_named(cli, write):
    broken = f"// -----\n{UNSIMPLIFIED}%bad = 17\n"
    path = write("a.mlir", UNSIMPLIFIED + broken)
    result = cli("fix", "a.mlir")
    assert path.read_text() == SIMPLIFIED + broken
    assert "a.mlir:2: left this section untouched, as it has a syntax error" in result.stderr


def test_many_files(cli, write):
    paths = [write(f"{name}.mlir", UNSIMPLIFIED + PADDING) for name in "abc"]
    assert cli("fix", ".", "--jobs", 2).returncode == 0
    assert {path.read_text() for path in paths} == {SIMPLIFIED + PADDING}


@pytest.mark.parametrize("run_line", ["// RUN: mlir-opt %s", "//RUN: true", "  /// RUN: true"])
def test_lit_test_is_fixed_only_with_include_tests(cli, write, run_line):
    text = f"{CLEAN}{run_line}\n{UNSIMPLIFIED}"
    path = write("a.mlir", text)
    for arguments, expected in ((["a.mlir"], ""), ([".", "--diff"], ""), (["-"], text)):
        result = cli("fix", *arguments, stdin=text)
        assert (result.returncode, result.stdout, path.read_text()) == (0, expected, text)
        assert "has RUN: lines; --include-tests fixes it" in result.stderr
    assert cli("fix", "a.mlir", "--diff", "--include-tests").returncode == 1
    cli("fix", "a.mlir", "--include-tests")
    assert path.read_text() == text.replace(UNSIMPLIFIED, SIMPLIFIED)


@pytest.mark.parametrize("line", ["// DRY_RUN: no", '#text = "// RUN: no"'])
def test_other_text_is_not_a_run_line(cli, line):
    assert cli("fix", "-", stdin=f"{line}\n{UNSIMPLIFIED}").stdout == f"{line}\n{SIMPLIFIED}"


@pytest.mark.parametrize("job_count", [1, 2])
def test_hard_links_stay_linked(cli, write, tmp_path, job_count):
    path, link = write("a.mlir", UNSIMPLIFIED + PADDING * 2), tmp_path / "b.mlir"
    link.hardlink_to(path)
    assert cli("fix", ".", "--jobs", job_count).returncode == 0
    assert link.samefile(path)
    assert link.read_text() == SIMPLIFIED + PADDING * 2
    assert sorted(os.listdir(tmp_path)) == ["a.mlir", "b.mlir"]


# A POSIX ACL as Linux stores it: version 2, then (tag, permissions, id) entries.
ACL = struct.pack("<I" + "HHi" * 5, 2, 1, 6, -1, 2, 6, 1234, 4, 4, -1, 16, 6, -1, 32, 0, -1)


def set_xattr_or_skip(path, name, value):
    try:
        os.setxattr(path, name, value)
    except (AttributeError, OSError) as error:
        pytest.skip(f"cannot set {name}: {error}")


@pytest.mark.parametrize(("name", "value"), [("user.tag", b"a"), ("system.posix_acl_access", ACL)])
def test_xattrs_and_acls_are_kept(cli, write, name, value):
    path = write("a.mlir", UNSIMPLIFIED)
    set_xattr_or_skip(path, name, value)
    expected = (SIMPLIFIED, os.getxattr(path, name), path.stat().st_mode)
    cli("fix", path)
    assert (path.read_text(), os.getxattr(path, name), path.stat().st_mode) == expected


def test_default_acl_is_not_inherited(cli, write, tmp_path):
    path = write("a.mlir", UNSIMPLIFIED)
    set_xattr_or_skip(tmp_path, "system.posix_acl_default", ACL)
    cli("fix", path)
    assert path.read_text() == SIMPLIFIED
    assert "system.posix_acl_access" not in os.listxattr(path)


@pytest.mark.parametrize("argument", [".", "links", "links/a.mlir", "linked_directory"])
def test_patch_applies_a_diff_through_symlinks(cli, write, tmp_path, argument):
    target = write("real/z.mlir", UNSIMPLIFIED)
    (tmp_path / "links").mkdir()
    (tmp_path / "links/a.mlir").symlink_to("../real/z.mlir")
    (tmp_path / "linked_directory").symlink_to(target.parent)
    diff = cli("fix", "--diff", argument).stdout
    subprocess.run([require_program("patch"), "-p0"], input=diff.encode(), cwd=tmp_path, check=True)
    assert target.read_text() == SIMPLIFIED
    assert (tmp_path / "links/a.mlir").is_symlink()


def test_symlink_out_of_the_working_directory_is_left_out_of_the_diff(
    cli, tmp_path, tmp_path_factory
):
    target = tmp_path_factory.mktemp("outside") / "z.mlir"
    target.write_text(UNSIMPLIFIED)
    (tmp_path / "a.mlir").symlink_to(target)
    result = cli("fix", "--diff", ".")
    assert (result.returncode, result.stdout) == (1, "")
    assert f"patch cannot write to its symlink target {target}" in result.stderr
    assert cli("fix", "--diff", "a.mlir").stdout.startswith(f"--- {target}\n")
