"""Who wrote a work and where it appeared, from the tags of Google Scholar, Dublin Core, PRISM and JSON-LD."""

import re
from dataclasses import replace
from typing import Any

from agent.history.records import Name, Record

Declared = dict[str, list[str]]

_AUTHORS = (
    *("citation_author", "eprints.creators_name", "dc.creator", "dc.creator.personalname"),
    *("citation_authors", "dcterms.creator", "ld:author", "author"),
)
_FIELDS = {
    "volume": ("citation_volume", "prism.volume", "eprints.volume", "dc.source.volume", "ld:volumeNumber"),
    "issue": ("citation_issue", "prism.number", "eprints.number", "dc.source.issue", "ld:issueNumber"),
    "publisher": (
        *("citation_dissertation_institution", "citation_technical_report_institution"),
        *("citation_publisher", "dc.publisher", "eprints.publisher", "eprints.institution"),
    ),
    "pmid": ("citation_pmid",),
    "arxiv": ("citation_arxiv_id",),
    "isbn": ("citation_isbn", "prism.isbn", "eprints.isbn", "ld:isbn"),
}
_FIRST_PAGE = ("citation_firstpage", "prism.startingpage", "ld:pageStart")
_LAST_PAGE = ("citation_lastpage", "prism.endingpage", "ld:pageEnd")
_PAGES = (
    "citation_pages",
    "prism.pagerange",
    "eprints.pagerange",
    "dc.identifier.pagenumber",
    "ld:pagination",
)
# Each tag shows what kind of work it is. Proceedings are also books, and their series passes for a journal.
_CONFERENCE = ("citation_conference_title", "citation_conference", "eprints.event_title")
_BOOK = ("citation_inbook_title", "citation_book_title", "eprints.book_title")
_JOURNAL = ("citation_journal_title", "prism.publicationname", "eprints.publication", "ld:periodical")
_TYPES_BY_TAG = {
    "paper-conference": _CONFERENCE,
    "chapter": _BOOK,
    "thesis": ("citation_dissertation_institution", "citation_dissertation_name"),
    "report": ("citation_technical_report_institution", "citation_technical_report_number"),
}
_STATED_TYPES = ("citation_article_type", "prism.contenttype", "dc.type", "eprints.type", "ld:@type")
_TYPES_BY_NAME = {
    "chapter": r"(book.?)?(chapter|section|part)",
    "paper-conference": r"(conference|proceedings).?(paper|item|object|article)",
    "thesis": r"(\w+ ?)?(thesis|dissertation)",
    "report": r"(technical )?report|working.?paper",
    "dataset": r"data.?set",
    "book": r"book|monograph",
}


def first(declared: Declared, keys: tuple[str, ...]) -> list[str]:
    return next((declared[key] for key in keys if declared.get(key)), [])


def authors(declared: Declared) -> tuple[Name, ...]:
    return _names(first(declared, _AUTHORS), declared.get("ld:organisation", []))


def with_publication(record: Record, declared: Declared) -> Record:
    def stated(keys: tuple[str, ...]) -> str:
        return "".join(first(declared, keys)[:1])

    kind = _type(declared, record.title)
    containers = (*_BOOK, *_CONFERENCE, *_JOURNAL, "ld:book")
    pages = "-".join(dict.fromkeys(filter(None, map(stated, (_FIRST_PAGE, _LAST_PAGE)))))
    fields: dict[str, Any] = {name: stated(keys) for name, keys in _FIELDS.items()}
    return replace(
        record,
        type=kind,
        editors=_names(first(declared, ("citation_editor", "eprints.editors_name", "dc.editor")), []),
        container="" if kind == "book" else stated(containers),
        pages=pages or stated(_PAGES),
        **fields,
    )


def _type(declared: Declared, title: str) -> str:
    if first(declared, _BOOK) == [title]:
        return "book"
    names = [each.rpartition("/")[2].strip() for key in _STATED_TYPES for each in declared.get(key, ())]
    by_tag = [kind for kind, keys in _TYPES_BY_TAG.items() if first(declared, keys)]
    by_name = [
        kind for kind, form in _TYPES_BY_NAME.items() if any(re.fullmatch(form, n, re.I) for n in names)
    ]
    if first(declared, _JOURNAL):  # whose sections have names such as Report
        by_name = [*(kind for kind in by_name if kind in ("chapter", "paper-conference")), "article-journal"]
    return next(iter(by_tag + by_name), "book" if declared.get("citation_isbn") else "")


def _names(written: list[str], organisations: list[str]) -> tuple[Name, ...]:
    names = (
        name
        for each in written
        for name in ([Name(literal=each)] if each in organisations else Name.parse_list(each))
        if "://" not in str(name)
    )
    return tuple(dict.fromkeys(names))
