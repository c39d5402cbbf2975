"""arXiv's preprints."""

import re
from xml.etree import ElementTree

from agent.catalogues.identifiers import Identifier, identifier_named
from agent.catalogues.paper import Copy, Paper, base_url
from agent.catalogues.queries import quoted, translated
from agent.errors import ToolError
from agent.history.messages import Json
from agent.history.records import Name, Record, Update
from agent.network.api import call
from agent.network.pace import Pace

_PACE = Pace("arxiv", 3, at_once=1)
_FIELDS = {name: name for name in ("ti", "au", "abs", "cat", "co", "jr", "all")}
_FIELDS |= {"title": "ti", "author": "au", "abstract": "abs", "submitteddate": "submittedDate"}
_WITHDRAWN = re.compile(r"^\W*withdrawn\b|\b(has been|is|was) withdrawn\b", re.I)


async def find(identifier: Identifier) -> Paper | None:
    if identifier.scheme != "arxiv":
        return None
    return next(iter(await _ask({"id_list": identifier.value})), None)


async def search(query: str, most: int) -> list[Paper]:
    """Every word is required at first. A whole question may match nothing so, and then any word will do."""
    for terms in dict.fromkeys(translated(query, _term, "ANDNOT", joiner) for joiner in ("AND", "OR")):
        if terms and (papers := await _ask({"search_query": terms, "max_results": most})):
            return papers
    return []


def copy(number: str) -> Copy:
    return Copy(f"https://arxiv.org/pdf/{number}", "preprint")


def _term(field: str, value: str) -> str:
    return f"{_FIELDS.get(field, 'all')}:{value if field == 'cat' else quoted(value.rstrip('*'))}"


async def _ask(params: Json) -> list[Paper]:
    reply = await call(
        f"{base_url('ARXIV', 'https://export.arxiv.org/api')}/query",
        _PACE,
        params=params,
        headers={"Accept": "application/atom+xml"},
        throttles=(406, 429),
    )
    feed = ElementTree.fromstring(reply)
    if not feed.tag.endswith("}feed"):
        raise ValueError(feed.tag)
    return [paper for paper in map(_paper, feed.iterfind("{*}entry")) if paper]


def _paper(entry: ElementTree.Element) -> Paper | None:
    url, title, summary, date, comment, doi = (
        " ".join(entry.findtext(f"{{*}}{tag}", "").split())
        for tag in ("id", "title", "summary", "published", "comment", "doi")
    )
    if "/api/errors" in url:
        raise ToolError(f"It rejected the query: {summary}")
    if not (title and (identifier := identifier_named(url))):
        return None
    record = Record(
        origin="catalogue",
        type="article",
        title=title,
        authors=tuple(Name.parse(name.text) for name in entry.iterfind("{*}author/{*}name") if name.text),
        year=int(date[:4]) if date else None,
        container="arXiv",
        doi=doi.partition(" ")[0],  # of the published paper
        arxiv=identifier.value,
        updates=(Update("retraction"),) if _WITHDRAWN.search(comment) else (),
    )
    return Paper(record, summary, copies=(copy(identifier.value),))
