import pytest

from agent.errors import SatchelError
from agent.history.forking import forked
from agent.history.log import Log
from agent.planning.planner import QuestionTooLarge
from agent.spending.account import OutOfMoney
from agent.steering.actions import fold_earlier, toggle
from agent.steering.undoing import undo
from tests.fakes.server import HttpError
from tests.scripted import check_log, researching
from tests.support import CLAUDE, ask, prose


def sent(server):
    return "\n".join(text for _, text in server.received[-1].messages)


async def test_an_edit_too_large_to_send_leaves_the_good_answer(server):
    server.script = ["Good."]
    async with researching(server, context_window=4_000) as chat:
        await ask(chat, "Why?")
        with pytest.raises(QuestionTooLarge):
            await ask(chat, prose("moth", 400), replace_last=True)
    assert [(turn.question.text, turn.answer) for turn in chat.log.turns] == [("Why?", "Good.")]


async def test_a_retry_that_the_cap_refuses_leaves_the_good_answer(server):
    server.script = ["Good."]
    async with researching(server, model=CLAUDE) as chat:
        await ask(chat, "Why?")
    async with researching(server, resume="", max_cost=chat.log.requests[0][1].cost * 1.1) as chat:
        with pytest.raises(OutOfMoney):
            await ask(chat, "Why?", replace_last=True)
    assert (chat.log.turns[-1].answer, len(server.received)) == ("Good.", 1)


async def test_a_retry_that_fails_brings_the_good_answer_back(server):
    server.script = ["Good.", HttpError(400)]
    async with researching(server) as chat:
        await ask(chat, "Why?")
        with pytest.raises(SatchelError):
            await ask(chat, "Why?", replace_last=True)
    assert [turn.answer for turn in chat.log.turns] == ["Good."]
    check_log(chat.log)


async def test_a_retry_is_undone_with_its_results_and_pins_even_after_a_restart(server):
    async with researching(server) as chat:
        await ask(chat, "moth: 50")
        await toggle(chat, "pin", 1, "r1")
        await ask(chat, "wasp: 5", replace_last=True)
    async with researching(server, resume="") as chat:
        await undo(chat)
        assert chat.log.outcomes["r1"].steering == "pin"
        await undo(chat)
        assert list(chat.log.outcomes) == ["r2"]
        await undo(chat)
        await ask(chat, "And?")
        with pytest.raises(SatchelError, match="nothing to undo"):
            await undo(chat)
    assert "moth survey counted 1049" in sent(server) and "wasp" not in sent(server)
    check_log(chat.log)


@pytest.mark.parametrize("policy", ["summary", "evidence"])
@pytest.mark.parametrize("result_id", [None, "r2"])
async def test_what_was_dropped_during_a_fold_is_sent_again_once_it_is_back(server, policy, result_id):
    async with researching(server, policy=policy) as chat:
        for topic in ("moth", "wasp", "newt", "toad"):
            await ask(chat, f"{topic}: 3")
        await toggle(chat, "drop", 2, result_id)
        _ = [event async for event in chat.narrate(fold_earlier(chat))]
        assert chat.log.summary.through == 3
        await toggle(chat, "drop", 2, result_id)
        await ask(chat, "And?")
    assert "wasp survey counted 1001" in sent(server)


async def test_a_fork_keeps_what_was_dropped_after_its_turn(server):
    async with researching(server) as chat:
        for topic in ("moth", "wasp", "newt"):
            await ask(chat, f"{topic}: 3")
        await toggle(chat, "drop", 1, "r1")
    assert Log(forked(chat.log, 2)[0]).outcomes["r1"].steering == "drop"
