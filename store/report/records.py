"""Sources as BibTeX and as CSL-JSON, which Zotero and other reference managers import."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import count
from urllib.parse import quote

from agent.history.records import Name
from agent.history.sources import Source
from agent.sources.cautions import PARTS, notices
from agent.text.addresses import is_web

_NOT_READ = "Seen in search results only"
# BibTeX counts braces even after a backslash, so they are written as commands.
_TEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}"}
)
# By CSL's type: BibTeX's, and what that calls the container and the publisher.
_ENTRIES = {
    **dict.fromkeys(
        ("article-journal", "article-magazine", "article-newspaper"), ("article", "journal", "publisher")
    ),
    "paper-conference": ("inproceedings", "booktitle", "publisher"),
    "chapter": ("incollection", "booktitle", "publisher"),
    "book": ("book", "series", "publisher"),
    "thesis": ("phdthesis", "series", "school"),
    "report": ("techreport", "series", "institution"),
}
# For a work that does not state its type. A book's DOI holds its ISBN, and a chapter's adds a number.
_TYPES_BY_DOI = {
    r"10\.48550/.*": "article",
    r"10\.(5281|6084|5061)/.*": "document",
    r".*[/.a-z]97[89](-?\d){10}([._-]|\.ch)\d[\d.-]*": "chapter",
    r".*[/.a-z]97[89](-?\d){10}": "book",
    r".+": "article-journal",
}
_NOT_IN_A_KEY = re.compile(r"[\s,{}\\%#~\"]")


def bibtex(sources: Sequence[Source]) -> str:
    return "\n".join(_bibtex_entry(key, source) for key, source in _keyed(sources))


def csl_json(sources: Sequence[Source]) -> str:
    items = [_csl_item(key, source) for key, source in _keyed(sources)]
    return json.dumps(items, indent=2, ensure_ascii=False) + "\n"


def _keyed(sources: Sequence[Source]) -> Iterator[tuple[str, Source]]:
    """The user's own keys; or else such as webb2017vespa, which stay the same from one export to the next."""
    own = [_NOT_IN_A_KEY.sub("", source.record.key) for source in sources]
    reserved, taken = {key.lower() for key in own}, set()  # BibTeX ignores their case
    for source, chosen in zip(sources, own, strict=True):
        key = stem = chosen or _made_key(source)
        for number in count(2):
            if key.lower() not in taken and (key == chosen or key.lower() not in reserved):
                break
            key = f"{stem}-{number}"
        taken.add(key.lower())
        yield key, source


def _made_key(source: Source) -> str:
    family = "".join(_words(source.record.authors[0].cited_as)) if source.record.authors else ""
    word = next((each for each in _words(source.title or source.url) if len(each) > 3), "")
    return f"{family[:20]}{source.record.year or ''}{word[:20]}" or "source"


def _type(source: Source) -> str:
    record = source.record
    by_doi = next((kind for form, kind in _TYPES_BY_DOI.items() if re.fullmatch(form, record.doi, re.I)), "")
    by_place = "article-journal" if record.container else "article" if record.arxiv else ""
    return record.type or by_doi or by_place or ("webpage" if is_web(source.url) else "document")


def _address(source: Source) -> str:
    """On the web, where a file on disk may be too."""
    return next(filter(is_web, (source.url, source.record.url)), "")


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.findall(r"[a-z0-9]+", re.sub(r"^https?://(www\.)?", "", plain))


def _note(source: Source) -> str:
    reading = PARTS.get(source.version) if source.read else _NOT_READ
    return ". ".join(filter(None, (notices(source.record), reading)))


def _bibtex_entry(key: str, source: Source) -> str:
    record = source.record
    entry, container, publisher = _ENTRIES.get(_type(source), ("misc", "howpublished", "publisher"))
    is_only_a_file = entry == "misc" and not _address(source)
    fields = {
        "author": " and ".join(map(_bibtex_name, record.authors)),
        "editor": " and ".join(map(_bibtex_name, record.editors)),
        "title": f"{{{_tex(source.title or source.url)}}}",  # the inner braces keep its capitals
        container: _tex(record.container or (source.url if is_only_a_file else "")),
        "year": record.year,
        "volume": _tex(record.volume),
        "number": _tex(record.issue),
        "pages": re.sub(r" ?[-‐–—]+ ?", "--", _tex(record.pages)),
        publisher: _tex(record.publisher),
        "isbn": _tex(record.isbn),
        "doi": _verbatim(record.doi),
        "eprint": _verbatim(record.arxiv),
        "archiveprefix": record.arxiv and "arXiv",
        "pmid": _tex(record.pmid),
        "url": _verbatim(_address(source)),
        "note": _tex(_note(source)),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{entry}{{{key},\n{lines}}}\n"


def _bibtex_name(name: Name) -> str:
    """An organisation is braced, so that it is not taken apart."""
    if name.literal:
        return f"{{{_tex(name.literal)}}}"
    return _tex(", ".join(filter(None, (name.family, name.suffix, name.given))))


def _tex(text: str) -> str:
    return " ".join(text.split()).translate(_TEX)


def _verbatim(address: str) -> str:
    """An address is not read as TeX, but it must not end its field, or spell a character with ^^."""
    return re.sub(r"[{}\\^\s]", lambda found: quote(found[0]), address)


def _csl_item(key: str, source: Source) -> dict[str, object]:
    record = source.record
    item = {
        "id": key,
        "citation-key": record.key and key,
        "type": _type(source),
        "title": _plain(source.title or source.url),
        "author": [_csl_name(name) for name in record.authors],
        "editor": [_csl_name(name) for name in record.editors],
        "issued": record.year and {"date-parts": [[record.year]]},
        "container-title": _plain(record.container),
        "volume": record.volume,
        "issue": record.issue,
        "page": record.pages,
        "publisher": _plain(record.publisher),
        "number": record.arxiv and f"arXiv:{record.arxiv}",
        "DOI": record.doi,
        "ISBN": record.isbn,
        "PMID": record.pmid,
        "PMCID": record.pmcid,
        "URL": _address(source),
        "archive_location": "" if is_web(source.url) else source.url,
        "number-of-pages": source.pages,
        "note": _note(source),
    }
    return {name: value for name, value in item.items() if value}


def _csl_name(name: Name) -> dict[str, str]:
    return {part: _plain(value) for part, value in asdict(name).items() if value}


def _plain(text: str) -> str:
    return " ".join(text.split())
