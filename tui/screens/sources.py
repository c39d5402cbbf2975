"""All that the conversation has read, and what it only saw in search results."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.content import Content

from agent.evidence.citations import same_source
from agent.evidence.origin import sources
from agent.history.entries import Result
from agent.history.log import Log
from agent.history.sources import Source
from tui.figures import joined
from tui.safe_text import one_line
from tui.screens.reader import Reader, result_reader
from tui.screens.searchable import Searchable


class _Found(NamedTuple):
    source: Source
    turn: int
    result: Result


class Sources(Searchable[None, _Found | str]):
    def __init__(self, log: Log, indexing_report: str) -> None:
        super().__init__("Sources", "Filter by title or address", "This conversation has read nothing yet.")
        self._report = indexing_report
        found: dict[str, _Found] = {}
        for outcome in log.outcomes.values():
            for source in sources(outcome.result):
                key = same_source(source.url)
                if key not in found or source.read:
                    found[key] = _Found(source, outcome.turn, outcome.result)
        self._all = sorted(found.values(), key=lambda each: not each.source.read)

    async def search(self, text: str) -> Sequence[_Found | str]:
        wanted = text.casefold().strip()
        matching = [
            each for each in self._all if wanted in f"{each.source.title} {each.source.url}".casefold()
        ]
        return [*matching, self._report] if self._report and not wanted else matching

    def describe(self, found: _Found | str) -> Content:
        if isinstance(found, str):
            return Content.styled(
                f"--docs  {joined([found.splitlines()[0], 'Open to see what was skipped.'])}", "dim"
            )
        source = found.source
        where = joined([f"turn {found.turn}", found.result.id, one_line(source.url)])
        mark = ("✓ read  ", "bold") if source.read else ("○ seen  ", "dim")
        return Content.assemble(mark, one_line(source.title or source.url), "\n", (f"{'':8}{where}", "dim"))

    def choose(self, found: _Found | str) -> None:
        if isinstance(found, str):
            self.app.push_screen(Reader("Your documents", found))
            return
        start = max(found.result.text.find(found.source.url), 0)
        self.app.push_screen(
            result_reader(found.result, (start, start + len(found.source.url)) if start else None)
        )
