"""One HTTP call to a service. Errors quote neither request nor reply, since either may hold a key."""

import asyncio
import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from agent.errors import SatchelError, ToolError
from agent.history.messages import Json
from agent.network.body import HEADERS, read_body
from agent.network.pace import Pace, RateLimited, retry_after

if TYPE_CHECKING:
    import httpx

PATIENCE_SECONDS = 15
_MEANINGS = {
    401: "The key was not accepted.",
    403: "The request was blocked.",
    **dict.fromkeys((402, 432, 433), "The account's credit is spent."),
}


class NotFound(ToolError):
    """The service is there, and has no such thing."""


async def call(
    url: str,
    pace: Pace,
    *,
    params: Json | None = None,
    body: Json | None = None,
    headers: Mapping[str, str] | None = None,
    meanings: Mapping[int, str] | None = None,
    throttles: Collection[int] = (429,),
    seconds: float | None = None,
) -> bytes:
    """POSTs `body` as JSON if there is one, or else GETs. `meanings` explains this service's own statuses."""
    client = await asyncio.to_thread(_new_client)
    import httpx

    method, seconds = "GET" if body is None else "POST", seconds or PATIENCE_SECONDS

    async def request() -> bytes:
        async with (
            asyncio.timeout(seconds),
            client.stream(method, url, params=params, json=body, headers=headers) as response,
        ):
            _keep_stated_limit(response.headers, pace)
            if response.is_success:
                return await read_body(response)
            status = response.status_code
            meaning = {**_MEANINGS, **(meanings or {})}.get(status, "")
            if status in throttles or (status == 503 and "retry-after" in response.headers):
                raise RateLimited(await _rest(response), meaning)
            raise (NotFound if status == 404 else ToolError)(f"It answered {status}. {meaning}".strip())

    try:
        async with client:
            return await pace.run(request)
    except TimeoutError:
        raise ToolError(f"It did not answer within {seconds:g} seconds.") from None
    except SatchelError as error:
        raise ToolError(str(error)) from None
    except (httpx.ConnectError, httpx.ProxyError) as error:  # before anything was sent
        raise ToolError(f"It could not be reached: {str(error).rstrip('.')}.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ToolError(f"It could not be reached ({type(error).__name__}).") from None


@contextmanager
def expecting(what: str) -> Iterator[None]:
    """For code that picks a reply apart, which may turn out to be a login page or some other shape."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, SyntaxError) as error:
        raise ToolError(f"Its reply was not {what}.") from error


def bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"}


def _keep_stated_limit(headers: Mapping[str, str], pace: Pace) -> None:
    """As Crossref states it: 5 in "1s"."""
    with suppress(KeyError, ValueError, ZeroDivisionError):
        interval = int(headers["x-rate-limit-interval"].removesuffix("s"))
        pace.slow_to(min(interval / int(headers["x-rate-limit-limit"]), PATIENCE_SECONDS))


async def _rest(response: "httpx.Response") -> float:
    """OpenAlex gives it in the body."""
    stated = response.headers.get("retry-after", "")
    with suppress(ValueError, LookupError, TypeError, ToolError):
        stated = stated or str(json.loads(await read_body(response))["retryAfter"])
    return retry_after(stated)


def _new_client() -> "httpx.AsyncClient":
    from agent.network.client import new_client

    return new_client(headers=HEADERS | {"Accept": "application/json"}, timeout=None)
