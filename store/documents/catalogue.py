"""Gives each item the name and the record under which the model and the user know it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count

from agent.history.records import UNKNOWN, Record
from agent.history.sources import Identity, Source, content_hash
from agent.text.terms import split_words
from store.documents.index import Content
from store.documents.items import Item
from store.documents.library import Records


@dataclass(frozen=True, slots=True)
class Catalogued:
    item: Item
    source: Source  # its address is its name in the catalogue
    content: Content | None  # None until it is read
    problem: str = ""  # why it cannot be

    @property
    def is_searchable(self) -> bool:
        return self.content is not None and not self.problem


def catalogue(
    found: Iterable[tuple[str, Item, Content | None]], records: Records, failed: Mapping[Item, str]
) -> dict[str, Catalogued]:
    """Each item comes with what its name begins with if another has that name already."""
    distinct: dict[str, tuple[str, Item, Content | None]] = {}
    # By content, so that a copy of a file has the user's record too. A book's chapters may share one file.
    known: dict[int, list[Record]] = {}
    for prefix, item, content in found:
        first = distinct.setdefault(item.id, (prefix, item, content))
        if first[1] is not item:
            collections = tuple(dict.fromkeys((*first[1].collections, *item.collections)))
            record = first[1].record if item.record == UNKNOWN else item.record
            distinct[item.id] = (
                first[0],
                replace(first[1], record=record, collections=collections),
                first[2] or content,
            )
        if content and item.record is not UNKNOWN:
            known.setdefault(content.key, []).append(item.record)
    entries: dict[str, Catalogued] = {}
    for prefix, item, content in distinct.values():
        name = item.name if item.name not in entries else _unused(prefix, item.name, entries)
        source = item.kept or (content.source if content else Source(""))
        source = replace(source, url=name, title=source.title or name.rpartition("/")[2])
        if item.abstract is not None:
            source = replace(source, version="abstract", identity=Identity(item.stamp, 0))
        source = _with_own_record(source, item.record, known.get(content.key, []) if content else [])
        problem = item.problem or (content.problem if content else failed.get(item, ""))
        entries[name] = Catalogued(item, records.describe(source, item.id), content, problem)
    return _with_names_behind(entries)


def _with_own_record(source: Source, own: Record, of_content: list[Record]) -> Source:
    """Records of one work add up. Another work in the same bytes gets an identity of its own."""
    records = [each for each in (own, *of_content) if each is not UNKNOWN]
    if len(of_content) > 1:
        work = _work(records[0])
        records = [each for each in records if _work(each) == work]
        if source.identity and work != _work(of_content[0]):
            apart = content_hash(f"{source.identity.hash} {work}".encode(errors="replace"))
            source = replace(source, identity=replace(source.identity, hash=apart))
    return source.described(*records) if records else source


def _work(record: Record) -> tuple[list[str], list[str]]:
    return split_words(" ".join([record.title, *(each.cited_as for each in record.authors[:1])]))


def _unused(prefix: str, name: str, taken: Mapping[str, object]) -> str:
    names = (f"{prefix}{f'-{number}' if number > 1 else ''}/{name}" for number in count(1))
    return next(each for each in names if each not in taken)


def _with_names_behind(entries: dict[str, Catalogued]) -> dict[str, Catalogued]:
    """A kept answer knows its sources by their hashes, since their names can change."""
    names = {
        each.source.identity.hash: name
        for name, each in entries.items()
        if each.source.identity and each.is_searchable
    }
    for name, each in entries.items():
        if each.source.behind is not None:
            behind = tuple(filter(None, map(names.get, each.source.behind)))
            entries[name] = replace(each, source=replace(each.source, behind=behind))
    return entries
