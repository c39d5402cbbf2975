"""OpenAI's Responses API."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

import openai

from agent.history.request import Request
from agent.providers import failures
from agent.providers.base import Provider, ProviderError, ServerFacts, StreamEvent
from agent.providers.bodies.responses import responses_body
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.connections.sdk import SdkConnection
from agent.providers.endpoint import Endpoint
from agent.providers.facts import server_facts
from agent.providers.names import is_openai_reasoner
from agent.providers.readers.responses import ResponsesReader


class ResponsesProvider(Provider):
    def __init__(self, endpoint: Endpoint, stall_timeout: float | None) -> None:
        self._endpoint = endpoint
        self._connection = SdkConnection(openai, openai.AsyncOpenAI, endpoint, stall_timeout)
        self._summaries = True

    async def stream(self, request: Request) -> AsyncGenerator[StreamEvent, None]:
        body = responses_body(request, self._endpoint.name, summaries=self._summaries)
        reader = ResponsesReader(self._endpoint.model, body["max_output_tokens"], ToolNames(request.tools))
        try:
            async with aclosing(self._connection.stream("/responses", body, reader)) as events:
                async for event in events:
                    yield event
        except ProviderError as error:
            if "reasoning" not in body or "reasoning summaries" not in error.complaint:
                raise
            self._summaries = False  # an unverified organisation gets answers, but not these
            raise failures.send_again("OpenAI does not show reasoning to this account.") from None

    async def facts(self) -> ServerFacts:
        if self._endpoint.name.startswith("gpt-") or is_openai_reasoner(self._endpoint.name):
            return ServerFacts()  # OpenAI's description of a model has no limits in it
        return await server_facts(self._connection)

    async def aclose(self) -> None:
        await self._connection.aclose()
