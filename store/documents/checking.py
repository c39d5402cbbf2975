"""Looks the library's documents up in the catalogues. Only the user starts this: it sends out their DOIs."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from agent.catalogues.identifiers import identifiers_of
from agent.catalogues.lookup import AT_ONCE, Catalogues
from agent.catalogues.titles import is_about
from agent.history.records import merged
from agent.history.sources import Source
from store.documents.catalogue import Catalogued
from store.documents.corpus import Corpus
from store.documents.library import Library

Status = Literal["checked", "no_identifier", "not_listed", "unregistered_doi", "another_title", "failed"]
_MOST_FAILURES = 6  # in a row, after which the catalogues are taken to be out of reach


@dataclass(frozen=True, slots=True)
class Checked:
    source: Source  # with what was learned
    status: Status
    detail: str = ""  # the other title, or the catalogues that failed


async def check_documents(
    library: Library, corpus: Corpus, catalogues: Catalogues, on_progress: Callable[[int, int], None]
) -> list[Checked]:
    """Each record is stored as it comes, so a stop loses none."""
    entries = [each for each in corpus.entries.values() if each.source.behind is None]
    checked: dict[str, Checked] = {}
    waiting, failures = iter(entries), list[Checked]()

    async def work() -> None:
        for entry in waiting:
            if len(failures) >= _MOST_FAILURES and identifiers_of(entry.source.record):
                outcome = Checked(entry.source, "failed", failures[-1].detail)
            elif (outcome := await _check(library, corpus, catalogues, entry)).status == "failed":
                failures.append(outcome)
            elif outcome.status != "no_identifier":
                failures.clear()
            checked[entry.source.url] = outcome
            on_progress(len(checked), len(entries))

    await asyncio.gather(*(work() for _ in range(AT_ONCE)))
    return [checked[entry.source.url] for entry in entries]


async def _check(library: Library, corpus: Corpus, catalogues: Catalogues, entry: Catalogued) -> Checked:
    source = entry.source
    if not (identifiers := identifiers_of(source.record)):
        return Checked(source, "no_identifier")
    answer = await catalogues.look_up(identifiers[0])
    setbacks = " ".join(answer.setbacks)
    if answer.paper is None:
        status: Status = (
            "unregistered_doi" if answer.is_unregistered else "failed" if setbacks else "not_listed"
        )
        return Checked(source, status, setbacks)
    record, text = answer.paper.record, await corpus.read(source.url) if entry.is_searchable else ""
    is_only_a_doi = source.record.origin in ("user", "corrected") and not source.record.title
    if not (is_only_a_doi or is_about(record, source.title, text)):
        return Checked(source, "another_title", record.title)
    # A catalogue that failed this time must not take away a notice that it gave before.
    record = replace(record, updates=merged(record, source.record).updates)
    await library.set_record(entry.item, source, record)
    return Checked(source.described(record), "checked", setbacks)
