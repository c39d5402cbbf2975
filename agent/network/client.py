"""Makes HTTP clients. Imports httpx: load it off the event loop."""

import asyncio
import ssl
from typing import Any

import httpx
from socksio import SOCKSError

from agent.network.certificates import certificates
from agent.network.proxies import Proxy, proxy_for

_POOL = httpx.Limits(max_connections=100, max_keepalive_connections=20)
_UNTRUSTED = "If your network has its own certificate authority, name its PEM file in SSL_CERT_FILE."


def new_client(**options: Any) -> httpx.AsyncClient:
    """Takes httpx's options. A request raises SatchelError if a proxy or certificate variable is unusable."""
    return httpx.AsyncClient(transport=Routes(), **options)


def connection_options(url: str) -> dict[str, Any]:
    """The same proxy and certificates, for a client of one server that `new_client` cannot make."""
    proxy = proxy_for(url)
    return {
        "proxy": proxy and proxy.url,
        "verify": _trust(url.lower().startswith("https:")),
        "trust_env": False,
    }


class Routes(httpx.AsyncBaseTransport):
    """Chooses a route for each request, since a redirect can lead to a host that needs another."""

    def __init__(self, limits: httpx.Limits = _POOL) -> None:
        self._limits = limits
        self._transports: dict[tuple[Proxy | None, bool], httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return await self.send(request, proxy_for(str(request.url)))

    async def send(self, request: httpx.Request, proxy: Proxy | None) -> httpx.Response:
        route = (proxy, request.url.scheme == "https")
        if route not in self._transports:
            self._transports.setdefault(route, await asyncio.to_thread(self._new_transport, *route))
        try:
            return await self._transports[route].handle_async_request(request)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, SOCKSError) as error:
            reason = str(error).rstrip(".") or "no answer"
            if "certificate" in reason.lower():
                raise httpx.ConnectError(f"{reason}. {_UNTRUSTED}") from error
            if proxy:
                raise httpx.ProxyError(f"the proxy in {proxy.variable} failed: {reason}") from error
            raise

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    def _new_transport(self, proxy: Proxy | None, is_secure: bool) -> httpx.AsyncHTTPTransport:
        through = None
        if proxy:
            through = httpx.Proxy(
                proxy.url, ssl_context=certificates() if proxy.url.startswith("https:") else None
            )
        return httpx.AsyncHTTPTransport(verify=_trust(is_secure), proxy=through, limits=self._limits)


def _trust(is_secure: bool) -> ssl.SSLContext:
    """Plain HTTP gets a context that trusts no one, which saves reading the certificates."""
    return certificates() if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
