"""An RIS file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import rispy

from agent.history.records import Name, Record
from agent.history.sources import content_hash
from store.documents.managers.entry import Entry, bare_doi, page_range, text_of, year_in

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
    text = re.sub(r"(?m)^([A-Z][A-Z\d]) +- ?", r"\1  - ", text_of(str(path)).replace("\r", "\n"))
    for fields in rispy.loads(text, mapping=_TAGS, list_tags=lists):
        yield _entry(fields, path.parent)


def _entry(fields: dict[str, Any], folder: Path) -> Entry:
    def first(*tags: str) -> str:
        value = next(filter(None, map(fields.get, tags)), "")
        return " ".join((value[0] if isinstance(value, list) else value).split())

    def names(*tags: str) -> tuple[Name, ...]:
        return tuple(Name.parse(each.rstrip(",")) for tag in tags for each in fields.get(tag, ()))

    kind = _TYPES.get(first("TY").upper(), "document")
    record = Record(
        origin="user",
        type=kind,
        title=first("TI", "T1", "CT"),
        authors=names("AU", "A1"),
        editors=names("ED", "A2"),
        year=year_in(first("PY", "Y1", "DA")),
        container=first("T2", "JF", "JO", "BT", "JA", "J2"),
        volume=first("VL"),
        issue=first("IS"),
        pages=page_range(f"{first('SP')}-{first('EP')}"),
        publisher=first("PB"),
        doi=bare_doi(first("DO")),
        isbn=first("SN") if kind in ("book", "chapter") else "",
        url=first("UR"),
        key=key if not (key := first("ID", "LB")).isdecimal() else "",
    )
    links = (*fields.get("L1", ()), *fields.get("L4", ()))
    files = tuple(str(folder / _path(each)) for each in links if not each.startswith("http"))
    own_id = content_hash(f"{record.title} {record.year} {record.doi}".encode(errors="replace"))[:12]
    return Entry(own_id, record, first("AB", "N2"), files)


def _path(link: str) -> str:
    return unquote(re.sub(r"^file://(/(?=\w:))?", "", link)) if link.startswith("file:") else link
