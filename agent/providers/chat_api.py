"""The Chat Completions API of compatible servers."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from agent.history.request import Request
from agent.providers import failures
from agent.providers.base import Provider, ProviderError, ServerFacts, StreamEvent
from agent.providers.bodies.chat import chat_body
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.connections.direct import DirectConnection
from agent.providers.endpoint import Endpoint
from agent.providers.facts import server_facts
from agent.providers.habits import expected_habits, habits_after
from agent.providers.readers.chat import ChatReader


class ChatProvider(Provider):
    def __init__(self, endpoint: Endpoint, stall_timeout: float | None) -> None:
        self._endpoint = endpoint
        self._connection = DirectConnection(endpoint, stall_timeout)
        self._habits = expected_habits(self._endpoint.model, self._endpoint.url)

    async def stream(self, request: Request) -> AsyncGenerator[StreamEvent, None]:
        model, habits = self._endpoint.model, self._habits
        body = chat_body(request, model, habits)
        reader = ChatReader(model, body[habits.output_limit], ToolNames(request.tools))
        try:
            async with aclosing(self._connection.stream("/chat/completions", body, reader)) as events:
                async for event in events:
                    yield event
        except ProviderError as error:
            learned = habits_after(error.complaint, habits)
            if chat_body(request, model, learned) == body:
                raise
            self._habits = learned
            raise failures.send_again(f"{self._endpoint.host} wants the request in another form.") from None

    async def facts(self) -> ServerFacts:
        return await server_facts(self._connection)

    async def aclose(self) -> None:
        await self._connection.aclose()
