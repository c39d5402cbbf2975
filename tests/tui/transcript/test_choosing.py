from dataclasses import astuple

from agent.history.log import Log
from tests.tui.transcript.stage import Stage, call, chat, drag, question, reply, research, rows, screen, spot


def chosen(app):
    return [(type(message).__name__, *astuple(message)) for message in app.chosen]


async def test_every_choice_can_be_made_by_keyboard(view):
    log = research()
    view.show(log)
    async with Stage(view).run_test() as pilot:
        view.focus()
        view.scroll_to_turn(1)
        await pilot.press("p", "c", "f", "down", "down", "enter")
        assert view.cursor_target == (1, "r2")
        assert screen(view).count("We ran 500") == 10
        assert "▌ ▾ fetch_page" in screen(view)
        await pilot.press("o", "d", "enter", "down", "enter", "down", "down", "enter", "p")
        assert "▌ ✗ example.org/invented" in screen(view)
        assert chosen(pilot.app) == [
            ("SteerChosen", 1, None, "pin"),
            ("CopyChosen", 1),
            ("ForkChosen", 1),
            ("ResultChosen", "r2", 0, 0),
            ("SteerChosen", 1, "r2", "drop"),
            ("ResultChosen", "r2", 5, 20),
        ]
        assert pilot.app.opened == ["https://example.org/invented"]
        assert log.entries == research().entries


async def test_every_choice_can_be_made_by_mouse(view):
    view.show(research())
    async with Stage(view).run_test(size=(100, 60)) as pilot:
        for text in ("fetch_page", "open all", "p pin", "d drop", "the paper)", "arxiv.org/abs/2601.06007  "):
            await pilot.click(view, spot(view, text))
        await pilot.click(view, spot(view, "What did"))
        assert view.cursor_target == (1, None)
        assert pilot.app.opened == ["https://arxiv.org/abs/2601.06007"]
        assert chosen(pilot.app) == [
            ("ResultChosen", "r2", 0, 0),
            ("SteerChosen", 1, "r2", "pin"),
            ("SteerChosen", 1, "r2", "drop"),
            ("ResultChosen", "r2", 5, 20),
        ]


async def test_the_cursor_climbs_through_turns_and_stays_in_view(view):
    view.show(chat(9, "line\n" * 30))
    async with Stage(view).run_test() as pilot:
        view.focus()
        for turn in (9, 8, 7):
            await pilot.press("up")
            assert view.cursor_target == (turn, None)
            assert any(row.startswith("▌") and f"Question {turn}?" in row for row in rows(view))


async def test_dropping_a_running_call_does_not_drop_its_turn(view):
    view.show(Log([question("Q"), reply("", call("recall", query="x"))]))
    async with Stage(view).run_test() as pilot:
        view.focus()
        await pilot.press("d")
        assert "▌   running…" in screen(view)
        assert chosen(pilot.app) == []


async def test_a_copy_rejoins_wrapped_rows_and_leaves_out_decoration(view):
    quoted = "Start " + "of a long quotation " * 8 + "https://a.org"
    view.show(chat(1, f"> {quoted}\n\n```\nif x:\n    stop()\n```"))
    async with Stage(view).run_test() as pilot:
        copied = await drag(pilot, view, (0, spot(view, "Start")[1]), (60, spot(view, "stop")[1]))
        assert copied == f"{quoted}\n\nif x:\n    stop()"
        view.text_select_all()
        assert view.screen.get_selected_text().startswith("\nQuestion 1?\n\nStart")
        assert pilot.app.opened == []


async def test_wide_characters_are_selected_and_clicked_by_cell(view):
    view.show(chat(1, "日本語のメモ [x](https://a.org) word"))
    async with Stage(view).run_test() as pilot:
        x, y = spot(view, "日")
        assert await drag(pilot, view, (x + 2, y), (x + 6, y)) == "本語の"
        await pilot.click(view, (x + 13, y))
        assert pilot.app.opened == ["https://a.org"]
        await pilot.double_click(view, (x + 16, y))
        assert view.screen.get_selected_text() == "word"
