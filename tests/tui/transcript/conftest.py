import pytest

from tui.transcript.view import Transcript


@pytest.fixture
def view():
    return Transcript()
