import pytest

from agent.providers.connect import connect
from tests.fakes.server import FakeServer


@pytest.fixture
def server(monkeypatch):
    with FakeServer() as fake:
        for name, value in fake.env().items():
            monkeypatch.setenv(name, value)
        yield fake


@pytest.fixture
async def provider_for(server):
    """One provider for each model, closed after the test."""
    providers = {}

    def provider(model):
        if model not in providers:
            is_hosted = model.startswith(("anthropic:", "openai:"))
            providers[model] = connect(model, None if is_hosted else server.base_url)
        return providers[model]

    yield provider
    for each in providers.values():
        await each.aclose()
