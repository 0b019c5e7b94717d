import pytest

from .editor import Editor


@pytest.fixture(scope="session")
def shared_editor():
    """Starting a server takes half a second, so most tests share one."""
    with Editor() as editor:
        yield editor.start_session()


@pytest.fixture
def editor(shared_editor):
    """Fails the test if the server logs an exception, and closes the test's files."""
    logged = len(shared_editor.log)
    yield shared_editor
    shared_editor.reset_state()
    assert "Traceback" not in shared_editor.log[logged:]
