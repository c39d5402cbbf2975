"""All that the conversation has read, and what it only saw in search results."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from textual.content import Content

from agent.history.log import Log
from agent.sources.cautions import flags
from agent.sources.works import Work, works
from store.report.bibliography import credit, doi_address
from tui.figures import joined
from tui.safe_text import one_line
from tui.screens.reader import ReaderScreen, result_reader
from tui.screens.searchable import Searchable


class _Found(NamedTuple):
    work: Work
    turn: int

    @property
    def addresses(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.work.addresses, doi_address(self.work.source)])))

    @property
    def name(self) -> str:
        source = self.work.source
        return joined([flags(source) + (source.title or source.url), credit(source)])


class Sources(Searchable[None, _Found | str]):
    def __init__(self, log: Log, indexing_report: str) -> None:
        super().__init__(
            "Sources", "Filter by title, author or address", "This conversation has read nothing yet."
        )
        self._report = indexing_report
        turns = {outcome.result.id: outcome.turn for outcome in log.evidence}
        retrieved = works(outcome.result for outcome in log.evidence)
        completed = (replace(work, source=log.completed(work.source)) for work in retrieved)
        found = (_Found(work, turns[work.results[0].id]) for work in completed)
        self._all = sorted(found, key=lambda each: not each.work.source.read)

    async def search(self, text: str) -> Sequence[_Found | str]:
        wanted = text.casefold().strip()
        matching = [each for each in self._all if wanted in joined([each.name, *each.addresses]).casefold()]
        return [*matching, self._report] if self._report and not wanted else matching

    def describe(self, found: _Found | str) -> Content:
        if isinstance(found, str):
            return Content.styled(
                f"--docs  {joined([found.splitlines()[0], 'Open to see what was skipped.'])}", "dim"
            )
        where = joined([f"turn {found.turn}", found.work.results[0].id, *map(one_line, found.addresses)])
        mark = ("✓ read  ", "bold") if found.work.source.read else ("○ seen  ", "dim")
        return Content.assemble(mark, one_line(found.name), "\n", (f"{'':8}{where}", "dim"))

    def choose(self, found: _Found | str) -> None:
        if isinstance(found, str):
            ReaderScreen("Your documents", found).open(self)
            return
        result, address = found.work.results[0], found.work.source.url
        start = max(result.text.find(address), 0)
        result_reader(result, (start, start + len(address)) if start else None).open(self)
