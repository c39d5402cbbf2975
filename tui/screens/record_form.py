"""A record as lines that the user can correct."""

from dataclasses import replace
from typing import Any

from agent.errors import SatchelError
from agent.history.records import Name, Record
from agent.history.sources import Source
from store.documents.managers.entry import bare_doi

_TEXTS = ("title", "container", "volume", "issue", "pages", "publisher", "doi", "key", "type")
_LABELS = {"container": "journal or book", "key": "citation key"}


def as_form(source: Source) -> str:
    record = replace(source.record, title=source.title)
    lines = [f"{_LABELS.get(name, name)}: {getattr(record, name)}" for name in _TEXTS]
    authors = [f"author: {f'{{{each}}}' if each.literal else each}" for each in record.authors] or [
        "author: "
    ]
    return "\n".join([lines[0], *authors, f"year: {record.year or ''}", *lines[1:]])


def corrected(record: Record, form: str) -> Record:
    names = {_LABELS.get(name, name): name for name in _TEXTS}
    fields: dict[str, Any] = {**dict.fromkeys(_TEXTS, ""), "year": None, "authors": ()}
    for line in filter(str.strip, form.splitlines()):
        label, _, value = (part.strip() for part in line.partition(":"))
        match label.lower():
            case "author" | "authors":
                fields["authors"] += tuple(_name(each.strip()) for each in value.split(";") if each.strip())
            case "year" if not value or (value.isdecimal() and len(value) == 4):
                fields["year"] = int(value) if value else None
            case "year":
                raise SatchelError(f"{value[:20]!r} is not a year.", "Write it as 2024.")
            case known if known in names:
                fields[names[known]] = bare_doi(value) if known == "doi" else value
            case _:
                raise SatchelError(
                    f"A record has no {label[:40]!r}.", f"It has author, year, {', '.join(names)}."
                )
    return replace(record, origin="corrected", **fields)


def _name(written: str) -> Name:
    is_organisation = written.startswith("{") and written.endswith("}")
    return Name(literal=written[1:-1]) if is_organisation else Name.parse(written)
