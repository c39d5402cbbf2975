"""An RIS file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import rispy

from agent.history.records import Name, Record
from agent.history.sources import content_hash
from store.documents.managers.entry import Entry, bare_doi, page_range, text_of, without_tags, year_in

_TYPES = {
    **dict.fromkeys(("JOUR", "EJOUR", "JFULL"), "article-journal"),
    **dict.fromkeys(("CONF", "CPAPER"), "paper-conference"),
    **dict.fromkeys(("CHAP", "ECHAP"), "chapter"),
    **dict.fromkeys(("BOOK", "EBOOK", "EDBOOK"), "book"),
    **{"THES": "thesis", "RPRT": "report", "ELEC": "webpage", "DATA": "dataset", "COMP": "software"},
}
_TAGS = {tag: tag for tag in (*rispy.TAG_KEY_MAPPING, "BT", "ED", "CT")}


def read_ris(path: Path) -> Iterator[Entry]:
    lists = [*rispy.LIST_TYPE_TAGS, "L1", "L4", "ED"]
    lines = filter(str.strip, text_of(str(path)).split("\n"))
    text = "\n".join(re.sub(r"^([A-Z][A-Z\d])(\s+-\s?|(?<=ER)\s*$)", r"\1  - ", line) for line in lines)
    ended = text.replace("\nTY  - ", "\nER  - \nTY  - ") + "\nER  - "  # or a record without its end is lost
    for fields in rispy.loads(ended, mapping=_TAGS, list_tags=lists):
        yield _entry(fields, path)


def _entry(fields: dict[str, Any], path: Path) -> Entry:
    def first(*tags: str) -> str:
        value = next(filter(None, map(fields.get, tags)), "")
        return " ".join(without_tags(value[0] if isinstance(value, list) else value).split())

    def names(*tags: str) -> tuple[Name, ...]:
        return tuple(Name.parse(each.rstrip(",")) for tag in tags for each in fields.get(tag, ()) if each)

    kind = _TYPES.get(first("TY").upper(), "document")
    record = Record(
        origin="user",
        type=kind,
        title=first("TI", "T1", "CT") or first("BT"),
        authors=names("AU", "A1"),
        editors=names("ED", "A2"),
        year=year_in(first("PY", "Y1", "DA")),
        container=first("T2", "JF", "JO", "JA", "J2") or (first("BT") if kind != "book" else ""),
        volume=first("VL"),
        issue=first("IS"),
        pages=page_range(f"{first('SP')}-{first('EP')}"),
        publisher=first("PB"),
        doi=bare_doi(first("DO", "M3")),
        isbn=first("SN") if kind in ("book", "chapter") else "",
        url=first("UR"),
        key=key if not (key := first("ID", "LB")).isdecimal() else "",
    )
    links = (*fields.get("L1", ()), *fields.get("L4", ()))
    files = tuple(str(path.parent / _path(each, path)) for each in links if not each.startswith("http"))
    own_id = content_hash(
        f"{record.title} {record.year} {record.doi} {first('AU', 'A1')}".encode(errors="replace")
    )[:12]
    return Entry(own_id, record, first("AB", "N2"), files)


def _path(link: str, export: Path) -> str:
    """EndNote keeps the files of My.enl in My.Data, so they are found for a My.ris beside it."""
    link = link.replace("internal-pdf://", f"{export.stem}.Data/PDF/")
    return unquote(re.sub(r"^file://(/(?=\w:))?", "", link)) if link.startswith("file:") else link
