import asyncio

import pytest

from agent.errors import SatchelError
from agent.events import Retrying
from agent.history.entries import RequestRecord, Result
from agent.sending import billed_request
from agent.step import ATTEMPTS
from tests.fakes.server import SPENT_QUOTA, HttpError, Reply, rate_limit
from tests.scripted import ask_until, check_log, entries, fetch, notices, researching
from tests.support import CLAUDE, COMPAT, GPT, ask


@pytest.fixture(autouse=True)
def brief_backoff(monkeypatch):
    monkeypatch.setattr(billed_request, "FIRST_BACKOFF", 0.001)


def retries(events):
    return [event for event in events if isinstance(event, Retrying)]


@pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT])
async def test_a_stream_that_ends_early_is_shown_and_retried_and_its_calls_never_run(server, model):
    server.script = [
        *(Reply("Let me", [fetch(1)], ending=how) for how in ("silent", "error", "broken")),
        "Whole.",
    ]
    async with researching(server, model=model) as chat:
        events = await ask(chat, "Hi")
    assert [(each.attempt, each.seconds) for each in retries(events)] == [(2, 0.001), (3, 0.002), (4, 0.004)]
    assert (chat.log.turns[0].answer, entries(chat, Result)) == ("Whole.", [])
    assert [each.usage is None for each in entries(chat, RequestRecord)] == [True, True, True, False]


@pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT])
async def test_a_call_cut_off_by_the_output_limit_never_runs(server, model):
    server.script = [Reply("Let me", [fetch(1)], ending="cut_call")]
    async with researching(server, model=model) as chat:
        await ask(chat, "Hi")
        await ask(chat, "Again")
    assert chat.log.turns[0].steps[0].reply.ending == "max_tokens"
    assert (entries(chat, Result), server.rejections) == ([], [])


async def test_retries_are_bounded_and_keep_the_question_and_what_was_streamed(server):
    server.script = [Reply("Half an", ending="silent"), *[HttpError(503)] * (ATTEMPTS - 1), "Fine."]
    async with researching(server) as chat:
        with pytest.raises(SatchelError, match="failed"):
            await ask(chat, "One")
        assert len(server.received) == ATTEMPTS
        await ask(chat, "Two")
    assert [(turn.question.text, turn.answer) for turn in chat.log.turns] == [
        ("One", "Half an"),
        ("Two", "Fine."),
    ]
    check_log(chat.log)


async def test_a_long_wait_is_announced_and_can_be_stopped(server):
    server.script = [rate_limit(3_600)]
    async with researching(server) as chat, asyncio.timeout(20):
        event = await ask_until(chat, "One", lambda event: isinstance(event, Retrying))
        await ask(chat, "Two")
    assert event.seconds == 3_600
    assert [turn.question.text for turn in chat.log.turns] == ["One", "Two"]


@pytest.mark.parametrize(
    ("reply", "cause"), [(SPENT_QUOTA, "no quota left"), (rate_limit(90_000), "in 25 h")]
)
async def test_what_waiting_cannot_mend_is_not_retried(server, reply, cause):
    server.script = [reply]
    async with researching(server, model=GPT) as chat:
        with pytest.raises(SatchelError, match=cause):
            await ask(chat, "One")
    assert (len(server.received), chat.log.turns[0].question.text) == (1, "One")


async def test_rejected_thinking_is_left_out_from_then_on(server):
    server.script = [Reply("One.", thinking="Hm."), HttpError(400, "Invalid `signature` in `thinking` block")]
    async with researching(server, model=CLAUDE) as chat:
        for question in ("One", "Two", "Three"):
            await ask(chat, question)
    assert ["Hm." in str(each.body) for each in server.received] == [False, True, False, False]
    assert "rejected its earlier reasoning" in notices(chat)
