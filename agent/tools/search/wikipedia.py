"""Wikipedia as a search service."""

import html
import json
import re
from urllib.parse import quote

from agent.errors import ToolError
from agent.history.messages import Json
from agent.network.api import call
from agent.network.identity import contact, user_agent, wikimedia_remedy
from agent.network.pace import Pace
from agent.tools.search.hits import MOST_HITS, Hit
from agent.tools.search.service import Service


def wikipedia() -> Service:
    """Wikimedia allows a client 200 requests a minute if it gives a contact, and otherwise 10."""

    async def ask(query: str) -> list[Hit]:
        found = await call(
            "https://en.wikipedia.org/w/api.php",
            Pace("wikipedia", 0.3 if contact() else 6),
            params={
                "action": "query",
                "list": "search",
                "srsearch": query,
                "srlimit": MOST_HITS,
                "format": "json",
            },
            headers={"User-Agent": user_agent("en.wikipedia.org")},
            meanings={403: wikimedia_remedy()},
        )
        reply = json.loads(found)
        if "error" in reply:
            raise ToolError(f"It rejected the query: {reply['error']['info']}")
        return [_article(page) for page in reply["query"]["search"]]

    return Service("wikipedia", ask)


def _article(page: Json) -> Hit:
    url = "https://en.wikipedia.org/wiki/" + quote(page["title"].replace(" ", "_"), safe="/:,()")
    return Hit(page["title"], url, html.unescape(re.sub(r"<[^>]*>", "", page.get("snippet", ""))))
