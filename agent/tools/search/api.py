"""One HTTP call to a service. Errors quote neither request nor reply, since either may hold a key."""

import asyncio
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from agent.errors import SatchelError, ToolError
from agent.history.messages import Json
from agent.network.body import HEADERS, read_body
from agent.tools.search.pace import RateLimited

if TYPE_CHECKING:
    import httpx

_DEFAULT_REST_SECONDS = 30
_MEANINGS = {
    401: "The key was not accepted.",
    403: "The request was blocked.",
    **dict.fromkeys((402, 432, 433), "The account's credit is spent."),
}


async def call(
    url: str,
    *,
    params: Json | None = None,
    body: Json | None = None,
    headers: Mapping[str, str] | None = None,
    meanings: Mapping[int, str] | None = None,
    throttles: Collection[int] = (429,),
) -> bytes:
    """POSTs `body` as JSON if there is one, or else GETs. `meanings` explains this service's own statuses."""
    client = await asyncio.to_thread(_new_client)
    import httpx

    method = "GET" if body is None else "POST"
    try:
        async with client, client.stream(method, url, params=params, json=body, headers=headers) as response:
            status = response.status_code
            if status in throttles:
                wait = response.headers.get("retry-after", "")
                raise RateLimited(int(wait) if wait.isdecimal() else _DEFAULT_REST_SECONDS)
            if not response.is_success:
                meaning = {**_MEANINGS, **(meanings or {})}.get(status, "")
                raise ToolError(f"It answered {status}. {meaning}".strip())
            return await read_body(response)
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


def _new_client() -> "httpx.AsyncClient":
    from agent.network.client import new_client

    return new_client(headers=HEADERS | {"Accept": "application/json"}, timeout=None)  # callers set one
