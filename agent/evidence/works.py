"""Gathers what a conversation retrieved into works: a paper's file, URL and DOI are one."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

from agent.evidence.origin import page, sources
from agent.history.entries import Result
from agent.history.sources import Source
from agent.text.addresses import same_source


@dataclass(frozen=True, slots=True, eq=False)
class Work:
    source: Source  # the latest that was read, completed from the others
    results: tuple[Result, ...]  # those that read it, or else those that list it; newest first
    addresses: tuple[str, ...]  # every URL and path under which it was retrieved


def works(results: Iterable[Result]) -> list[Work]:
    """In the order of their first appearance. `results` come oldest first."""
    sightings: list[tuple[Source, Result]] = []
    same: dict[str, str] = {}  # each key leads to an earlier key of its work, and the first to itself

    def first(key: str) -> str:
        while (earlier := same.setdefault(key, key)) != key:
            key = earlier
        return key

    for result in results:
        whole = page(result)
        for source in sources(result):
            sightings.append((source, result))
            redirected = [same_source(whole.url)] if whole and source.read else []
            for key in keys(source) + redirected:
                same[first(same_source(source.url))] = first(key)
    grouped: dict[str, list[tuple[Source, Result]]] = {}
    for source, result in sightings:
        grouped.setdefault(first(same_source(source.url)), []).append((source, result))
    return [_merged(group) for group in grouped.values()]


def keys(source: Source) -> list[str]:
    return [
        same_source(address) for address in (source.url, source.doi and f"doi.org/{source.doi}") if address
    ]


def _merged(sightings: list[tuple[Source, Result]]) -> Work:
    read = [(source, result) for source, result in sightings if source.read]
    latest: dict[str, tuple[Source, Result]] = {}
    for source, result in read or sightings:
        latest.setdefault(result.id, (source, result))  # a page's final address comes first
    best = list(latest.values())[::-1]
    known = [source for source, _ in (*best, *sightings)]
    details = {
        field.name: value
        for field in fields(Source)
        for source in reversed(known)
        if (value := getattr(source, field.name))
    }
    return Work(
        replace(known[0], **details),
        tuple(result for _, result in best),
        tuple(dict.fromkeys(source.url for source in known)),
    )
