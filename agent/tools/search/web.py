"""The services that search the whole web."""

import asyncio
import html
import json
import os
from urllib.parse import urlsplit

from agent.errors import SatchelError, ToolError
from agent.network.api import PATIENCE_SECONDS, bearer, call
from agent.network.pace import Pace
from agent.network.proxies import proxy_for
from agent.tools.search.hits import MOST_HITS, Hit, hits_from
from agent.tools.search.service import Degraded, Service

_ASKED_FOR = MOST_HITS + 2  # some will be duplicates
_BRAVE_WORDS = 50
# Its limiter answers 429 to a request that lacks either.
_SEARXNG_HEADERS = {"Accept": "application/json, text/html;q=0.9", "Accept-Language": "*"}
_ENCYCLOPAEDIAS = ("wikipedia.org", "grokipedia.com")  # ddgs takes one hit from each, beside its web engines


def brave(key: str) -> Service:
    async def ask(query: str) -> list[Hit]:
        reply = await call(
            "https://api.search.brave.com/res/v1/web/search",
            Pace("brave", 1),
            params={
                "q": " ".join(query.split()[:_BRAVE_WORDS]),
                "count": _ASKED_FOR,
                "text_decorations": False,
            },
            headers={"X-Subscription-Token": key},
            meanings={422: "The key or the query was not accepted."},
        )
        hits = hits_from((json.loads(reply).get("web") or {}).get("results", ()), snippet="description")
        return [Hit(html.unescape(hit.title), hit.url, html.unescape(hit.snippet)) for hit in hits]

    return Service("brave", ask)


def tavily(key: str) -> Service:
    async def ask(query: str) -> list[Hit]:
        body = {"query": query, "max_results": _ASKED_FOR}
        reply = await call(
            "https://api.tavily.com/search", Pace("tavily", 0.6), body=body, headers=bearer(key)
        )
        return hits_from(json.loads(reply)["results"], snippet="content")

    return Service("tavily", ask)


def searxng(url: str) -> Service:
    endpoint = url.partition("?")[0].rstrip("/").removesuffix("/search") + "/search"
    pace = Pace("searxng", 1)
    meanings = {
        403: "Its settings.yml must list json under search.formats.",
        **dict.fromkeys((301, 302, 307, 308), "Set --searxng-url to the address that it redirects to."),
    }

    async def ask(query: str) -> list[Hit]:
        params = {"q": query, "format": "json"}
        reply = json.loads(
            await call(endpoint, pace, params=params, headers=_SEARXNG_HEADERS, meanings=meanings)
        )
        if not reply["results"] and (failures := reply.get("unresponsive_engines")):
            raise ToolError(f"Its engines failed ({', '.join(f'{name}: {why}' for name, why in failures)}).")
        return hits_from(reply["results"], snippet="content")

    return Service("searxng", ask)


def ddgs() -> Service:
    async def ask(query: str) -> list[Hit]:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await asyncio.to_thread(_ask_ddgs, query)
        except TimeoutError:
            raise ToolError(f"It did not answer within {PATIENCE_SECONDS} seconds.") from None

    return Service("ddgs", lambda query: Pace("ddgs", 1, at_once=2).run(lambda: ask(query)))


def _ask_ddgs(query: str) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException, TimeoutException

    try:
        engines = DDGS(proxy=_ddgs_proxy(), timeout=5)
        hits = hits_from(engines.text(query, max_results=_ASKED_FOR), snippet="body", url="href")
    except SatchelError as error:
        raise ToolError(str(error)) from None
    except TimeoutException as error:
        raise ToolError("Its engines did not answer in time.") from error
    except DDGSException as error:
        if "No results" in str(error):  # also what it says when every engine turned it away
            raise ToolError("It was either blocked or found nothing, and cannot tell which.") from error
        raise ToolError("Its engines could not be reached.") from error
    hosts = [urlsplit(hit.url).hostname or "" for hit in hits]
    if 0 < len(hosts) <= len(_ENCYCLOPAEDIAS) and all(host.endswith(_ENCYCLOPAEDIAS) for host in hosts):
        raise Degraded("Its web engines were blocked or found nothing; only an encyclopaedia answered.", hits)
    return hits


def _ddgs_proxy() -> str | None:
    """ddgs has a client of its own, for which socks5 would mean looking names up on this machine."""
    proxy = None if os.environ.get("DDGS_PROXY") else proxy_for("https://duckduckgo.com")
    return proxy.url.replace("socks5:", "socks5h:", 1) if proxy else None
