"""Gets the bytes at a URL, checking the address of every hop. Imports httpx: load it off the event loop."""

from contextlib import aclosing, suppress
from dataclasses import dataclass

import httpx

from agent.errors import SatchelError, ToolError
from agent.network.body import HEADERS, read_body
from agent.network.client import Routes
from agent.network.identity import is_wikimedia, user_agent, wikimedia_remedy
from agent.network.proxies import proxy_for
from agent.reading.document import NeedsBrowser
from agent.tools.fetch.addresses import AddressGuard

_MOST_REDIRECTS = 10
_TIMEOUT = httpx.Timeout(20, connect=6)
_ACCEPT = "text/html,application/xhtml+xml,application/pdf,text/*;q=0.9,*/*;q=0.8"
_TURNS_PROGRAMS_AWAY = (403, 429, 503)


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
    # Left to follow redirects itself, httpx reads the body of each, with no limit.
    for _ in range(_MOST_REDIRECTS + 1):
        async with aclosing(await client.send(request, stream=True)) as response:
            if response.next_request:
                request = response.next_request
                continue
            if not response.is_success:
                raise _refusal(response.status_code, request.url.host)
            return Download(
                str(request.url), response.headers.get("content-type", ""), await read_body(response)
            )
    raise ToolError(f"It redirects more than {_MOST_REDIRECTS} times.")


def _refusal(status: int, host: str) -> ToolError:
    text = f"The server answered {status} {httpx.codes.get_reason_phrase(status)}".strip() + "."
    if status == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
        text += " The user can give the proxy's login in HTTP_PROXY, as http://USER:PASSWORD@HOST:PORT."
    elif status in (403, 429) and is_wikimedia(host):
        text += f" {wikimedia_remedy()}"
    return NeedsBrowser(text) if status in _TURNS_PROGRAMS_AWAY else ToolError(text)


def _checked(url: httpx.URL) -> httpx.URL:
    if url.scheme not in ("http", "https") or not url.host:
        raise ToolError("Only http and https URLs can be fetched.")
    if url.userinfo:
        raise ToolError("A URL with a user name or password is not fetched.")
    if not 0 <= (url.port or 0) <= 65535:
        raise ToolError("That is not a valid URL: its port is out of range.")
    return url
