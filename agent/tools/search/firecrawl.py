"""Firecrawl, which searches the web and also opens pages in a browser of its own."""

import json

from agent.errors import ToolError
from agent.history.messages import Json
from agent.network.api import bearer, call, expecting
from agent.network.pace import Pace
from agent.reading.document import Document
from agent.reading.extract import tidied
from agent.reading.walls import Wall, is_wall
from agent.tools.search.hits import MOST_HITS, Hit, hits_from
from agent.tools.search.service import Service


def firecrawl(key: str) -> Service:
    async def ask(query: str) -> list[Hit]:
        found = await _post("search", key, {"query": query, "limit": MOST_HITS})
        return hits_from(found.get("web") or (), snippet="description")

    return Service("firecrawl", ask)


class FirecrawlScraper:
    name = "Firecrawl"

    def __init__(self, key: str) -> None:
        self._key = key

    async def scrape(self, url: str) -> Document:
        # Without maxAge, the copy served may be two days old.
        request = {"url": url, "formats": ["markdown"], "maxAge": 0, "timeout": 30_000}
        with expecting("a page"):
            page = await _post("scrape", self._key, request, seconds=40)
            about = page.get("metadata") or {}
            if (status := about.get("statusCode") or 200) >= 400:
                raise ToolError(f"The server answered {status}.")
            document = tidied(Document(str(about.get("title") or ""), page.get("markdown") or ""))
        if is_wall(document.title, document.text):
            raise Wall
        return document


async def _post(action: str, key: str, body: Json, seconds: float | None = None) -> Json:
    url, pace = f"https://api.firecrawl.dev/v2/{action}", Pace(f"firecrawl {action}", 1, at_once=2)
    data: Json = json.loads(await call(url, pace, body=body, headers=bearer(key), seconds=seconds))["data"]
    return data
