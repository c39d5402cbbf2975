"""The tour's web: Python's own reference topics, which come with the interpreter."""

import asyncio
import re
from functools import cache

from agent.errors import ToolError
from agent.history.messages import Json
from agent.history.sources import Source
from agent.text.terms import query_terms, terms
from agent.tools.base import Findings, Tool
from agent.tools.fetch.fetch_page import FetchPage
from agent.tools.search.hits import Hit
from agent.tools.search.service import Service
from agent.tools.search.web_search import WebSearch

SITE = "https://python.invalid/"  # a name that is reserved, so it can never be someone's
_LATENCY = 0.4  # seconds, so that a call can be seen running


@cache
def _pages() -> dict[str, tuple[str, str]]:
    """Title and text, by address. One page is the whole reference: the huge result."""
    from pydoc_data.topics import topics

    texts = {name: re.sub(r"(?<=\S)\n(?=[\w(\"“])", " ", text) for name, text in topics.items()}
    pages = {SITE + name: (text.partition("\n")[0].strip(), text) for name, text in texts.items()}
    return pages | {f"{SITE}everything": ("The whole Python reference", "\n\n".join(texts.values()))}


async def _search(query: str) -> list[Hit]:
    await asyncio.sleep(_LATENCY)
    wanted = set(query_terms(query))

    def score(hit: Hit) -> int:
        return 3 * len(wanted.intersection(terms(hit.title))) + len(wanted.intersection(terms(hit.snippet)))

    hits = (
        Hit(title, url, text.removeprefix(title).lstrip("*\n")[:600])
        for url, (title, text) in _pages().items()
    )
    return sorted(filter(score, hits), key=score, reverse=True)[:5]


class _ReadPage:
    schema = FetchPage.schema
    traits = FetchPage.traits

    async def run(self, arguments: Json) -> Findings:
        await asyncio.sleep(_LATENCY)
        if (url := arguments["url"]) not in _pages():
            raise ToolError(f"The tour has no page at {url}.")
        title, text = _pages()[url]
        return Findings(f"Title: {title}\nURL: {url}\n\n{text}", (Source(url, title),))


def tools() -> list[Tool]:
    return [WebSearch([Service("the tour", _search)]), _ReadPage()]
