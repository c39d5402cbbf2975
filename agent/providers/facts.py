"""Asks a compatible server how large a window its model really has, and whether it takes images."""

import re
from dataclasses import replace
from typing import Any

from agent.providers.base import ServerFacts
from agent.providers.connections.base import Connection
from agent.providers.names import is_in_ollamas_cloud
from agent.providers.services import LM_STUDIO, OLLAMA

# Where llama.cpp, vLLM, OpenRouter, Groq and Mistral put it in their lists of models.
_WINDOW_PATHS = (
    ("meta", "n_ctx"),
    ("max_model_len",),
    ("context_length",),
    ("context_window",),
    ("max_context_length",),
)
_LOADING_SECONDS = 180


async def server_facts(connection: Connection) -> ServerFacts:
    """A server that the table does not know is asked in each one's way."""
    service = connection.endpoint.run_by
    known = {OLLAMA: [_ollama], LM_STUDIO: [_lm_studio]}
    every_way = [_llama_cpp, _listed, _ollama, _lm_studio]
    ways = [_listed] if service.is_hosted and service.api == "chat" else known.get(service, every_way)
    takes_images = None
    for ask in ways:
        facts = await ask(connection)
        takes_images = takes_images if facts.takes_images is None else facts.takes_images
        if facts.window:
            return replace(facts, takes_images=takes_images)
    return ServerFacts(takes_images=takes_images)


async def _llama_cpp(connection: Connection) -> ServerFacts:
    properties = await connection.look_up(f"{connection.endpoint.root}/props")
    drops_tools = dig(properties, "chat_template_caps", "supports_tools") is False
    window = size(properties, "default_generation_settings", "n_ctx")
    return ServerFacts(window, drops_tools, takes_images=dig(properties, "modalities", "vision"))


async def _listed(connection: Connection) -> ServerFacts:
    listed = entries(await connection.look_up(f"{connection.endpoint.url}/models"), "data")
    own = [entry for entry in listed if len(listed) == 1 or dig(entry, "id") == connection.endpoint.name]
    window = next(filter(None, (size(entry, *path) for entry in own for path in _WINDOW_PATHS)), None)
    entry = next(iter(own), None)
    inputs = dig(entry, "architecture", "input_modalities")  # OpenRouter's way; the other is Mistral's
    takes_images = "image" in inputs if isinstance(inputs, list) else dig(entry, "capabilities", "vision")
    return ServerFacts(window, takes_images=takes_images)


async def _lm_studio(connection: Connection) -> ServerFacts:
    """It states the window of a loaded model alone."""
    listed = entries(await connection.look_up(f"{connection.endpoint.root}/api/v0/models"), "data")
    own = next((entry for entry in listed if dig(entry, "id") == connection.endpoint.name), None)
    return ServerFacts(
        size(own, "loaded_context_length"), takes_images=dig(own, "type") and dig(own, "type") == "vlm"
    )


async def _ollama(connection: Connection) -> ServerFacts:
    """A cloud model has the window that it was trained for. Any other gets one when it is loaded."""
    root, name = connection.endpoint.root, connection.endpoint.name

    def window_among(running: Any) -> int | None:
        own = (
            each for each in entries(running, "models") if _tagged(str(dig(each, "name"))) == _tagged(name)
        )
        return size(next(own, None), "context_length")

    running = await connection.look_up(f"{root}/api/ps")
    if dig(running, "models") is None and connection.endpoint.run_by is not OLLAMA:
        return ServerFacts()  # some other server, to which nothing is posted unasked
    shown = await connection.look_up(f"{root}/api/show", {"model": name})
    abilities = dig(shown, "capabilities")
    facts = ServerFacts(takes_images="vision" in abilities if isinstance(abilities, list) else None)
    if window := window_among(running):
        return replace(facts, window=window)
    if not isinstance(details := dig(shown, "model_info") or dig(shown, "details"), dict):
        return facts
    trained = next((size(details, key) for key in details if key.endswith("context_length")), None)
    if dig(shown, "remote_host") or is_in_ollamas_cloud(name):
        return replace(facts, window=trained)
    await connection.look_up(f"{root}/api/generate", {"model": name, "stream": False}, _LOADING_SECONDS)
    chosen = re.search(r"\bnum_ctx\s+(\d{1,9})", str(dig(shown, "parameters")))
    running = await connection.look_up(f"{root}/api/ps")
    return replace(facts, window=window_among(running) or (int(chosen[1]) if chosen else None))


def _tagged(name: str) -> str:
    return name.lower().removesuffix(":latest")


def dig(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def size(value: Any, *path: str) -> int | None:
    found = dig(value, *path)
    return found if isinstance(found, int) and found > 0 else None


def entries(value: Any, name: str) -> list[Any]:
    """Some servers send the list bare."""
    found = dig(value, name) or value
    return found if isinstance(found, list) else []
