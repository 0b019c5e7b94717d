"""External programs that some tests compare with or run in."""

import os
import shutil

import pytest


def require_program(program):
    """Return the path of `program`. If it is missing, skip the test, or fail it in CI."""
    path = shutil.which(program)
    if path is None:
        abort_test = pytest.fail if os.environ.get("MLIR_LENS_REQUIRE_TOOLS") else pytest.skip
        abort_test(f"{program} is not on PATH")
    return path
