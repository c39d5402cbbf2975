"""One streamed request through either SDK.

The SDKs' typed methods walk the whole body and build a model for every chunk. Their `post` does neither,
and still handles authentication, transport, event framing and errors.
"""

import asyncio
import json
from collections.abc import AsyncGenerator
from types import ModuleType
from typing import Any

from agent.history.messages import Json
from agent.providers import failures
from agent.providers.base import ProviderError, StreamEvent
from agent.providers.endpoint import Endpoint
from agent.providers.readers.base import Reader, ReportedError

_LOOKUP_SECONDS = 3
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Connection:
    """The two SDKs are generated alike, so `sdk` is either module."""

    def __init__(self, sdk: ModuleType, client_class: type, endpoint: Endpoint, **options: Any) -> None:
        self._sdk = sdk
        self._endpoint = endpoint
        # Only the chosen server is contacted: no redirect, and no proxy on the way to this machine.
        http = sdk.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not endpoint.is_loopback)
        self._client = client_class(
            api_key=endpoint.key, base_url=endpoint.url, max_retries=0, http_client=http, **options
        )

    async def stream(
        self, path: str, body: Json, reader: Reader, headers: dict[str, str] | None = None
    ) -> AsyncGenerator[StreamEvent, None]:
        endpoint = self._endpoint
        try:
            async with await self._post(path, body, headers or {}) as events:
                async for event in events:
                    for delta in reader.read(event):
                        yield delta
            if reader.stop is None:
                raise self._unfinished(events.response.headers.get("content-type", ""))
            completion = await asyncio.to_thread(reader.completion)
        except self._sdk.APIConnectionError as error:
            raise failures.unreachable(endpoint, error) from None
        except self._sdk.APIStatusError as error:
            raise failures.refusal(endpoint, error.status_code, error.body, error.response.headers) from None
        except (self._sdk.APIError, ReportedError) as error:
            raise failures.refusal(endpoint, 200, error.body, {}) from None
        except _MISSHAPEN as error:
            cause = f"{endpoint.host} sent a reply that could not be read."
            raise ProviderError("transient", cause, "Try again, or choose another model.") from error
        yield completion

    async def look_up(self, url: str) -> Any:
        """The JSON at `url`, or None."""
        try:
            async with asyncio.timeout(_LOOKUP_SECONDS):
                return await self._client.get(url, cast_to=object)
        except (self._sdk.APIError, TimeoutError, ValueError):
            return None

    async def aclose(self) -> None:
        await self._client.close()

    async def _post(self, path: str, body: Json, headers: dict[str, str]) -> Any:
        # Encoded here because the SDKs raise on a lone surrogate, and servers refuse its escape.
        content = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        return await self._client.post(
            path,
            content=content,
            options={"headers": {"Content-Type": "application/json", **headers}},
            cast_to=object,
            stream=True,
            stream_cls=self._sdk.AsyncStream[object],
        )

    def _unfinished(self, content_type: str) -> ProviderError:
        if content_type.startswith(("text/html", "application/json")):
            return failures.not_an_api(self._endpoint, content_type.partition(";")[0])
        cause = f"The reply from {self._endpoint.host} ended before it was complete."
        return ProviderError("transient", cause, "Try again.")
