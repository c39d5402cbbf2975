"""What a page declares about itself. A date in its text is about something else, so none is guessed."""

import datetime
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from dateutil.parser import parse as parse_date

from agent.history.records import Record
from agent.reading.document import Document
from agent.reading.html.publication import Declared, authors, first, with_publication
from agent.reading.html.tree import Element, text_of

_TITLES = ("citation_title", "eprints.title", "dc.title", "og:title", "ld:headline")
_DOIS = (
    "citation_doi",
    "prism.doi",
    "dc.identifier.doi",
    "dc.identifier",
    "doi",
    "ld:identifier",
)
_DATES = (
    *("citation_publication_date", "citation_date", "citation_online_date"),
    *("prism.publicationdate", "eprints.date", "dc.date.issued", "dcterms.issued", "dc.date", "dcterms.date"),
    *("article:published_time", "og:published_time", "ld:datePublished", "datepublished", "date", "pubdate"),
    *("publishdate", "publish-date", "publish_date", "publication_date", "parsely-pub-date", "sailthru.date"),
    *("dcterms.created", "citation_year", "time"),
)
_OWN_TIME = (
    "//time[@datetime][@pubdate or contains(@class, 'publish') or contains(@class, 'entry-date')"
    " or ancestor::*[self::header or contains(@class, 'byline') or contains(@class, 'meta')]]"
)
_THE_PAGE_ITSELF = re.compile("Article|Posting|Page|Report|Question|Recipe|Dataset|Thesis|Chapter")
_LEADS_TO_OWN_DATE = re.compile(r"(^|\W)\s*$|publi|post|updat|written|\bby\b|date|öffentlicht", re.I)
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_YEAR = re.compile(r"(?<!\d)(1[5-9]|20)\d\d")


def declarations(tree: Element) -> Declared:
    """The values of meta tags, by name, and those of JSON-LD under names that start with `ld:`."""
    declared: Declared = defaultdict(list)
    for meta in tree.iter("meta"):
        itemprop = meta.get("itemprop") if _is_about_the_page(meta) else ""
        name = meta.get("name") or meta.get("property") or itemprop or meta.get("http-equiv", "")
        if content := " ".join(meta.get("content", "").split()):
            declared[name.lower().removeprefix("bepress_")].append(content)
    for script in tree.xpath("//script[@type='application/ld+json']"):
        with suppress(ValueError, RecursionError):
            for thing in _things(json.loads(script.text or "", strict=False)):
                for key, value in thing.items():
                    declared[f"ld:{key}"] += _strings(value)
                for key, value in _particulars(thing):
                    declared[f"ld:{key}"] += _strings(value)
    for stated in filter(_is_about_the_page, tree.xpath("//*[@itemprop='datePublished']")):
        declared["datepublished"].append(stated.get("datetime") or stated.get("content") or text_of(stated))
    times = {each.get("datetime") for each in tree.xpath(_OWN_TIME) if _dates_the_page(each)}
    if len(times) == 1:  # with several, some are other pages'
        declared["time"] = [*map(str, times)]
    declared["itemtype"] = tree.xpath("//@itemtype")
    declared["title"] = [text_of(each) for each in tree.xpath("//title[not(ancestor::svg)]")[:1]]
    return declared


def described(text: str, declared: Declared) -> Document:
    is_wiki = "wiki" in "".join(declared.get("generator", ())).lower()  # whose first version is long gone
    dates = ("ld:dateModified",) if is_wiki else _DATES
    stated = next((each for key in dates for each in declared.get(key, ()) if _YEAR.search(each)), "")
    year = _YEAR.search(stated)
    doi = _DOI.search(unquote(" ".join(each for key in _DOIS for each in declared.get(key, ()))))
    names = authors(declared)
    is_a_work = doi or names or declared.get("citation_title")  # which is cited by its year
    record = Record(
        origin="stated",
        title="".join(first(declared, (*_TITLES, *(["ld:name"] if doi else []), "title"))[:1]),
        authors=names,
        year=int(year[0]) if year and is_a_work else None,
        doi=doi[0] if doi else "",
    )
    return Document(record.title, text, _day(stated), with_publication(record, declared))


def _is_about_the_page(element: Element) -> bool:
    """Rather than about a book that it reviews, or a work in its list of references."""
    scope = element.xpath("string(ancestor::*[@itemtype][1]/@itemtype)")
    is_cited = element.xpath("ancestor::cite | ancestor::ol | ancestor::*[@itemprop = 'citation']")
    return not is_cited and (not scope or bool(_THE_PAGE_ITSELF.search(scope)))


def _dates_the_page(time: Element) -> bool:
    """`Founded <time>` dates its subject, as does a row of an infobox."""
    label = time.xpath("string(preceding-sibling::text()[1])").strip()
    return (
        _is_about_the_page(time) and not time.xpath("ancestor::td") and bool(_LEADS_TO_OWN_DATE.search(label))
    )


def _day(stated: str) -> str:
    """Empty where the day or the month is missing, or either could be the other."""
    is_year_first = bool(_YEAR.match(stated))
    readings = set()
    for default, is_day_first in ((datetime.datetime(1, 1, 1), False), (datetime.datetime(2, 3, 3), True)):
        try:
            day = parse_date(
                stated, default=default, dayfirst=is_day_first and not is_year_first, ignoretz=True
            )
        except (ValueError, OverflowError):
            return ""
        readings.add(day.date().isoformat())
    return readings.pop() if len(readings) == 1 else ""


def _things(value: Any) -> Iterator[dict[str, Any]]:
    """The objects that describe the page, rather than its subject or its publisher."""
    if isinstance(value, list):
        for each in value:
            yield from _things(each)
    elif isinstance(value, dict):
        if _THE_PAGE_ITSELF.search(str(value.get("@type"))):
            yield value
        yield from _things([value.get("@graph"), value.get("mainEntity")])


def _particulars(work: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Which of its authors are organisations; and the issue, volume, journal or book that it is part of."""
    writers = work.get("author")
    for each in writers if isinstance(writers, list) else [writers]:
        if isinstance(each, dict) and "Organization" in str(each.get("@type")):
            yield "organisation", each
    whole: Any = work
    while isinstance(whole := whole.get("isPartOf"), dict):
        yield from ((key, whole.get(key)) for key in ("issueNumber", "volumeNumber", "isbn"))
        yield from (
            (kind.lower(), whole) for kind in ("Periodical", "Book") if kind in str(whole.get("@type"))
        )


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _strings(each)
    elif isinstance(value, dict):
        parted = ", ".join(str(value[key]) for key in ("familyName", "givenName") if value.get(key))
        yield from _strings(parted or value.get("value") or value.get("name"))
    elif value is not None:
        yield str(value)
