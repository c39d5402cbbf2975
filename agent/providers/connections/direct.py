"""Chat Completions over plain HTTP. Compatible servers send much that OpenAI's SDK has no types for."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Any

import httpx
from httpx_sse import EventSource

from agent.errors import SatchelError
from agent.history.messages import Json
from agent.network.client import new_client
from agent.network.identity import USER_AGENT
from agent.providers import failures
from agent.providers.base import ProviderError
from agent.providers.connections.base import CONNECT_SECONDS, Connection
from agent.providers.connections.batching import ACCEPTED, DONE
from agent.providers.endpoint import Endpoint

_LENIENT = json.JSONDecoder(strict=False)  # some servers leave control characters unescaped


class DirectConnection(Connection):
    def __init__(self, endpoint: Endpoint, stall_timeout: float | None = None) -> None:
        super().__init__(endpoint, stall_timeout)
        headers = {"User-Agent": USER_AGENT, "Accept": "application/json"}
        if endpoint.key:
            headers["Authorization"] = f"Bearer {endpoint.key}"
        self._client = new_client(headers=headers, timeout=httpx.Timeout(None, connect=CONNECT_SECONDS))

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _events(self, path: str, content: bytes, headers: dict[str, str]) -> AsyncGenerator[Any, None]:
        url = self.endpoint.url + path
        with self._explained():
            async with self._client.stream("POST", url, content=content, headers=headers) as response:
                kind = response.headers.get("content-type", "").lower()
                if not response.is_success or kind.startswith("application/json"):
                    await response.aread()
                    if not isinstance(whole := self._content(response), str):  # it does not stream
                        yield self._whole_reply(whole)
                        yield DONE
                        return
                if kind.startswith("text/html"):
                    raise failures.not_an_api(self.endpoint, "text/html")
                yield ACCEPTED
                response.headers["content-type"] = "text/event-stream"  # whatever the server calls it
                async with aclosing(EventSource(response).aiter_sse()) as events:
                    async for sent in events:
                        if sent.event == "error":
                            raise failures.refusal(self.endpoint, 200, _json_or_text(sent.data), {})
                        if (data := sent.data.strip()) and sent.event != "ping":
                            yield DONE if data == "[DONE]" else _LENIENT.decode(data)

    async def _request(self, url: str, body: Json | None) -> Any:
        with self._explained():
            return self._content(
                await self._client.request("GET" if body is None else "POST", url, json=body)
            )

    def _whole_reply(self, sent: Any) -> Any:
        if not isinstance(sent, dict) or not {"choices", "error", "message"} & set(sent):
            raise failures.not_an_api(self.endpoint, "application/json")
        return sent

    def _content(self, response: httpx.Response) -> Any:
        if response.is_success:
            return _json_or_text(response.text)
        said = _json_or_text(response.text.strip().removeprefix("data:"))
        raise failures.refusal(self.endpoint, response.status_code, said, response.headers)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise failures.unreachable(self.endpoint, error) from None
        except ProviderError:
            raise
        except SatchelError as error:  # a proxy's or a certificate's variable
            raise ProviderError("fatal", error.cause, error.remedy) from None


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
