"""Asks every catalogue that may know an identifier, once, and puts their answers together."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from agent.catalogues import arxiv, crossref, europepmc, openalex
from agent.catalogues.identifiers import Identifier, identifiers_of
from agent.catalogues.paper import Paper, combined
from agent.errors import SatchelError, ToolError
from agent.network.api import NotFound, expecting

# The most reliable record first. Each misses retractions that another has, so all are asked.
CATALOGUES: dict[str, Callable[[Identifier], Awaitable[Paper | None]]] = {
    "Crossref": crossref.find,
    "Europe PMC": europepmc.find,
    "OpenAlex": openalex.find,
    "arXiv": arxiv.find,
}
AT_ONCE = 3  # of many look-ups; more would wait so long for Crossref that it would be given up on
_STRAGGLING_SECONDS = 4  # how long the others are waited for, once one catalogue has the paper


@dataclass(frozen=True, slots=True)
class Answer:
    paper: Paper | None
    setbacks: tuple[str, ...] = ()  # a sentence for each catalogue that failed
    is_unregistered: bool = False  # no such DOI exists


class Catalogues:
    """One for all conversations and workers."""

    def __init__(self) -> None:
        self._answers: dict[Identifier, asyncio.Task[Answer]] = {}

    async def look_up(self, identifier: Identifier) -> Answer:
        """Never raises. Only a look-up that came to nothing is made again."""
        if identifier not in self._answers:
            self._answers[identifier] = asyncio.create_task(self._look_up(identifier))
        return await asyncio.shield(self._answers[identifier])

    async def aclose(self) -> None:
        for task in (tasks := set(self._answers.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _look_up(self, identifier: Identifier) -> Answer:
        task, said = self._answers[identifier], await _ask(identifier, [*CATALOGUES])
        papers = [each for each in said.values() if isinstance(each, Paper)]
        doi = next((each for paper in papers for each in identifiers_of(paper.record)[:1]), identifier)
        if doi.scheme == "doi" and doi != identifier and not doi.value.startswith("10.48550/"):
            said |= await _ask(doi, [name for name in CATALOGUES if said[name] is None])
        setbacks = tuple(f"{name} failed: {each}" for name, each in said.items() if isinstance(each, str))
        if papers := [each for each in said.values() if isinstance(each, Paper)]:
            paper = combined(*papers)
            if identifier.scheme == "arxiv":
                paper = replace(paper, record=replace(paper.record, arxiv=identifier.value))
            for alias in identifiers_of(paper.record):
                self._answers.setdefault(alias, task)
            return Answer(replace(paper, record=paper.record.mended()), setbacks)
        is_unknown = identifier.scheme == "doi" and said["Crossref"] is None and said["OpenAlex"] is None
        if is_unknown and await _is_unregistered(identifier.value):
            return Answer(None, is_unregistered=True)
        if setbacks:
            del self._answers[identifier]
        return Answer(None, setbacks)


async def _ask(identifier: Identifier, names: list[str]) -> dict[str, Paper | str | None]:
    """From each, the paper; or why it failed; or None, if it has no such paper."""
    said: dict[str, Paper | str | None] = dict.fromkeys(names, "It was too slow.")

    async def ask(name: str, deadline: asyncio.Timeout) -> None:
        try:
            with expecting("a paper's record"):
                said[name] = await CATALOGUES[name](identifier)
        except (ToolError, SatchelError) as error:
            said[name] = None if isinstance(error, NotFound) else str(error)
        if isinstance(said[name], Paper) and deadline.when() is None:
            deadline.reschedule(asyncio.get_running_loop().time() + _STRAGGLING_SECONDS)

    try:
        async with asyncio.timeout(None) as deadline:
            await asyncio.gather(*(ask(name, deadline) for name in names))
    except TimeoutError:
        pass
    return said


async def _is_unregistered(doi: str) -> bool:
    try:
        return not await crossref.is_registered(doi)
    except ToolError:
        return False
