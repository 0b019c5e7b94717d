import subprocess
import sys

import pytest

from tests.editors.files import EXTENSION
from tests.support.tools import require_program


@pytest.fixture(scope="session")
def vsix(tmp_path_factory):
    """The extension, built as a user builds it."""
    require_program("npm")
    path = tmp_path_factory.mktemp("vsix") / "mlir-lens.vsix"
    subprocess.run([sys.executable, EXTENSION / "build.py", "--output", path], check=True)
    return path
