"""One work in a reference manager, and the items that it comes to."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from html import unescape
from pathlib import Path

from agent.history.records import Record
from agent.history.sources import content_hash
from agent.text.file_names import on_disk
from store.documents.items import Item, file_item, printable


@dataclass(frozen=True, slots=True)
class Entry:
    id: str  # within its file or database
    record: Record
    abstract: str = ""
    files: tuple[str, ...] = ()
    collections: tuple[str, ...] = ()
    problem: str = ""  # why it could not be made out


def items_of(root: str, entry: Entry) -> Iterator[Item]:
    """One for each file that can be read. With none, the entry itself stands for the work."""
    record, own_id = entry.record, f"{printable(root)}#{entry.id}"
    if entry.problem:
        yield Item(own_id, entry.id, problem=entry.problem)
        return
    paths = (each if os.path.lexists(each) else str(on_disk(Path(each))) for each in entry.files)
    files = [file_item(_resolved(path), Path(path).name) for path in paths]
    yield from (replace(each, record=record, collections=entry.collections) for each in files)
    if all(each.problem for each in files) and (record.title or entry.abstract):
        stamp = content_hash(f"{record.title}\n{entry.abstract}".encode(errors="replace"))
        name = record.key or _name(record) or entry.id
        yield Item(own_id, name, stamp, record=record, collections=entry.collections, abstract=entry.abstract)


@lru_cache(maxsize=65_536)  # every search lists the library again
def _resolved(path: str) -> str:
    """So that a file is one item, whether its folder was added or an entry links to it."""
    return path if "\0" in path else os.path.realpath(path)


def _name(record: Record) -> str:
    words = [
        *(each.cited_as for each in record.authors[:1]),
        str(record.year or ""),
        *record.title.split()[:4],
    ]
    return "-".join(re.findall(r"\w+", " ".join(words).lower()))


def year_in(date: str) -> int | None:
    return int(found[0]) if (found := re.search(r"(?<!\d)(1[5-9]|20)\d\d(?!\d)", date)) else None


def bare_doi(written: str) -> str:
    return found[0] if (found := re.search(r"10\.\d{4,9}/\S+", written.replace("\\", ""))) else ""


def page_range(written: str) -> str:
    return re.sub(r"\s*[-–—]+\s*", "-", written).strip("- ")


def text_of(path: str) -> str:
    from charset_normalizer import from_path

    text = str(from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"]).best() or "")
    return re.sub(r"\r\n?", "\n", text.replace("\ufeff", ""))  # exports that were joined have several marks


def without_tags(text: str) -> str:
    return unescape(re.sub(r"</?(i|b|sub|sup|span|p|jats:\w+)\b[^>]*>", "", text))
