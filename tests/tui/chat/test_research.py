from textual.events import Key

from agent.history.runs import Cap
from agent.research.status import worker_status
from tests.scripted_run import CountedPages, crew, is_worker
from tests.support import CLAUDE
from tests.tui.driving import chatting


async def planning(chat, question):
    chat.chat.workspace.tools = [CountedPages()]
    await chat.enter(f"/research {question}")
    await chat.see("Research plan", "The run costs at most $1.00.")


async def test_the_plan_is_changed_and_the_run_is_watched_steered_and_written_up(server):
    server.script = crew
    async with chatting(server, model=CLAUDE) as chat:
        await planning(chat, "toad 5; moth 5; wasp 5 hang")
        assert not any(map(is_worker, server.received))
        await chat.press("r")
        await chat.see("2 workers")
        await chat.press("c")
        await chat.see("The most that the whole run may take")
        await chat.press("ctrl+u", *"0.5", "enter")
        await chat.see("at most $0.50", "2 workers")
        await chat.press("enter")
        await chat.see("of $0.50", "done", "working")
        await chat.forecast()
        assert "1 stub" not in chat.text
        await chat.press("f7", "f7")
        await chat.see("Worker w2", "example.org/wasp/5")
        await chat.enter("/stop w2")
        await chat.press("escape")
        await chat.see("Surveys", "Left open", "2 confirmed")
        lead = chat.chat.controller.lead.log
    assert [worker_status(log) for log in lead.workers.values()] == ["done", "stopped"]
    assert lead.turns[0].cap == Cap(0.5)


async def test_a_plan_that_is_put_off_is_offered_again_without_a_new_request(server):
    server.script = crew
    async with chatting(server, model=CLAUDE, size=(80, 24)) as chat:
        await planning(chat, "moth 5")
        await chat.press("escape")
        await chat.until(lambda: not chat.chat.runner.is_busy)
        await chat.press("ctrl+b")
        await chat.see("Research plan")
        assert len(server.received) == 1
        await chat.press("enter")
        await chat.see("1 confirmed")


async def test_typing_does_not_steer_the_plan_and_is_kept(server):
    server.script = crew
    async with chatting(server, model=CLAUDE) as chat:
        await planning(chat, "toad 5; moth 5; wasp 5")
        for letter in "dread Oxford":
            await chat.app.on_event(Key(letter, letter))
        await chat.see("3 workers", "Your typing goes on")
        assert chat.chat.composer.text == "dread Oxford"


async def test_a_reports_wrong_claims_go_back_to_its_lead(server):
    wrong = "The moth survey counted 9 items at station 1 that year [1].\n\n[1] https://example.org/moth/5"
    server.script = lambda got: crew(got) if is_worker(got) or len(got.messages) < 3 else wrong
    async with chatting(server, model=CLAUDE) as chat:
        await planning(chat, "moth 5")
        await chat.press("enter")
        await chat.see("✗ 1 wrong", "/mend")
        server.script = lambda _: wrong.replace(" 9 ", " 1001 ")
        await chat.press("ctrl+f")
        await chat.see("✓ 1 confirmed")
        assert not server.rejections
