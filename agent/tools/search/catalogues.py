"""The collections that a search's `source` can name."""

import html
import json
import re
from urllib.parse import quote
from xml.etree import ElementTree

from agent.errors import ToolError
from agent.history.messages import Json
from agent.network.identity import contact, user_agent, wikimedia_remedy
from agent.tools.search.api import call
from agent.tools.search.hits import MOST_HITS, Hit
from agent.tools.search.pace import Pace
from agent.tools.search.service import Service

_ARXIV_ID = re.compile(r"(?:arxiv:\s*)?(\d{4}\.\d{4,5}(?:v\d+)?)", re.I)
_ARXIV_FIELD = re.compile(r"\b(ti|au|abs|cat|all):\S")
_FILLER = re.compile(r"a|an|and|are|by|for|how|in|is|not|of|on|or|the|to|what|with", re.I)
_OPENALEX_FIELDS = (
    "id,doi,display_name,publication_year,cited_by_count,best_oa_location,abstract_inverted_index"
)


def arxiv() -> Service:
    async def ask(query: str) -> list[Hit]:
        reply = await call(
            "https://export.arxiv.org/api/query",
            params=_arxiv_terms(query) | {"max_results": MOST_HITS},
            headers={"Accept": "application/atom+xml"},
            throttles=(406, 429),
        )
        feed = ElementTree.fromstring(reply)
        if not feed.tag.endswith("}feed"):
            raise ValueError(feed.tag)
        return [_preprint(entry) for entry in feed.iterfind("{*}entry")]

    return Service("arxiv", ask, Pace(3, at_once=1))


def _arxiv_terms(query: str) -> Json:
    if identifier := _ARXIV_ID.fullmatch(query):
        return {"id_list": identifier[1]}
    if _ARXIV_FIELD.search(query):
        return {"search_query": query}
    # Brackets and colons are syntax there, so only words and quoted phrases go through.
    terms = [term for term in re.findall(r'"[^"]+"|\w+(?:[-.]\w+)*', query) if not _FILLER.fullmatch(term)]
    return {"search_query": " AND ".join(f"all:{term}" for term in terms) or f"all:{query}"}


def _preprint(entry: ElementTree.Element) -> Hit:
    url, title, summary, date = (
        entry.findtext(f"{{*}}{tag}", "") for tag in ("id", "title", "summary", "published")
    )
    if "/api/errors" in url:
        raise ToolError(f"It rejected the query: {summary.strip()}")
    authors = [name.text or "" for name in entry.iterfind("{*}author/{*}name")]
    byline = "".join(authors[:1]) + (" et al." if len(authors) > 1 else "")
    return Hit(title, url.replace("http://", "https://"), f"{byline}, {date.strip()[:10]}. {summary}")


def wikipedia() -> Service:
    """Wikimedia allows a client 200 requests a minute if it gives a contact, and otherwise 10."""

    async def ask(query: str) -> list[Hit]:
        found = await call(
            "https://en.wikipedia.org/w/api.php",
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

    return Service("wikipedia", ask, Pace(0.3 if contact() else 6))


def _article(page: Json) -> Hit:
    url = "https://en.wikipedia.org/wiki/" + quote(page["title"].replace(" ", "_"), safe="/:,()")
    return Hit(page["title"], url, html.unescape(re.sub(r"<[^>]*>", "", page.get("snippet", ""))))


def openalex(key: str) -> Service:
    async def ask(query: str) -> list[Hit]:
        words = re.sub(r"[?*|]", " ", query).strip()  # wildcards and operators there
        params = {"search": words, "per_page": MOST_HITS, "select": _OPENALEX_FIELDS}
        reply = await call(
            "https://api.openalex.org/works", params=params | ({"api_key": key} if key else {})
        )
        return [_work(work) for work in json.loads(reply)["results"]]

    return Service("openalex", ask, Pace(0.1))


def _work(work: Json) -> Hit:
    free_copy = work.get("best_oa_location") or {}
    url = free_copy.get("pdf_url") or free_copy.get("landing_page_url") or work.get("doi") or work["id"]
    positions = work.get("abstract_inverted_index") or {}
    abstract = " ".join(
        word for _, word in sorted((at, word) for word in positions for at in positions[word])
    )
    facts = f"{work.get('publication_year') or 'Undated'}, cited by {work.get('cited_by_count') or 0}."
    return Hit(work.get("display_name") or "", url, f"{facts} {abstract}")
