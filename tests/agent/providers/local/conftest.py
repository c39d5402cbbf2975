import threading

import pytest

from tests.agent.providers.local.fake_hub import FakeHub
from tests.agent.providers.local.tiny_model import write_gguf


@pytest.fixture
def hub(monkeypatch):
    with FakeHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server
        server.flowing.set()
        server.shutdown()


@pytest.fixture(scope="session")
def tiny_gguf(tmp_path_factory):
    return write_gguf(tmp_path_factory.mktemp("tiny"))
