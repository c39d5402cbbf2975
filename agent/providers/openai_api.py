"""OpenAI's Responses API, and the Chat Completions API of compatible servers."""

import os
from collections.abc import AsyncGenerator
from contextlib import aclosing

import openai

from agent.history.request import Request
from agent.providers.base import ProviderError, ServerFacts, StreamEvent
from agent.providers.bodies.chat import chat_body
from agent.providers.bodies.responses import responses_body
from agent.providers.endpoint import Endpoint
from agent.providers.facts import server_facts
from agent.providers.names import is_openai_reasoner
from agent.providers.readers.chat import ChatReader
from agent.providers.readers.responses import ResponsesReader
from agent.providers.streaming import Connection


class ResponsesProvider:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._connection = Connection(openai, openai.AsyncOpenAI, endpoint)
        self._summaries = True

    async def stream(self, request: Request) -> AsyncGenerator[StreamEvent, None]:
        body = responses_body(request, self._endpoint.name, summaries=self._summaries)
        reader = ResponsesReader(self._endpoint.model, body["max_output_tokens"])
        try:
            async with aclosing(self._connection.stream("/responses", body, reader)) as events:
                async for event in events:
                    yield event
        except ProviderError as error:
            if "reasoning" not in body or "reasoning summaries" not in error.cause:
                raise
            self._summaries = False  # an unverified organisation gets answers, but not these
            raise ProviderError(
                "transient", "OpenAI does not show reasoning to this account.", "Send again.", retry_after=0
            ) from None

    async def facts(self) -> ServerFacts:
        if self._endpoint.name.startswith("gpt-") or is_openai_reasoner(self._endpoint.name):
            return ServerFacts()  # OpenAI's description of a model has no limits in it
        return await server_facts(self._connection, self._endpoint)

    async def aclose(self) -> None:
        await self._connection.aclose()


class ChatProvider:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        headers = _without_openai_account() | {"Authorization": f"Bearer {endpoint.key}"}
        self._connection = Connection(openai, openai.AsyncOpenAI, endpoint, default_headers=headers)

    def stream(self, request: Request) -> AsyncGenerator[StreamEvent, None]:
        model = self._endpoint.model
        return self._connection.stream("/chat/completions", chat_body(request, model), ChatReader(model))

    async def facts(self) -> ServerFacts:
        return await server_facts(self._connection, self._endpoint)

    async def aclose(self) -> None:
        await self._connection.aclose()


def _without_openai_account() -> dict[str, object]:
    """Cancels the headers that the SDK fills from the environment, which are meant for OpenAI alone."""
    custom = (line.partition(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").split("\n"))
    names = ("OpenAI-Organization", "OpenAI-Project", *custom)
    return {name: openai.omit for name in names if name and name.lower() != "authorization"}
