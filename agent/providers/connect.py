"""Makes the provider for a model."""

import anyio

from agent.providers.base import Provider
from agent.providers.endpoint import locate


def connect(
    model: str, base_url: str | None = None, api_key: str | None = None, stall_timeout: float | None = None
) -> Provider:
    """Contacts nothing, but imports an SDK and may wait on the keyring: call it in a thread."""
    endpoint = locate(model, base_url, api_key)
    anyio.get_available_backends()  # imports them, which the first request would do on the UI loop
    match endpoint.service.api:
        case "messages":
            from agent.providers.anthropic_api import MessagesProvider

            return MessagesProvider(endpoint, stall_timeout)
        case "responses":
            from agent.providers.openai_api import ResponsesProvider

            return ResponsesProvider(endpoint, stall_timeout)
        case "chat":
            from agent.providers.chat_api import ChatProvider

            return ChatProvider(endpoint, stall_timeout)
