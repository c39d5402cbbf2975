"""Requests through Anthropic's or OpenAI's own SDK.

The SDKs' typed methods walk the whole body and build a model for every chunk. Their `post` does neither,
and still handles authentication, transport, event framing and errors.
"""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from agent.history.messages import Json
from agent.network.client import connection_options
from agent.network.identity import header_variable
from agent.providers import failures
from agent.providers.connections.base import CONNECT_SECONDS, Connection
from agent.providers.connections.batching import ACCEPTED
from agent.providers.endpoint import Endpoint

_NO_KEY = "no-key-given"  # the SDKs refuse an empty key, or look for another in the environment


class SdkConnection(Connection):
    """The two SDKs are generated alike, so `sdk` is either module."""

    def __init__(
        self,
        sdk: ModuleType,
        client_class: type,
        endpoint: Endpoint,
        stall_timeout: float | None,
        headers: dict[str, str] | None = None,
    ) -> None:
        super().__init__(endpoint, stall_timeout)
        self._sdk = sdk
        account = {name: header_variable(variable) for name, variable in endpoint.service.account_headers}
        self._client = client_class(
            api_key=endpoint.key or _NO_KEY,
            base_url=endpoint.url,
            max_retries=0,
            timeout=sdk.Timeout(None, connect=CONNECT_SECONDS),
            default_headers={name: value for name, value in account.items() if value} | (headers or {}),
            http_client=sdk.DefaultAsyncHttpxClient(
                follow_redirects=False, **connection_options(endpoint.url)
            ),
        )

    async def aclose(self) -> None:
        await self._client.close()

    async def _events(self, path: str, content: bytes, headers: dict[str, str]) -> AsyncGenerator[Any, None]:
        options = {"cast_to": object, "stream": True, "stream_cls": self._sdk.AsyncStream[object]}
        with self._explained():
            events = await self._client.post(path, content=content, options={"headers": headers}, **options)
            async with events:
                kind = events.response.headers.get("content-type", "").partition(";")[0]
                is_empty = kind in ("text/html", "application/json")  # unless an event proves it a stream
                if not is_empty:
                    yield ACCEPTED
                async for event in events:
                    is_empty = False
                    yield event
        if is_empty:
            raise failures.not_an_api(self.endpoint, kind)

    async def _request(self, url: str, body: Json | None) -> Any:
        with self._explained():
            if body is None:
                return await self._client.get(url, cast_to=object)
            return await self._client.post(url, body=body, cast_to=object)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except self._sdk.APIConnectionError as error:
            deepest: BaseException = error
            while deepest.__cause__:
                deepest = deepest.__cause__
            raise failures.unreachable(self.endpoint, deepest) from None
        except self._sdk.APIStatusError as error:
            raise failures.refusal(
                self.endpoint, error.status_code, error.body, error.response.headers
            ) from None
        except self._sdk.APIError as error:
            raise failures.refusal(self.endpoint, 200, error.body, {}) from None
