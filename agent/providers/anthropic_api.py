"""Anthropic's Messages API."""

from collections.abc import AsyncGenerator
from urllib.parse import quote

import anthropic

from agent.history.request import Request
from agent.providers.base import Provider, ServerFacts, StreamEvent
from agent.providers.bodies.anthropic import BINDING_BETA, Abilities, messages_body
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.connections.sdk import SdkConnection
from agent.providers.effort import LEVELS
from agent.providers.endpoint import Endpoint
from agent.providers.facts import dig, server_facts, size
from agent.providers.readers.anthropic import MessagesReader


class MessagesProvider(Provider):
    def __init__(self, endpoint: Endpoint, stall_timeout: float | None) -> None:
        self._endpoint = endpoint
        self._abilities = Abilities()
        self._is_claude = "claude" in self._endpoint.name
        # llama.cpp speaks this API too, but drops a connection that is used twice.
        headers = {} if self._is_claude else {"Connection": "close"}
        self._connection = SdkConnection(
            anthropic, anthropic.AsyncAnthropic, endpoint, stall_timeout, headers
        )

    def stream(self, request: Request) -> AsyncGenerator[StreamEvent, None]:
        body = messages_body(request, self._endpoint.name, self._abilities)
        headers = {"anthropic-beta": BINDING_BETA} if "thinking" in body else {}
        reader = MessagesReader(self._endpoint.model, body["max_tokens"], ToolNames(request.tools))
        return self._connection.stream("/messages", body, reader, headers)

    async def facts(self) -> ServerFacts:
        if not self._is_claude:
            return await server_facts(self._connection)
        name = quote(self._endpoint.name, "", errors="replace")
        model = await self._connection.look_up(f"{self._endpoint.url}/models/{name}")
        if model is not None:
            adaptive = dig(model, "capabilities", "thinking", "types", "adaptive", "supported")
            self._abilities = Abilities(adaptive, size(model, "max_tokens"))
        offered = dig(model, "capabilities", "effort")
        efforts = tuple(level for level in LEVELS if dig(offered, level, "supported")) if offered else None
        takes_images = dig(model, "capabilities", "image_input", "supported")
        return ServerFacts(size(model, "max_input_tokens"), efforts=efforts, takes_images=takes_images)

    async def aclose(self) -> None:
        await self._connection.aclose()
