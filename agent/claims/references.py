"""Tells which retrieved work each reference of an answer names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from agent.claims.answer.cites import RESULT_ID, Cite
from agent.claims.answer.literals import wording
from agent.claims.answer.reference_list import Listed
from agent.claims.named_sources import named_sources
from agent.history.checks import Reference, Retrieval
from agent.sources.origin import SQL_QUERY
from agent.sources.works import Work, Works
from agent.text.addresses import citables, same_source

_DATABASE = re.compile(r"\b(?:SQL\w*|SELECT|database|db|query)\b", re.IGNORECASE)
_FRONT = 5_000  # characters in which a paper prints its own DOI
_MOST_BY_TITLE = 300  # works
_SHORTEST_TITLE = 12  # characters


class References:
    """An answer's references: first those of its list, and then those that only its sentences name."""

    def __init__(self, answer: str, works: Works, listed: Sequence[Listed], earlier: Iterable[Reference]):
        self.all: list[Reference] = []
        self.works: list[Work | None] = []  # of each
        self.named = named_sources(answer, works)
        self._answer, self._retrieved = answer, works
        self._earlier = {each.label: each for each in earlier if each.label}
        self._labels: dict[str, list[tuple[int, int]]] = {}  # where each is listed, and its index
        self._indexes: dict[str, int] = {}  # by comparison key
        self._printed: dict[str, Work] = {}  # by an address that only the work's own text gives
        for entry in listed:
            self._list(entry)

    @property
    def labels(self) -> set[str]:
        return {*self._labels, *self._earlier}

    def cited_by(self, cite: Cite) -> list[int]:
        if cite.named:
            return [self._index(self.named[cite.named], cite.named.of(self._answer), "".join(cite.labels))]
        return [self._numbered(label, cite.span.start) for label in cite.labels]

    def pages_of(self, cite: Cite) -> list[tuple[int, int]]:
        """Each page that it cites, after the index of its reference."""
        indexes = self.cited_by(cite)
        by_label = dict(zip(cite.labels, indexes, strict=False))
        return [(by_label.get(label, indexes[0]), page) for label, page in cite.pages]

    def work_at(self, address: str) -> Work | None:
        return self._retrieved.at(address) or self._printed.get(same_source(address))

    def _list(self, entry: Listed) -> None:
        text = " ".join(entry.span.of(self._answer).split()).rstrip(",;| ")
        spans = [span for span in self.named if entry.span.start <= span.start < entry.span.end]
        known = [(work, span) for span in spans if (work := self._retrieved.at(self.named[span]))]
        known.sort(key=lambda each: not each[0].source.read)
        work, span = known[0] if known else (None, next(iter(spans), None))
        if work is None:
            work = self._by_doi(self.named[span]) if span else self._by_description(text)
        index = self._add(entry.label, span.of(self._answer) if span else "", work, text)
        self._labels.setdefault(entry.label, []).append((entry.span.start, index))
        for address in (self.named[each] for each in spans):
            if work and _prints(work, address):
                self._printed[same_source(address)] = work

    def _numbered(self, label: str, at: int) -> int:
        """Where each section has a list of its own, the next one explains the number."""
        if label not in self._labels:
            earlier = self._earlier.get(label, Reference(label, "", "never_retrieved"))
            work = self._retrieved.at(earlier.source.url if earlier.source else label)
            if work is None and label == "1" and not (self._labels or self._earlier):
                work = self._only_work()
            self._labels[label] = [(at, self._add(label, earlier.address, work, earlier.text))]
        entries = self._labels[label]
        return next((index for start, index in entries if start >= at), entries[-1][1])

    def _only_work(self) -> Work | None:
        """With no list, [1] can still mean only the one thing that was read."""
        read = [work for work in self._retrieved if work.source.read]
        read = read or list(filter(None, map(self._retrieved.at, self._retrieved.tools)))
        return read[0] if len(read) == 1 else None

    def _index(self, address: str, written: str, label: str = "") -> int:
        work = self.work_at(address) or self._by_doi(address)
        index = self._indexes.get(same_source(work.source.url if work else address))
        return self._add(label, written, work) if index is None else index

    def complete(self) -> None:
        """Adds each address that no reference stands for, such as a made-up DOI beside a true URL."""
        for span, address in self.named.items():
            self._index(address, span.of(self._answer))

    def _add(self, label: str, address: str, work: Work | None, text: str = "") -> int:
        ids = tuple(result.id for result in work.results) if work else ()
        self._indexes.setdefault(same_source(work.source.url if work else address), len(self.all))
        self.all.append(Reference(label, address, retrieval(work), text, work.source if work else None, ids))
        self.works.append(work)
        return len(self.all) - 1

    def _by_doi(self, address: str) -> Work | None:
        """A paper whose metadata has no DOI may still print it on its first page."""
        if not same_source(address).startswith("doi.org/"):
            return None
        papers = (work for work in self._latest() if work.source.read and not work.source.record.doi)
        found = next((work for work in papers if _prints(work, address, only_first=True)), None)
        if found:
            self._printed[same_source(address)] = found
        return found

    def _by_description(self, text: str) -> Work | None:
        """For an entry without an address: by a result's id, a tool's name, a title, or author and year."""
        names = re.findall(rf"\b{RESULT_ID}\b|\w+_\w+", text) + (
            [SQL_QUERY] if _DATABASE.search(text) else []
        )
        said = f" {wording(text)} "
        described = (work for work in self._latest() if _describes(said, work))
        return next(filter(None, map(self._retrieved.at, names)), None) or next(described, None)

    def _latest(self) -> Iterator[Work]:
        return islice(self._retrieved.newest_first(), _MOST_BY_TITLE)


def retrieval(work: Work | None) -> Retrieval:
    return "never_retrieved" if work is None else "read" if work.source.read else "seen"


def _describes(said: str, work: Work) -> bool:
    source = work.source
    title = wording(re.split(r" [|–—-] ", source.title)[0])  # without the site's name
    family = wording(source.record.authors[0].cited_as) if source.record.authors else ""
    by_title = len(title) >= _SHORTEST_TITLE and f" {title} " in said
    return by_title or bool(family and f" {family} " in said and f" {source.record.year} " in said)


def _prints(work: Work, address: str, only_first: bool = False) -> bool:
    """Whether the work's front matter gives that address. The first DOI there is its own."""
    front = work.results[0].text[:_FRONT].partition("[Page 2]")[0]
    if not work.source.read or (only_first and "[Page 1]" not in front):
        return False
    keys = [same_source(span.of(front)) for span in citables(front)]
    dois = [key for key in keys if key.startswith("doi.org/")]
    return same_source(address) in (dois[:1] if only_first else keys)
