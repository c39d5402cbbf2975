"""Has the catalogues complete each work from the web, and check each cited DOI, while the turn goes on.

The user's own documents are never looked up here: a list of DOIs says what someone is working on.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from agent.catalogues.identifiers import Identifier, identifier_in, identifiers_of
from agent.catalogues.lookup import AT_ONCE, Catalogues
from agent.catalogues.titles import is_about
from agent.claims.cited_dois import cited_dois
from agent.errors import SatchelError
from agent.history.checks import Reference, TurnEnd
from agent.history.entries import Entry, Interjection, Lookup, Result
from agent.history.log import Log
from agent.history.runs import DELEGATE
from agent.history.sources import Source
from agent.sources.cautions import notices
from agent.sources.origin import is_evidence

_GRACE_SECONDS = 1.0  # the longest that a step waits, so that the model hears of a retraction in time
_MOST_CITED = 200  # look-ups for one answer


class Lookups:
    def __init__(
        self, log: Log, record: Callable[[Entry], Awaitable[None]], is_from_web: Callable[[Result], bool]
    ) -> None:
        self.catalogues: Catalogues | None = None  # none with --search off
        self.checks_answers = True  # not a worker's, whose task may quote the user's documents
        self._log, self._record, self._is_from_web = log, record, is_from_web
        self._running: set[asyncio.Task[None]] = set()
        self._grace_ends = 0.0

    def hear(self, entry: Entry) -> None:
        """Of each entry, once it is logged."""
        if self.catalogues is None:
            return
        if isinstance(entry, TurnEnd) and entry.references and self.checks_answers:
            self._start(self._cited(self.catalogues, entry.references))
        elif isinstance(entry, Result):
            is_workers = entry.call.name == DELEGATE
            for result in [each.result for each in self._log.delegated] if is_workers else [entry]:
                read = [source for source in result.sources if source.read]
                if self._is_from_web(result) and (identifier := _identifier(read)):
                    self._grace_ends = asyncio.get_running_loop().time() + _GRACE_SECONDS
                    self._start(self._look_up(self.catalogues, identifier, read, result, is_workers))

    async def news(self) -> list[Interjection]:
        """What the model has not been told of the works that it read or cited."""
        await self.settle(self._grace_ends - asyncio.get_running_loop().time())
        found = {each.name: each.record for each in self._log.lookups.values() if each.is_news}
        for turn in self._log.turns if found else ():
            found = {
                name: found[name]
                for name in found
                if all(name not in said.about for _, said in turn.interjections)
            }
        lines = [f"- {name}: {notices(record)}" for name, record in found.items() if record]
        text = "\n".join(
            ["The catalogues list these notices. Say so wherever you rely on such a work.", *lines]
        )
        return [await asyncio.to_thread(Interjection, text, "satchel", about=tuple(found))] if lines else []

    async def settle(self, seconds: float) -> None:
        if self._running and seconds > 0:
            await asyncio.wait(self._running, timeout=seconds)

    def close(self) -> None:
        self.catalogues = None
        for task in self._running:
            task.cancel()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._running.add(task := asyncio.create_task(work))
        task.add_done_callback(self._running.discard)

    async def _cited(self, catalogues: Catalogues, references: Sequence[Reference]) -> None:
        works: dict[Identifier, tuple[list[Source], Result | None]] = {}
        private: set[Identifier] = set()
        for reference in references:
            results = list(filter(None, map(self._log.result, reference.result_ids)))
            if results and not all(map(self._is_from_web, results)):
                private.update(cited_dois(reference))
            elif reference.source and (identifier := _identifier([reference.source])):
                works[identifier] = [reference.source], next(iter(results), None)
        named = {each for reference in references for each in cited_dois(reference)} - private - set(works)
        own = [each.result for each in self._log.evidence if not self._is_from_web(each.result)]
        works |= dict.fromkeys(await asyncio.to_thread(_absent_from, own, named), ([], None))
        waiting = islice(works.items(), _MOST_CITED)

        async def work() -> None:
            for name, known in waiting:
                await self._look_up(catalogues, name, *known)

        await asyncio.gather(*(work() for _ in range(AT_ONCE)))

    async def _look_up(
        self,
        catalogues: Catalogues,
        identifier: Identifier,
        sources: Sequence[Source],
        result: Result | None,
        is_workers: bool = False,
    ) -> None:
        """`sources` are one work's, as `result` showed it to the model or to a worker."""
        known = self._log.lookups.get(identifier.url)
        if known and all(source.url in self._log.lookups for source in sources):
            return
        if known:
            record = known.record
        elif (answer := await catalogues.look_up(identifier)).paper or answer.is_unregistered:
            record = answer.paper.record if answer.paper else None
        else:
            return
        text = result.text if result and sources and sources[0].read else ""
        own = [each for each in sources if record and is_about(record, each.title, text)]
        shown = {update.kind for each in own for update in each.record.updates if not is_workers}
        is_news = bool(record and {update.kind for update in record.updates} - shown)
        lookup = Lookup(identifier.url, record, tuple(each.url for each in own), is_news)
        if lookup != self._log.lookups.get(identifier.url):
            with suppress(SatchelError):  # the turn's next write meets the same fault, and reports it
                await self._record(lookup)


def _identifier(sources: Sequence[Source]) -> Identifier | None:
    stated = (each for source in sources for each in identifiers_of(source.record))
    return next(stated, None) or next(filter(None, (identifier_in(each.url) for each in sources)), None)


def _absent_from(results: Iterable[Result], dois: set[Identifier]) -> list[Identifier]:
    for result in filter(is_evidence, results) if dois else ():
        held = "".join([*result.text.split(), *(each.record.doi for each in result.sources)]).lower()
        dois = {each for each in dois if each.value not in held}
    return sorted(dois)
