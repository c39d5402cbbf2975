from agent.history.checks import TurnEnd
from tests.tui.transcript.stage import ANSWER, Stage, chat, question, reply, rows, screen
from tui.transcript import splitter

LONG = "".join(f"Paragraph {n} " + "goes on " * 20 + "\n\n" for n in range(100))


async def until(pilot, view, text):
    for _ in range(200):
        if text in screen(view):
            return
        await pilot.pause(0.02)
    raise AssertionError(f"{text!r} never appeared in:\n{screen(view)}")


def asking(view):
    log = chat(3)
    log.append(question("Go on?"))
    view.show(log)
    return log


async def test_a_reply_takes_the_place_of_its_stream_without_being_drawn_again(view, monkeypatch):
    log, text, parsed = asking(view), ANSWER.replace("python", "") + LONG + "Done.", []
    async with Stage(view).run_test() as pilot:
        render = splitter.render_markdown
        monkeypatch.setattr(
            splitter, "render_markdown", lambda *given: parsed.append(given) or render(*given)
        )
        for at in range(0, len(text), 4):
            view.stream(text[at : at + 4])
        await until(pilot, view, "Done.")
        streamed, count = rows(view), len(parsed)
        log.append(reply(text))
        view.sync()
        assert rows(view) == streamed
        assert len(parsed) == count < 12


async def test_reasoning_gives_way_to_the_answer_and_a_retry_clears_both(view):
    asking(view)
    async with Stage(view).run_test() as pilot:
        view.think("Hmm. " * 2_000 + "Pondering")
        await until(pilot, view, "Pondering")
        assert screen(view).count("┊") == 2
        view.stream("First try")
        await until(pilot, view, "First try")
        assert "Pondering" not in screen(view)
        view.stream(" and more")
        view.discard_stream()
        view.stream("Second try")
        await until(pilot, view, "Second try")
        assert "First" not in screen(view) and "more" not in screen(view)


async def test_a_reader_who_scrolls_up_keeps_their_place_until_they_return(view):
    log = asking(view)
    async with Stage(view).run_test() as pilot:
        view.focus()
        view.stream(LONG)
        await until(pilot, view, "Paragraph 99")
        await pilot.press("pageup", "pageup")
        place = rows(view)
        view.stream("Later.\n\n")
        await pilot.pause(0.15)
        pilot.app.theme = "satchel-light"
        await pilot.pause()
        assert rows(view) == place
        first = next(row for row in place if "Paragraph" in row)[:15]
        await pilot.resize_terminal(50, 30)
        assert first in "".join(rows(view)[:6])
        await pilot.press("pagedown", "pagedown", "pagedown", "pagedown")
        view.stream("Latest.")
        await until(pilot, view, "Latest.")
        await pilot.press("pageup")
        place = rows(view)
        log.append(reply(LONG + "Later.\n\nLatest."))
        log.append(TurnEnd())
        view.sync()
        assert rows(view) == place
        log.append(question("Next?"))
        view.sync()
        assert "Next?" in screen(view)


async def test_scrolling_moves_by_exact_rows_while_estimates_are_corrected(view):
    view.show(chat(12, "Answer {n}\n" + "x\n" * 9))
    async with Stage(view).run_test(size=(60, 10)):
        for _ in range(200):
            before = rows(view)
            view.scroll_up(immediate=True)
            if rows(view) == before:
                break
            assert rows(view)[1:] == before[:-1]
        assert "Question 1?" in rows(view)[1]
        view.scroll_to(y=view.max_scroll_y / 2)
        assert "Answer 6" in screen(view) or "Answer 7" in screen(view)


async def test_a_view_that_grows_or_shrinks_goes_on_following_the_stream(view):
    asking(view)
    async with Stage(view).run_test(size=(60, 10)) as pilot:
        view.stream(LONG)
        for height in (30, 8, 12):
            await pilot.resize_terminal(60, height)
            view.stream(f"At {height} rows.\n\n")
            await until(pilot, view, f"At {height} rows.")


async def test_a_stream_too_fast_to_read_gets_fewer_frames_until_it_slows(view):
    async with Stage(view).run_test():
        lengths = []
        for text in ("a few words ", "many words " * 20, "few again"):
            view.stream(text)
            view._frame()
            lengths.append(view._frame_length)
    assert lengths[0] == lengths[2] < lengths[1]
