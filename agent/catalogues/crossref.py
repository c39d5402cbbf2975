"""Crossref: the publishers' own records, with their notices and those of Retraction Watch."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from agent.catalogues.identifiers import Identifier
from agent.catalogues.paper import Paper, base_url, plain
from agent.catalogues.titles import RETRACTED
from agent.history.messages import Json
from agent.history.records import Name, Record, Update, UpdateKind, distinct
from agent.network.api import NotFound, call
from agent.network.pace import Pace

_PACE = Pace("crossref", 0.2, at_once=1, patience=3)
_LIST_PACE = replace(_PACE, seconds_apart=1)
_TYPES = {
    "journal-article": "article-journal",
    "proceedings-article": "paper-conference",
    "book-chapter": "chapter",
    **dict.fromkeys(("book", "monograph", "edited-book", "reference-book"), "book"),
    "dissertation": "thesis",
    "report": "report",
    "dataset": "dataset",
    "posted-content": "article",
}
_UPDATES: dict[str, UpdateKind] = {
    **dict.fromkeys(("retraction", "withdrawal", "removal"), "retraction"),
    **dict.fromkeys(("expression_of_concern", "partial_retraction"), "concern"),
    **dict.fromkeys(("correction", "corrigendum", "erratum"), "correction"),
}


async def find(identifier: Identifier) -> Paper | None:
    if identifier.scheme != "doi":
        return None
    return _paper(json.loads(await call(_address(identifier.value), _PACE))["message"])


async def is_registered(doi: str) -> bool:
    """With any agency. A data set's or a thesis's DOI is often DataCite's, and has no record here."""
    try:
        await call(f"{_address(doi)}/agency", _PACE)
    except NotFound:
        return False
    return True


async def updates(dois: Sequence[str]) -> dict[str, tuple[Update, ...]]:
    """By DOI in lower case, in one request. A comma in a DOI would break the filter."""
    if not (wanted := [f"doi:{doi}" for doi in dois if doi and "," not in doi]):
        return {}
    params = {"filter": ",".join(wanted), "rows": len(wanted)}
    works = json.loads(await call(_address(), _LIST_PACE, params=params))["message"]["items"]
    return {work["DOI"].lower(): _updates(work) for work in works}


def _address(doi: str = "") -> str:
    return f"{base_url('CROSSREF', 'https://api.crossref.org')}/works/{quote(doi)}".rstrip("/")


def _paper(work: Json) -> Paper:
    def first(field: str) -> str:
        return plain(next(iter(work.get(field) or ()), ""))

    title, subtitle = first("title"), first("subtitle")
    record = Record(
        origin="catalogue",
        type=_TYPES.get(work.get("type", ""), ""),
        title=title if subtitle.lower() in title.lower() else f"{title}: {subtitle}",
        authors=_names(work.get("author")),
        editors=() if work.get("type") == "journal-article" else _names(work.get("editor")),
        year=next(iter(_date(work.get("issued"))), None),
        container=first("container-title"),
        volume=plain(work.get("volume")),
        issue=plain(work.get("issue")),
        pages=plain(work.get("page") or work.get("article-number")),
        publisher=plain(work.get("publisher")),
        doi=plain(work["DOI"]),
        isbn=first("ISBN"),
        updates=_updates(work),
    )
    abstract = plain(work.get("abstract")).removeprefix("Abstract ")
    return Paper(record, abstract, work.get("is-referenced-by-count"))


def _names(people: list[Json] | None) -> tuple[Name, ...]:
    names = (
        Name(*(plain(person.get(part)) for part in ("family", "given", "suffix", "name")))
        for person in people or ()
    )
    return tuple(name for name in names if name.cited_as)


def _date(stated: Json | None) -> list[int]:
    return [int(part) for part in ((stated or {}).get("date-parts") or [[]])[0] if part]


def _updates(work: Json) -> tuple[Update, ...]:
    """Some publishers only change the title."""
    found = [Update("retraction")] if any(map(RETRACTED.match, work.get("title") or ())) else []
    for notice in work.get("updated-by") or ():
        if kind := _UPDATES.get(re.sub("[- ]", "_", str(notice.get("type")).lower())):
            date = "-".join(f"{part:02}" for part in _date(notice.get("updated")))
            found.append(Update(kind, plain(notice.get("DOI")), date))
    return distinct(found)
