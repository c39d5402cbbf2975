"""Anthropic's Messages API."""

from collections.abc import AsyncGenerator
from urllib.parse import quote

import anthropic

from agent.history.request import Request
from agent.providers.base import ServerFacts, StreamEvent
from agent.providers.bodies.anthropic import BINDING_BETA, Abilities, messages_body
from agent.providers.endpoint import Endpoint
from agent.providers.facts import dig, server_facts, size
from agent.providers.readers.anthropic import MessagesReader
from agent.providers.streaming import Connection


class MessagesProvider:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._abilities = Abilities()
        self._is_claude = "claude" in endpoint.name
        # llama.cpp speaks this API too, but drops a connection that is used twice.
        headers = {} if self._is_claude else {"Connection": "close"}
        self._connection = Connection(anthropic, anthropic.AsyncAnthropic, endpoint, default_headers=headers)

    def stream(self, request: Request) -> AsyncGenerator[StreamEvent, None]:
        body = messages_body(request, self._endpoint.name, self._abilities)
        headers = {"anthropic-beta": BINDING_BETA} if "thinking" in body else {}
        return self._connection.stream("/messages", body, MessagesReader(self._endpoint.model), headers)

    async def facts(self) -> ServerFacts:
        if not self._is_claude:
            return await server_facts(self._connection, self._endpoint)
        model = await self._connection.look_up(f"/models/{quote(self._endpoint.name, '', errors='replace')}")
        if model is not None:
            adaptive = dig(model, "capabilities", "thinking", "types", "adaptive", "supported")
            self._abilities = Abilities(adaptive, size(model, "max_tokens"))
        return ServerFacts(size(model, "max_input_tokens"))

    async def aclose(self) -> None:
        await self._connection.aclose()
