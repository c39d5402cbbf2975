"""Sources as BibTeX and as CSL-JSON, which Zotero and other reference managers import."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from urllib.parse import quote

from agent.history.records import Name
from agent.history.sources import Source
from agent.text.addresses import is_web

_NOT_READ = "Seen in search results only"
# BibTeX counts braces even after a backslash, so they are written as commands.
_TEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {"\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}", ">": r"\textgreater{}"}
)


def bibtex(sources: Sequence[Source]) -> str:
    return "\n".join(_bibtex_entry(key, source) for key, source in _keyed(sources))


def csl_json(sources: Sequence[Source]) -> str:
    items = [_csl_item(key, source) for key, source in _keyed(sources)]
    return json.dumps(items, indent=2, ensure_ascii=False) + "\n"


def _keyed(sources: Sequence[Source]) -> Iterator[tuple[str, Source]]:
    """Keys such as webb2017vespa, which stay the same from one export to the next."""
    taken: dict[str, int] = {}
    for source in sources:
        family = "".join(_words(source.record.authors[0].cited_as)) if source.record.authors else ""
        word = next((each for each in _words(source.title or source.url) if len(each) > 3), "")
        key = f"{family[:20]}{source.record.year or ''}{word[:20]}" or "source"
        taken[key] = taken.get(key, 0) + 1
        yield key if taken[key] == 1 else f"{key}-{taken[key]}", source


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.findall(r"[a-z0-9]+", re.sub(r"^https?://(www\.)?", "", plain))


def _bibtex_entry(key: str, source: Source) -> str:
    fields = {
        "author": " and ".join(map(_bibtex_name, source.record.authors)),
        "title": f"{{{_tex(source.title or source.url)}}}",  # the inner braces keep its capitals
        "year": source.record.year,
        "doi": _verbatim(source.record.doi),
        "url": _verbatim(source.url) if is_web(source.url) else "",
        "howpublished": "" if is_web(source.url) else _tex(source.url),
        "note": "" if source.read else _NOT_READ,
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'article' if source.record.doi else 'misc'}{{{key},\n{lines}}}\n"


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
    item = {
        "id": key,
        "type": "article-journal" if source.record.doi else "webpage" if is_web(source.url) else "document",
        "title": _plain(source.title or source.url),
        "author": [_csl_name(name) for name in source.record.authors],
        "issued": source.record.year and {"date-parts": [[source.record.year]]},
        "DOI": source.record.doi,
        "URL" if is_web(source.url) else "archive_location": source.url,
        "number-of-pages": source.pages,
        "note": "" if source.read else _NOT_READ,
    }
    return {name: value for name, value in item.items() if value}


def _csl_name(name: Name) -> dict[str, str]:
    return {part: _plain(value) for part, value in asdict(name).items() if value}


def _plain(text: str) -> str:
    return " ".join(text.split())
