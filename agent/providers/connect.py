"""Makes the provider for a model."""

from importlib import import_module

from agent.providers.base import Provider
from agent.providers.endpoint import locate

# What the SDKs would otherwise import during their first request, on the UI loop.
_IMPORTED_LATE = ("anyio._backends._asyncio", "encodings.idna")


def connect(model: str, base_url: str | None = None, api_key: str | None = None) -> Provider:
    """Contacts nothing, but imports an SDK and may wait on the keyring: call it in a thread."""
    endpoint = locate(model, base_url, api_key)
    for module in _IMPORTED_LATE:
        import_module(module)
    if endpoint.service.api == "messages":
        from agent.providers.anthropic_api import MessagesProvider

        return MessagesProvider(endpoint)
    from agent.providers.openai_api import ChatProvider, ResponsesProvider

    return ResponsesProvider(endpoint) if endpoint.service.api == "responses" else ChatProvider(endpoint)
