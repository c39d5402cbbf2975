"""Asks a compatible server how large a window its model really has."""

from typing import Any

from agent.providers.base import ServerFacts
from agent.providers.endpoint import Endpoint
from agent.providers.services import OLLAMA
from agent.providers.streaming import Connection

# Where llama.cpp, vLLM and OpenRouter put it in their lists of models.
_WINDOW_PATHS = (("meta", "n_ctx"), ("max_model_len",), ("context_length",))


async def server_facts(connection: Connection, endpoint: Endpoint) -> ServerFacts:
    if endpoint.service is not OLLAMA:
        properties = await connection.look_up(f"{endpoint.root}/props")
        if window := size(properties, "default_generation_settings", "n_ctx"):
            return ServerFacts(window, dig(properties, "chat_template_caps", "supports_tools") is False)
        listed = _entries(await connection.look_up(f"{endpoint.url}/models"), "data")
        for entry in listed:
            if len(listed) == 1 or dig(entry, "id") == endpoint.name:
                for path in _WINDOW_PATHS:
                    if window := size(entry, *path):
                        return ServerFacts(window)
    # Ollama lists a model only while it is loaded.
    names = (endpoint.name.lower(), f"{endpoint.name.lower()}:latest")
    for entry in _entries(await connection.look_up(f"{endpoint.root}/api/ps"), "models"):
        if str(dig(entry, "name")).lower() in names:
            return ServerFacts(size(entry, "context_length"))
    return ServerFacts()


def dig(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def size(value: Any, *path: str) -> int | None:
    found = dig(value, *path)
    return found if isinstance(found, int) and found > 0 else None


def _entries(value: Any, name: str) -> list[Any]:
    found = dig(value, name)
    return found if isinstance(found, list) else []
