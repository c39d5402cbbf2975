"""OpenAlex: papers of every field, where their open copies are, and which cite which."""

import json
import re
from dataclasses import replace
from typing import Literal
from urllib.parse import quote

from agent.catalogues.identifiers import Identifier, identifier_in
from agent.catalogues.paper import Copy, Paper, base_url, plain
from agent.history.messages import Json
from agent.history.records import Name, Record, Update
from agent.history.sources import Version
from agent.network.api import call
from agent.network.identity import header_variable
from agent.network.pace import Pace

Direction = Literal["cites", "cited_by"]

_LIST_PACE = Pace("openalex lists", 0.1, patience=3)
_PACE = replace(_LIST_PACE, name="openalex")  # one work costs nothing, so a spent budget does not stop it
_FIELDS = (
    "id,doi,ids,display_name,type,publication_year,authorships,primary_location,biblio,cited_by_count,"
    "is_retracted,best_oa_location,locations,abstract_inverted_index"
)
_VERSIONS: dict[str, Version] = {
    "publishedVersion": "published",
    "acceptedVersion": "accepted",
    "submittedVersion": "preprint",
}
_TYPES = {"book-chapter": "chapter", "book": "book", "dissertation": "thesis", "preprint": "article"}


async def find(identifier: Identifier) -> Paper | None:
    scheme, value = identifier
    if scheme == "arxiv":
        scheme, value = "doi", "10.48550/arxiv." + re.sub(r"v\d+$", "", value)
    name = value if scheme == "openalex" else f"{scheme}:{value}"
    return _paper(await _get(f"/{quote(name, safe='/:')}", _PACE, {}))


async def search(query: str, most: int) -> list[Paper]:
    return (await _list({"search": _words(query)}, most))[0]


async def citations(direction: Direction, work: str, query: str, most: int) -> tuple[list[Paper], int]:
    """The best matches or, with no query, the most cited. Also how many there are."""
    order = {"search": words} if (words := _words(query)) else {"sort": "cited_by_count:desc"}
    return await _list({"filter": f"{direction}:{work}", **order}, most)


def _words(query: str) -> str:
    """Without what is a wildcard or an operator there, or a quotation mark or bracket left open."""
    is_balanced = query.count('"') % 2 == 0 and query.count("(") == query.count(")")
    return " ".join(re.sub(r"[?*|!~]" if is_balanced else r'[?*|!~"()]', " ", query).split())


async def _list(params: Json, most: int) -> tuple[list[Paper], int]:
    reply = await _get("", _LIST_PACE, params | {"per_page": most})
    papers = list(map(_paper, reply["results"]))
    return papers, int((reply.get("meta") or {}).get("count") or len(papers))


async def _get(path: str, pace: Pace, params: Json) -> Json:
    key = header_variable("OPENALEX_API_KEY")
    remedy = "" if key else " A free key in OPENALEX_API_KEY makes it ten times larger."
    reply: Json = json.loads(
        await call(
            f"{base_url('OPENALEX', 'https://api.openalex.org')}/works{path}",
            pace,
            params=params | {"select": _FIELDS} | ({"api_key": key} if key else {}),
            meanings={429: f"Its daily quota may be spent; that is renewed at midnight UTC.{remedy}"},
        )
    )
    return reply


def _paper(work: Json) -> Paper:
    ids, biblio = work.get("ids") or {}, work.get("biblio") or {}
    venue = (work.get("primary_location") or {}).get("source") or {}
    places = [each for each in (work.get("best_oa_location"), *(work.get("locations") or ())) if each]
    addresses = (
        work.get("doi"),
        ids.get("pmid"),
        ids.get("pmcid"),
        *(each.get("landing_page_url") for each in places),
    )
    known = dict(filter(None, (identifier_in(address) for address in reversed(addresses) if address)))
    people = (
        (each.get("author") or {}).get("display_name") or each.get("raw_author_name")
        for each in work.get("authorships") or ()
    )
    record = Record(
        origin="catalogue",
        type=_TYPES.get(work.get("type", ""), "article-journal" if venue.get("type") == "journal" else ""),
        title=plain(work.get("display_name")),
        authors=tuple(Name.parse(plain(name)) for name in people if name),
        year=int(work.get("publication_year") or 0) or None,
        container=plain(venue.get("display_name")),
        volume=plain(biblio.get("volume")),
        issue=plain(biblio.get("issue")),
        pages="-".join(dict.fromkeys(filter(None, (biblio.get("first_page"), biblio.get("last_page"))))),
        doi=(work.get("doi") or "").removeprefix("https://doi.org/"),
        pmid=known.get("pmid", ""),
        pmcid=known.get("pmcid", ""),
        arxiv=known.get("arxiv", ""),
        updates=(Update("retraction"),)
        if work.get("is_retracted") and work.get("type") != "retraction"
        else (),
    )
    positions = work.get("abstract_inverted_index") or {}
    words = sorted((at, word) for word in positions for at in positions[word])
    copies = (
        Copy(url, _VERSIONS.get(place.get("version") or "", ""))
        for place in places
        if place.get("is_oa", True) and (url := place.get("pdf_url") or place.get("landing_page_url"))
    )
    abstract = plain(" ".join(word for _, word in words))
    work_id = work["id"].rpartition("/")[2]
    return Paper(record, abstract, work.get("cited_by_count"), tuple(dict.fromkeys(copies)), work_id)
