import pytest
from rich.cells import cell_len

from agent.history.checks import TurnEnd
from agent.history.entries import Notice, RequestRecord, Result, Steer, Withdrawal
from agent.history.log import Log
from agent.history.messages import ToolCall
from agent.history.request import Composition
from tests.tui.transcript.stage import Stage, chat, question, reply, research, rows, screen, strips
from tui.safe_text import printable


async def test_an_empty_log_draws_nothing(view):
    async with Stage(view).run_test() as pilot:
        view.show(Log())
        view.focus()
        await pilot.press("up", "enter", "p", "pagedown")
        assert screen(view).strip() == ""
        assert view.cursor_target is None


async def test_a_turn_shows_its_calls_citations_and_cost(view):
    log = research()
    log.append(Steer(1, "r2", "pin"))
    view.show(log)
    view.mark({0: ("summary", 0), 4: ("receipt", 190), 6: ("whole", 99)}.get)
    async with Stage(view).run_test(size=(100, 50)):
        for text in (
            "▸ fetch_page arxiv.org/abs/2601.06007",
            "r2 · ~9,144 tokens · will be sent as a receipt of ~190 tokens · pinned",
            "failed · r1",
            "in the summary",
            "• arxiv.org/abs/2601.06007  read",
            "example.org/blog  seen in search only",
            "example.org/invented  never retrieved",
            "80%  not found in the sources",
            "2 requests · 15,790 in · 610 out · $0.02",
            "Policy is now stub.",
        ):
            assert text in screen(view)
        assert "sent whole" not in screen(view)


async def test_an_interrupted_answer_is_marked_and_its_unbilled_request_estimated(view):
    record = RequestRecord(1, 1, "all", "m", Composition(1200), cost=0.5)
    view.show(Log([question("Q"), record, reply("Half", ending="partial"), TurnEnd()]))
    async with Stage(view).run_test():
        assert "Partial answer" in screen(view)
        assert "1 request · ~1,200 in · ~$0.50" in screen(view)


async def test_a_withdrawal_removes_its_turn(view):
    log = chat(3)
    async with Stage(view).run_test():
        view.show(log)
        for entry in (Withdrawal(), Withdrawal(), Notice("Taken back."), question("Another?")):
            log.append(entry)
            view.sync()
        assert [row.split()[:2] for row in rows(view) if row] == [
            ["You", "Question"],
            ["Answer", "1."],
            ["·", "Taken"],
            ["You", "Another?"],
        ]


async def test_a_long_log_is_only_read_where_it_is_in_view(view):
    asked = []
    async with Stage(view).run_test():
        view.show(chat(2_000))
        view.mark(asked.append)
        assert "Answer 2000." in screen(view)
        assert 0 < len(asked) < 20
        view.scroll_to_turn(700)
        assert "Question 700?" in rows(view)[1]


@pytest.mark.parametrize(
    "text, shown",
    [
        ("[@click=app.quit]x[/] [/ List<int>", "[@click=app.quit]x[/] [/ List<int>"),
        ("a\x1b[?1049h\x9b\u202eb \x1b]52;c;eA==\x07 &#27;&#x9b;&#x202e;", "a[?1049hb"),
        ("سلام 89% 👩‍👩‍👧 " + "日本語" * 30, "سلام 89% 👩‍👩‍👧"),
    ],
)
async def test_untrusted_text_stays_text_and_within_the_width(view, text, shown):
    tool = ToolCall("c", "tool\x1b", text)
    result = Result("r1", tool, text, tokens=1)
    view.show(Log([question(text), reply(text, tool), result, Notice(text, "error")]))
    async with Stage(view).run_test(size=(71, 40)) as pilot:
        view.focus()
        await pilot.press("enter")
        assert screen(view).count(shown) == 5
        assert printable(screen(view)) == screen(view)
        assert {cell_len(strip.text) for strip in strips(view)} == {71}


async def test_a_large_paste_collapses_and_expands(view):
    view.show(Log([question("pasted line\n" * 17_000 + "the end")]))
    async with Stage(view).run_test() as pilot:
        assert screen(view).count("pasted line") == 8
        assert "17,001 lines" in screen(view)
        view.focus()
        await pilot.press("enter", "end")
        assert "the end" in screen(view)
