import pytest

from agent.providers.connect import connect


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
