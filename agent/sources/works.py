"""Gathers what a conversation retrieved into works: a paper's file, URL and DOI are one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from agent.catalogues.identifiers import identifiers_of
from agent.history.entries import Result
from agent.history.records import UNKNOWN
from agent.history.sources import Source
from agent.sources.origin import SQL_QUERY, describe, is_evidence, page, sources
from agent.text.addresses import is_web, same_source

_TITLE = 30  # tokens


@dataclass(frozen=True, slots=True, eq=False)
class Work:
    source: Source  # the latest that was read, completed from the others
    results: tuple[Result, ...]  # those that read it, or else those that list it; newest first
    addresses: tuple[str, ...]  # every URL and path under which it was retrieved


class _Sighting(NamedTuple):
    order: int
    source: Source
    result: Result


class Works:
    """Grows a result at a time, so that closing each turn of a long log need not start over."""

    def __init__(self, results: Iterable[Result] = ()) -> None:
        self.results: dict[str, Result] = {}  # those that are evidence, by id, oldest first
        self.paths: set[str] = set()  # the addresses that are not on the web
        self.tools: dict[str, list[Result]] = {}  # the results that hold no page, such as a query's rows
        self.keys: dict[str, str] = {}  # an address, by the user's citation key
        self._groups: dict[str, list[_Sighting]] = {}  # one list is shared by all the keys of its work
        self._credits: dict[tuple[str, int], str] = {}  # an address, by first author's last name and year
        self.add(results)

    def add(self, results: Iterable[Result]) -> None:
        for result in results:
            if result.id in self.results or not is_evidence(result):
                continue
            self.results[result.id] = result
            found, whole = sources(result), page(result)
            if result.call.name == SQL_QUERY or not (result.sources or whole):
                self.tools.setdefault(result.call.name, []).append(result)
            for source in found:
                redirected = whole.url if whole and source.read else ""
                record = source.record
                names = (record.doi, *(each.url for each in identifiers_of(record)), redirected)
                self._join(_Sighting(len(self.results), source, result), source.url, *names)
                if record.authors and record.year:
                    self._credits[_last_name(record.authors[0].cited_as), record.year] = source.url
                if record.key:
                    self.keys[record.key] = source.url
                if not is_web(source.url):
                    self.paths.add(source.url)

    def __iter__(self) -> Iterator[Work]:
        """In the order of their first appearance."""
        return map(_merged, {id(group): group for group in self._groups.values()}.values())

    def newest_first(self) -> Iterator[Work]:
        """Lazily, and with a repeat for each further address of a work."""
        return map(_merged, reversed(self._groups.values()))

    def at(self, address: str) -> Work | None:
        """By URL, DOI or path; or by the id of a result, or the name of a tool."""
        if group := self._groups.get(same_source(address)):
            return _merged(group)
        if result := self.results.get(address):
            whole = page(result)
            return (
                self.at(whole.url)
                if whole
                else Work(Source(address, describe(result, _TITLE)), (result,), ())
            )
        return (
            Work(Source(address), tuple(reversed(found)), ()) if (found := self.tools.get(address)) else None
        )

    def by_author(self, name: str, year: int) -> str:
        """Its address; empty if there is none."""
        return self._credits.get((_last_name(name), year), "")

    def _join(self, sighting: _Sighting, *addresses: str) -> None:
        keys = [same_source(address) for address in addresses if address]
        group = self._groups.setdefault(keys[0], [])
        group.append(sighting)
        for key in keys[1:]:
            if (other := self._groups.setdefault(key, group)) is not group:
                group += other
                self._groups.update({name: group for name, each in self._groups.items() if each is other})


def works(results: Iterable[Result]) -> list[Work]:
    """`results` come oldest first."""
    return list(Works(results))


def _last_name(name: str) -> str:
    return name.partition(",")[0].rpartition(" ")[2].casefold()


def _merged(sightings: list[_Sighting]) -> Work:
    newest = sorted(sightings, key=lambda each: (not each.source.read, -each.order))
    known = [each.source for each in newest]
    details = {
        field.name: value
        for field in fields(Source)
        for source in reversed(known)
        if (value := getattr(source, field.name))
    }
    results = {each.result.id: each.result for each in newest if each.source.read == known[0].read}
    addresses = dict.fromkeys(source.url for source in known)
    details["record"] = UNKNOWN
    details["version"] = min(known, key=lambda each: (not each.read, each.version == "abstract")).version
    source = replace(known[0], **details).described(*(each.record for each in known))
    return Work(source, tuple(results.values()), tuple(addresses))
