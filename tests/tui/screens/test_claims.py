from textual.widgets import OptionList, Static

from agent.history.entries import Result
from agent.history.records import Record
from agent.history.sources import Source
from tests.checked import PAPER, calling, run, saying, verified, weir
from tests.tui.transcript.stage import Stage
from tui.screens.claims import Claims
from tui.screens.reader import ReaderScreen
from tui.screens.sources import Sources


def said(screen):
    return "\n".join(str(each.content) for each in screen.query(Static))


async def test_a_claim_stands_beside_its_passage_with_what_is_missing_picked_out():
    async with Stage(Static()).run_test() as pilot:
        await pilot.app.push_screen(screen := Claims(verified(), 1, 1))
        await pilot.pause()
        assert "p. 3  It was built in 1902." in said(screen)
        assert "✗ Wrong, by words. Another figure: the source has “1902”" in said(screen)
        claim = screen.query_one("#said Static").content
        assert [claim.plain[span.start : span.end] for span in claim.spans if "underline" in span.style] == [
            "1920"
        ]
        await pilot.press("n")
        assert "never retrieved" in said(screen)
        await pilot.press("n")
        assert "✗ Wrong, by small-model. Contradicted. That is the lock." in said(screen)


async def test_a_workers_passage_opens_in_the_reader():
    async with Stage(Static()).run_test() as pilot:
        await pilot.app.push_screen(Claims(run(), 1))
        await pilot.press("enter")
        assert isinstance(pilot.app.screen, ReaderScreen)


async def test_a_papers_file_address_and_doi_are_one_source():
    log, search = weir(), calling("search_docs", query="weir")
    sources = (
        Source("papers/weir.pdf", record=Record(doi=PAPER.record.doi)),
        Source(f"https://doi.org/{PAPER.record.doi}", read=False),
    )
    log.append(saying("", search))
    log.append(Result("r2", search, "It is wide.", sources, tokens=4))
    async with Stage(Static()).run_test() as pilot:
        await pilot.app.push_screen(screen := Sources(log, ""))
        await pilot.pause()
        (row,) = (str(option.prompt) for option in screen.query_one(OptionList).options)
        assert all(
            text in row for text in ("The weir", "Webb", "papers/weir.pdf", PAPER.url, PAPER.record.doi)
        )
