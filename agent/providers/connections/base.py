"""What every connection does: feed a stream's events to a reader, and give up on a silent server."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

from agent.errors import SatchelError
from agent.history.messages import Json
from agent.providers import failures
from agent.providers.base import ProviderError, StreamEvent
from agent.providers.connections.batching import Batches
from agent.providers.connections.patience import Patience
from agent.providers.endpoint import Endpoint
from agent.providers.readers.base import Delta, ReportedError, StreamReader

CONNECT_SECONDS = 10
_LOOKUP_SECONDS = 3
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Connection(ABC):
    """Follows no redirect, so the key reaches the chosen server alone."""

    def __init__(self, endpoint: Endpoint, stall_timeout: float | None = None) -> None:
        self.endpoint = endpoint
        self._patience = Patience(endpoint, stall_timeout)

    @abstractmethod
    def _events(self, path: str, content: bytes, headers: dict[str, str]) -> AsyncGenerator[Any, None]:
        """Posts `content`, and gives ACCEPTED and then each event's JSON. Raises a ProviderError."""

    @abstractmethod
    async def _request(self, url: str, body: Json | None) -> Any:
        """Gets `url`, or posts `body` to it, and gives the answer's JSON. Raises a ProviderError."""

    @abstractmethod
    async def aclose(self) -> None: ...

    async def stream(
        self, path: str, body: Json, reader: StreamReader, headers: dict[str, str] | None = None
    ) -> AsyncGenerator[StreamEvent, None]:
        # Encoded here because the SDKs raise on a lone surrogate, and servers refuse its escape.
        content = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        headers = {"Content-Type": "application/json", **(headers or {})}
        try:
            async with Batches(self._events(path, content, headers), reader) as batches:
                while (deltas := await self._next(batches, reader)) is not None:
                    for delta in deltas:
                        yield delta
            for delta in reader.end(is_announced=False):
                yield delta
            if reader.stop is None:
                raise failures.unfinished(self.endpoint)
            completion = await asyncio.to_thread(reader.completion)
        except TimeoutError:
            reader.is_accepted = True  # a server may think before it sends its headers
            raise _billable(self._patience.run_out(reader), reader) from None
        except ReportedError as error:
            raise _billable(failures.refusal(self.endpoint, 200, error.body, {}), reader) from None
        except ProviderError as error:
            raise _billable(error, reader) from None
        except _MISSHAPEN as error:
            cause = f"{self.endpoint.host} sent a reply that could not be read."
            failure = ProviderError("transient", cause, "Try again, or choose another model.")
            raise _billable(failure, reader) from error
        self._patience.renew()
        yield completion

    async def fetch(self, url: str, body: Json | None = None, seconds: float = _LOOKUP_SECONDS) -> Any:
        """The JSON that `url` answers with. Raises a SatchelError."""
        try:
            async with asyncio.timeout(seconds):
                return await self._request(url, body)
        except (TimeoutError, ValueError) as error:
            raise failures.unreachable(self.endpoint, error) from None

    async def look_up(self, url: str, body: Json | None = None, seconds: float = _LOOKUP_SECONDS) -> Any:
        """As `fetch`, but None for a failure."""
        with suppress(SatchelError):
            return await self.fetch(url, body, seconds)
        return None

    async def _next(self, batches: Batches, reader: StreamReader) -> list[Delta] | None:
        """Keep-alives are not events, so they do not end a silence."""
        try:
            async with asyncio.timeout(self._patience.seconds(reader)):
                return await batches.next()
        except (TimeoutError, ProviderError):
            if reader.stop is None:
                raise
            return None  # the reply is whole, and only its bill may be missing


def _billable(error: ProviderError, reader: StreamReader) -> ProviderError:
    """A server that states its failure before it has begun, or blames the request, charges nothing."""
    is_under_way = reader.has_events and error.fault == "transient"
    error.may_be_billed = is_under_way if error.is_stated else reader.is_accepted
    return error
