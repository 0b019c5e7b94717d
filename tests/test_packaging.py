"""An installed copy contains every subpackage, and runs outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.support.tools import require_program

ROOT = Path(__file__).parent.parent
PACKAGES = ("parser", "analysis", "server")
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")


def find_source_files(pattern):
    return {
        Path("mlir_lens", path.relative_to(ROOT))
        for package in PACKAGES
        for path in (ROOT / package).rglob(pattern)
    }


@pytest.fixture
def checkout(tmp_path):
    """A copy of the sources, because a build writes into its source directory."""
    copy = tmp_path / "checkout"
    for package in PACKAGES:
        shutil.copytree(
            ROOT / package, copy / package, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


def check_installs_and_runs(requirement, directory):
    target = directory / "installed"
    subprocess.run([*PIP, "install", "--no-deps", "--target", target, requirement], check=True)
    assert {path.name for path in target.iterdir() if "-info" not in path.name} == {
        "bin",
        "mlir_lens",
    }
    # -S keeps out the editable install, which would hide a missing file.
    search_path = os.pathsep.join([str(target), sysconfig.get_path("purelib")])
    fixed = subprocess.run(
        [sys.executable, "-S", target / "bin" / "mlir-lens", "fix", "-"],
        input="#map = affine_map<(d0) -> ((d0 mod 35) mod 5)>\n",
        env={**os.environ, "PYTHONPATH": search_path},
        cwd=directory,
        capture_output=True,
        text=True,
    )
    assert (fixed.returncode, fixed.stdout) == (0, "#map = affine_map<(d0) -> (d0 mod 5)>\n")


def test_every_subpackage_is_listed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {".".join(path.parent.parts) for path in find_source_files("*.py")}


def test_wheel_is_complete_and_runs(checkout, tmp_path):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout], check=True)
    (wheel,) = tmp_path.glob("mlir_lens-*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(map(Path, archive.namelist()))
    assert find_source_files("*.py") | find_source_files("*.lark") <= packed
    check_installs_and_runs(wheel, tmp_path)


def test_install_from_git_runs(checkout, tmp_path):
    git = (require_program("git"), "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for arguments in (("init",), ("add", "."), ("commit", "--no-gpg-sign", "-m", "Test")):
        subprocess.run([*git, *arguments], cwd=checkout, check=True, capture_output=True)
    check_installs_and_runs(f"git+{checkout.as_uri()}", tmp_path)
