from textual import events

from tests.fakes import web as pages
from tests.fakes.server import Call, HttpError, Reply, rate_limit
from tests.support import CLAUDE, research
from tests.tui.driving import chatting

MARKUP = "[id=1,state=X] [/ [@click=app.quit]x[/] List<int>"


async def test_three_tool_calls_are_seen_as_four_requests(server, web):
    web.routes["/a"] = pages.Reply(b"Tides rise twice a day.", "text/plain")
    server.script = [*[Reply(calls=[Call("fetch_page", {"url": web.url("/a")})])] * 3, "**Twice** a day."]
    async with chatting(server, model=CLAUDE) as chat:
        await chat.press(*"hi", "enter")
        await chat.see("Twice a day.", "4 requests", "1.1 ", "1.2 ", "1.3 ", "1.4 ")
        last = next(line for line in chat.lines if "1.4 " in line)
    assert f" {server.received[-1].usage.input:,} " in last
    assert "~" not in last


async def test_ctrl_j_adds_a_line_and_a_paste_sends_nothing(server):
    pasted = "word " * 40_000
    async with chatting(server) as chat:
        await chat.press("a", "ctrl+j", "b")
        chat.app.post_message(events.Paste(f"\r\none\rtwo\x1b[?1049h\n{pasted}"))
        await chat.until(lambda: len(chat.chat.composer.text) > 200_000)
        assert not server.received
        await chat.press("enter")
        await chat.until(lambda: server.received)
    assert server.received[0].messages[0][1].startswith(f"a\nb\none\ntwo[?1049h\n{pasted}")


async def test_escape_keeps_the_partial_answer_and_the_next_turn_works(server):
    server.script = [Reply("Half an answer", ending="hang"), "Whole."]
    async with chatting(server, model=CLAUDE) as chat:
        await chat.enter("First")
        await chat.see("Half an answer")
        await chat.enter("Second")
        await chat.see("Queued for the next step: Second")
        await chat.press("escape", "escape")
        await chat.see("Stopped.")
        await chat.until(lambda: not chat.chat.runner.is_busy)
        assert chat.chat.composer.text == "Second"
        await chat.press("enter")
        await chat.see("Whole.", "Half an answer")
    assert not server.rejections


async def test_a_long_retry_counts_down_until_escape_and_retry_asks_again(server):
    server.script = [rate_limit(3600), "At last."]
    async with chatting(server) as chat:
        await chat.enter("Patience")
        await chat.see("Retrying in 60 min", "Esc cancels")
        await chat.press("escape")
        await chat.until(lambda: not chat.chat.runner.is_busy)
        await chat.ask("/retry")
        assert [(turn.question.text, turn.answer) for turn in chat.log.turns] == [("Patience", "At last.")]


async def test_a_question_that_cannot_fit_goes_back_into_the_prompt(server):
    server.window, question = 2_000, "many words " * 2_000
    async with chatting(server) as chat:
        await chat.ask(question)
        assert chat.chat.composer.text == question
        await chat.until(lambda: "do not fit" in chat.text + "".join(chat.notices))
    assert not server.received


async def test_the_draft_and_earlier_questions_survive_a_restart(server):
    async with chatting(server) as chat:
        await chat.ask("Asked before")
        await chat.press(*"unsent")
    async with chatting(server) as chat:
        assert chat.chat.composer.text == "unsent"
        await chat.press("up")
        assert chat.chat.composer.text == "Asked before"
        await chat.press("down")
        assert chat.chat.composer.text == "unsent"


async def test_editing_the_last_question_replaces_its_turn(server):
    async with chatting(server, research(3)) as chat:
        await chat.enter("/edit")
        await chat.see("Edit the last question")
        await chat.press("X", "ctrl+s")
        await chat.see("Done.")
    assert [role for role, _ in server.received[0].messages] == ["user"]
    assert server.received[0].messages[0][1].startswith("XHow many")


async def test_markup_and_control_codes_stay_text_on_every_screen(server):
    server.script = [f"`{MARKUP}` \x1b]52;c;aGk=\x07", HttpError(400, MARKUP)]
    async with chatting(server, size=(200, 45)) as chat:
        await chat.ask(MARKUP)
        await chat.ask("Again")
        await chat.until(lambda: chat.text.count(MARKUP) == 4)  # title, question, answer and error
        assert "\x1b" not in chat.text
        await chat.press("ctrl+l")
        await chat.see("Conversations")
        await chat.until(lambda: any("2 turns" in line and MARKUP in line for line in chat.lines))


async def test_a_resize_mid_stream_keeps_the_answer_and_swaps_the_sidebar_for_a_gauge(server):
    server.script = [Reply("日本語 🎉 سلام 89% " * 20 + "END", delay=0.01)]
    async with chatting(server) as chat:
        await chat.enter("Go")
        await chat.see("日本語", "Instructions")
        await chat.pilot.resize_terminal(80, 24)
        await chat.see("END", "evidence ~")
        assert "Instructions" not in chat.text
        await chat.press("f9")
        await chat.see("Instructions")


async def test_a_mistyped_command_is_explained_and_sends_nothing(server):
    complaints = {
        "/polcy": "Did you mean /policy?",
        "/policy best": "Choose from all, window",
        "/budget lots": "not a whole number",
        "/pin r9": "There is no result r9",
        "/fork 7": "There is no turn 7",
        "/request 9.9": "There is no request 9.9",
        "/model sonnet": "does not name a provider",
        "/export pdf": "not a kind of export",
    }
    async with chatting(server, research(3)) as chat:
        for command, complaint in complaints.items():
            chat.app.clear_notifications()
            await chat.enter(command)
            await chat.told(complaint)
    assert not server.received
