import asyncio
from contextlib import aclosing
from itertools import cycle

import pytest

from agent.accounting.limits import MAX_QUESTION_CHARACTERS
from agent.errors import SatchelError
from agent.events import Logged, Sending
from agent.history import entries as logged
from agent.history.manifests import sent_text, traces
from agent.loop import run_turn
from agent.policies import POLICIES
from agent.steering.actions import choose
from agent.text.unicode import mended
from agent.tools.base import Findings
from agent.tools.toolbox import Toolbox
from tests.fakes.server import Call, Reply
from tests.scripted import Pages, check_log, entries, fetch, notices, researching, tool_texts
from tests.support import CLAUDE, COMPAT, GPT, ask


async def test_ten_turns_switch_policy_at_every_turn_and_provider_twice(server):
    async with researching(server, budget=2_500, ceiling=9_000) as chat:
        models = [CLAUDE] * 4 + [GPT] * 3 + [COMPAT] * 3
        for number, (model, policy) in enumerate(zip(models, cycle(POLICIES))):
            choose(chat, model=model, policy=policy)
            await ask(chat, f"topic{number}: 60 {600 if number in (4, 5) else 20}")
    assert server.rejections == []
    assert {each.api for each in server.received} == {"anthropic", "responses", "chat"}
    assert [turn.answer for turn in chat.log.turns] == ["It counted 1001 items at station 1."] * 10
    check_log(chat.log)

    recorded = list(traces(chat.log.requests))
    forms = {sent.form for trace in recorded for sent in trace.sent}
    assert forms >= {"whole", "stub", "cut", "summary", "excerpt", "receipt"}
    for trace, received in zip(recorded, server.received, strict=True):
        assert trace.record.usage == received.usage
        told = "".join(
            sent_text(chat.log, sent)
            for sent in trace.sent
            if not (sent.position >= 0 and isinstance(chat.log.entries[sent.position], logged.Reply))
        )
        heard = "".join(text for role, text in received.messages if role != "assistant")
        assert told.replace("\n", "") == heard.replace("\n", "")  # neighbouring questions may be joined


@pytest.mark.parametrize("policy", ["window", "stub", "summary", "evidence"])
async def test_thinking_survives_a_switch_of_policy_at_turn_three(server, policy):
    async with researching(server, model=CLAUDE, policy="all", budget=1_000) as chat:
        for number in range(4):
            choose(chat, policy=policy if number == 2 else "all")
            await ask(chat, f"topic{number}: 50")
    assert server.rejections == []
    assert len(tool_texts(server.received[-1])) == 4


async def test_a_switch_during_a_turn_applies_from_its_next_request(server):
    async with researching(server, policy="all") as chat, aclosing(run_turn(chat, "moth: 600")) as events:
        async for event in events:
            if isinstance(event, Sending) and event.plan.step == 1:
                choose(chat, policy="evidence", model=GPT)
    first, second = entries(chat, logged.RequestRecord)
    assert [(first.policy, first.model), (second.policy, second.model)] == [
        ("all", COMPAT),
        ("evidence", GPT),
    ]
    assert second.estimate.tool_results < chat.log.outcomes["r1"].result.tokens / 2


@pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT, "ollama:fake"])
async def test_the_last_step_has_no_tools_and_is_marked_as_cut_short(server, model):
    server.script = lambda received: Reply("So far.", [fetch(2)])
    async with researching(server, model=model, max_steps=3, base_url_model=model) as chat:
        await ask(chat, "Go on for ever.")
    assert [each.tools_allowed for each in server.received] == [True, True, False]
    assert chat.log.turns[0].steps[-1].reply.ending == "cut_short"


async def test_parallel_calls_run_at_once_and_are_sent_in_the_order_of_the_calls(server):
    second_is_done = asyncio.Event()

    class Relay(Pages):
        async def run(self, arguments):
            if arguments["url"].endswith("1"):
                await asyncio.wait_for(second_is_done.wait(), 5)
            return Findings(arguments["url"][-1])

    async with researching(server) as chat:
        chat.toolbox = Toolbox([Relay()])
        async for event in run_turn(chat, "moth: 1 2"):
            if isinstance(event, Logged) and isinstance(event.entry, logged.Result):
                second_is_done.set()
    assert [result.id for result in entries(chat, logged.Result)] == ["r2", "r1"]
    assert tool_texts(server.received[-1]) == ["1", "2"]


async def test_bad_calls_become_error_results_and_the_turn_goes_on(server):
    bad = [Call("nothing"), Call("fetch_page", '{"url": '), Call("fetch_page"), fetch("many")]
    server.script = [Reply(calls=bad), "Sorry."]
    async with researching(server) as chat:
        await ask(chat, "Try.")
    assert all(result.is_error for result in entries(chat, logged.Result))
    causes = ["no tool named", "not a JSON object", "needs the argument 'url'", "ValueError"]
    assert all(cause in text for cause, text in zip(causes, tool_texts(server.received[1]), strict=True))
    assert chat.log.turns[0].answer == "Sorry."


@pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT])
async def test_an_empty_answer_is_an_error_and_the_next_turn_is_valid(server, model):
    server.script = [Reply(thinking="Nothing to say."), "Here."]
    async with researching(server, model=model) as chat:
        with pytest.raises(SatchelError, match="answer was empty"):
            await ask(chat, "One")
        await ask(chat, "Two")
    assert "answer was empty" in notices(chat)
    assert (server.rejections, chat.log.turns[1].answer) == ([], "Here.")


@pytest.mark.parametrize("text", [" \n", "x" * (MAX_QUESTION_CHARACTERS + 1)], ids=["blank", "huge"])
async def test_a_blank_or_huge_question_is_refused_before_anything_is_logged(server, text):
    async with researching(server) as chat:
        with pytest.raises(SatchelError, match="The question"):
            await ask(chat, text)
    assert (chat.log.entries, server.received) == ([], [])


async def test_a_question_too_large_for_the_window_does_not_weigh_on_later_turns(server):
    server.window = 4_096
    async with researching(server) as chat:
        with pytest.raises(SatchelError, match="do not fit"):
            await ask(chat, "word " * 5_000)
        await ask(chat, "Hi")
    assert [turn.question.text for turn in chat.log.turns] == ["Hi"]


async def test_a_replaced_turn_is_not_sent_and_its_result_id_is_not_reused(server):
    async with researching(server) as chat:
        await ask(chat, "moth: 3")
        await ask(chat, "wasp: 3", replace_last=True)
    assert "moth" not in str(server.received[-1].messages)
    assert list(chat.log.outcomes) == ["r2"]


async def test_resuming_brings_back_the_choices_the_summary_and_the_records(server):
    async with researching(server, policy="summary", budget=1_000) as before:
        for topic in ("moth", "wasp"):
            await ask(before, f"{topic}: 80")
    async with researching(server, resume="") as after:
        assert (after.choices, after.log.entries) == (before.choices, before.log.entries)
        assert after.log.summary.through == 1
        await ask(after, "And?")
    *_, last = traces(after.log.requests)
    assert sent_text(after.log, last.sent[0]) in server.received[-1].messages[0][1]


async def test_a_source_that_no_tool_returned_is_marked(server):
    answer = "See https://example.org/moth/3 and https://example.org/invented for more."
    server.script = [Reply(calls=[fetch(3)]), answer]
    async with researching(server) as chat:
        await ask(chat, "Sources?")
    assert [each.status for each in chat.log.turns[0].end.citations] == ["read", "never_retrieved"]


@pytest.mark.parametrize(
    "page",
    ["a <|endoftext|> b", " " * 1_000_000, "half \ud83d \x00 pair", ""],
    ids=["special", "spaces", "half", "empty"],
)
async def test_any_page_is_counted_stored_and_sent_as_text(server, page):
    class Odd(Pages):
        async def run(self, arguments):
            return Findings(page)

    async with researching(server, model=CLAUDE, policy="all") as chat:
        chat.toolbox = Toolbox([Odd()])
        await ask(chat, "moth: 1")
        await ask(chat, f"And {page[:20]}?")
    async with researching(server, resume="") as after:
        assert after.log.outcomes["r1"].result.text == mended(page)
        assert (after.log.outcomes["r1"].result.tokens > 0) == bool(page)
    assert server.rejections == []


async def test_a_bug_in_mid_turn_still_closes_the_turn(server, monkeypatch):
    async def broken(*arguments):
        if chat.log.turns[-1].steps:
            raise TypeError("a bug")
        return []

    monkeypatch.setattr("agent.loop.matched_excerpts", broken)
    async with researching(server) as chat:
        with pytest.raises(TypeError, match="a bug"):
            await ask(chat, "moth: 5")
    assert chat.log.open_turn is None
    check_log(chat.log)
