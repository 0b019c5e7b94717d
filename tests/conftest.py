import os
from pathlib import Path

import pytest
from hypothesis import settings

# The same examples on every run, and no deadline, which would depend on the machine's speed.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus():
    """A directory of third-party `.mlir` files, which are not in the repository."""
    directory = os.environ.get("MLIR_LENS_CORPUS")
    if not directory or not Path(directory).is_dir():
        pytest.skip("MLIR_LENS_CORPUS does not name a corpus directory")
    return Path(directory).resolve()
