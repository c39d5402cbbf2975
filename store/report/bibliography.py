"""One numbered list of the sources that some answers cite."""

from dataclasses import dataclass
from typing import get_args

from agent.claims.cited_dois import Caution
from agent.history.checks import Reference, Retrieval
from agent.history.sources import Source
from agent.text.addresses import same_source


@dataclass(eq=False)
class Entry:
    number: str
    status: Retrieval
    source: Source  # for one that was never retrieved, only what the answer says of it
    retrieval: str  # whether it was read, and how much of it the model saw
    cautions: tuple[Caution, ...] = ()


class Bibliography:
    """A single answer keeps its `own_labels`. Otherwise each work gets the next number."""

    def __init__(self, own_labels: list[str] | None = None) -> None:
        self.entries: list[Entry] = []
        self._keeps_labels = own_labels is not None
        self._last = max((int(label) for label in own_labels or () if label.isdecimal()), default=0)
        self._by_key: dict[str, Entry] = {}

    def add(
        self, reference: Reference, source: Source, retrieval: str, cautions: tuple[Caution, ...] = ()
    ) -> Entry:
        names = [*keys(source), *([same_source(reference.address)] if reference.address else [])]
        entry = next((self._by_key[name] for name in names if name in self._by_key), None)
        label = reference.label if self._keeps_labels else ""
        if entry is None or label:
            self._last += not label
            entry = Entry(label or str(self._last), reference.status, source, retrieval)
            self.entries.append(entry)
        elif _rank(reference.status) <= _rank(entry.status):  # a later turn may have read more of it
            entry.status, entry.source, entry.retrieval = reference.status, source, retrieval
            entry.cautions = tuple(each for each in entry.cautions if each.is_grave)
        entry.cautions = tuple(dict.fromkeys((*entry.cautions, *cautions)))
        self._by_key |= dict.fromkeys(names, entry)
        return entry

    @property
    def in_order(self) -> list[Entry]:
        return sorted(self.entries, key=lambda entry: (len(entry.number), entry.number))


def keys(source: Source) -> list[str]:
    """Two sources that share one are the same work."""
    addresses = source.url, source.record.doi and f"doi.org/{source.record.doi}"
    return [same_source(address) for address in addresses if address]


def _rank(status: Retrieval) -> int:
    return get_args(Retrieval).index(status)


def credit(source: Source) -> str:
    """Such as "Webb, A.; Walsh, T. (2017)", as far as that is known."""
    authors, year = source.record.authors, source.record.year
    names = "; ".join(map(str, authors[:6])) + (" et al." if authors[6:] else "")
    return f"{names} ({year})".strip() if year else names


def doi_address(source: Source) -> str:
    """Empty if it has no DOI, or if its own address is already that."""
    address = f"https://doi.org/{source.record.doi}"
    return address if source.record.doi and same_source(address) != same_source(source.url) else ""


def appeared_in(source: Source) -> str:
    """Such as "River Studies 12(3), 112-130", as far as that is known."""
    record = source.record
    place = f"{record.container or record.publisher} {record.volume}{record.issue and f'({record.issue})'}"
    return ", ".join(filter(None, (place.strip(), record.pages))) if record.container or record.type else ""
