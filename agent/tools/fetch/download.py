"""Gets the bytes at a URL, checking the address of every hop. Imports httpx: load it off the event loop."""

import re
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import partial

import httpx

from agent.errors import SatchelError, ToolError
from agent.network.body import HEADERS, read_body
from agent.network.client import Routes
from agent.network.identity import is_wikimedia, user_agent, wikimedia_remedy
from agent.network.pace import Pace, RateLimited, retry_after
from agent.network.proxies import proxy_for
from agent.reading.document import NeedsBrowser
from agent.reading.walls import Wall, refusal_is_wall
from agent.tools.fetch.addresses import AddressGuard

_MOST_REDIRECTS = 10
_TIMEOUT = httpx.Timeout(20, connect=6)
_ACCEPT = "text/html,application/xhtml+xml,application/pdf,text/*;q=0.9,*/*;q=0.8"
_TURNS_PROGRAMS_AWAY = (403, 503)
_LONGEST_REFUSAL = 100_000  # characters that are searched for the signs of a wall
_CHALLENGE = re.compile(
    r"openreview\.net/challenge\b|/(challenge|captcha)/?\?(.*&)?(redirect|return|continue)"
)
SECONDS_APART = 0.5
_PATIENCE_SECONDS = 10  # of a site's Retry-After
_TOUCHY = re.compile(
    r"(^|\.)(ncbi\.nlm\.nih\.gov|(a|bio|med)rxiv\.org|openreview\.net)$"
)  # wall quick readers


@dataclass(frozen=True, slots=True)
class Download:
    url: str  # after redirects
    content_type: str
    data: bytes


class Downloader(httpx.AsyncBaseTransport):
    """Good for one download. As a transport, it leaves the client real URLs for cookies and redirects."""

    def __init__(self, guard: AddressGuard) -> None:
        self.met_private_host = False
        self._guard = guard
        # Connections are pooled by address, so one kept alive could serve a name that its certificate lacks.
        self._network = Routes(httpx.Limits(max_keepalive_connections=0))

    async def get(self, url: str) -> Download:
        headers = HEADERS | {"Accept": _ACCEPT}
        try:
            async with (
                self._network,
                httpx.AsyncClient(transport=self, headers=headers, timeout=_TIMEOUT) as client,
            ):
                return await _follow(client, client.build_request("GET", _checked(httpx.URL(url))))
        except SatchelError as error:
            raise ToolError(str(error)) from error
        except (httpx.InvalidURL, UnicodeError) as error:
            raise ToolError(f"That is not a valid URL: {error}") from error
        except httpx.TimeoutException as error:
            raise ToolError("The server did not answer in time.") from error
        except httpx.HTTPError as error:
            raise ToolError(f"The connection failed: {str(error) or type(error).__name__}") from error

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = _checked(request.url)
        host = url.raw_host.decode("ascii")
        port = url.port or (443 if url.scheme == "https" else 80)
        destination = await self._guard.check(host, port, proxy_for(str(url)))
        self.met_private_host |= destination.is_private
        # Set at every hop, since a redirect inherits the headers of the request before it.
        request.headers["User-Agent"] = user_agent(host)
        if destination.proxy:
            return await self._network.send(request, destination.proxy)

        async def send_to(address: str) -> httpx.Response:
            extensions = {**request.extensions, "sni_hostname": host}
            pinned = httpx.Request(
                "GET", url.copy_with(host=address), headers=request.headers, extensions=extensions
            )
            return await self._network.send(pinned, None)

        for address in destination.addresses[:-1]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await send_to(address)
        return await send_to(destination.addresses[-1])


async def _follow(client: httpx.AsyncClient, request: httpx.Request) -> Download:
    """A site's turn is waited for once, and its redirects to itself are part of that turn."""
    redirects = iter(range(_MOST_REDIRECTS + 1))

    async def visit(request: httpx.Request) -> Download | httpx.Request:
        # Left to follow redirects itself, httpx reads the body of each, with no limit.
        for _ in redirects:
            async with aclosing(await client.send(request, stream=True)) as response:
                if not response.next_request:
                    return await _download(response)
                if response.next_request.url.netloc != request.url.netloc:
                    return response.next_request
                request = response.next_request
        raise ToolError(f"It redirects more than {_MOST_REDIRECTS} times.")

    while isinstance(outcome := await _pace(request.url).run(partial(visit, request)), httpx.Request):
        request = outcome
    return outcome


def _pace(url: httpx.URL) -> Pace:
    seconds = SECONDS_APART * (3 if _TOUCHY.search(url.host) else 1)
    return Pace(f"site {url.host.removeprefix('www.')}:{url.port}", seconds, 4, _PATIENCE_SECONDS)


async def _download(response: httpx.Response) -> Download:
    status, headers, url = response.status_code, response.headers, response.request.url
    if headers.get("cf-mitigated") or headers.get("x-amzn-waf-action") or _CHALLENGE.search(str(url)):
        raise Wall
    if response.is_success:
        return Download(str(url), headers.get("content-type", ""), await read_body(response))
    text = f"The server answered {status} {httpx.codes.get_reason_phrase(status)}".strip() + "."
    if status == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
        text += " The user can give the proxy's login in HTTP_PROXY, as http://USER:PASSWORD@HOST:PORT."
    elif status in (403, 429) and is_wikimedia(url.host):
        text += f" {wikimedia_remedy()}"
    if status == 429 or (status == 503 and "retry-after" in headers):
        raise RateLimited(retry_after(headers.get("retry-after", "")), text)
    if status not in _TURNS_PROGRAMS_AWAY:
        raise ToolError(text)
    if refusal_is_wall((await read_body(response))[:_LONGEST_REFUSAL].decode(errors="replace")):
        raise Wall(f"{text} That is a check for robots.")
    raise NeedsBrowser(text)


def _checked(url: httpx.URL) -> httpx.URL:
    if url.scheme not in ("http", "https") or not url.host:
        raise ToolError("Only http and https URLs can be fetched.")
    if url.userinfo:
        raise ToolError("A URL with a user name or password is not fetched.")
    if not 0 <= (url.port or 0) <= 65535:
        raise ToolError("That is not a valid URL: its port is out of range.")
    return url
