"""Whatever the workers do, the bill stays under the cap and a report comes."""

import asyncio
import os
from dataclasses import replace
from random import Random

import pytest

from agent.accounting.prices import price
from agent.research.status import is_written
from agent.spending.account import OutOfMoney
from tests.fakes.server import Call, HttpError, Reply
from tests.scripted import check_log, fetch
from tests.scripted_run import crew, is_worker, running, task_of
from tests.support import CLAUDE, COMPAT, GPT

SEEDS = int(os.environ.get("RESEARCH_SEEDS", "10"))
KINDS = ("greedy", "wordy", "failing", "breaking", "slow", "plain", "thinking", "fading")


def all_it_may(received):
    """A reply that uses every output token that the request allows."""
    return Reply("word " * (min(received.max_output, 20_000) - 30), chunk=100_000)


def thinking(reply, tokens):
    return replace(Reply(reply) if isinstance(reply, str) else reply, unseen=tokens)


def unruly(random):
    is_lead_greedy, is_lead_wordy = random.random() < 0.4, random.random() < 0.4

    def script(received):
        step = sum(role == "tool" for role, _ in received.messages)
        if not is_worker(received):
            if step and received.tools_allowed and is_lead_greedy:
                return Reply(calls=[Call("delegate", {"task": f"{kind} 40"}) for kind in ("greedy", "wordy")])
            return all_it_may(received) if step and is_lead_wordy else crew(received)
        match task_of(received).split()[0]:
            case "greedy" if received.tools_allowed:
                return Reply(calls=[fetch(150 + step + at, "greedy") for at in range(3)])
            case "greedy" | "wordy" if step:
                return all_it_may(received)
            case "failing" if step:
                return HttpError(400, "No.")
            case "breaking" if step:
                return replace(all_it_may(received), ending="broken")
            case "thinking":
                return thinking(crew(received), 4_000)
            case "fading":
                return replace(
                    thinking(crew(received), 6_000), ending=random.choice(["broken", "error", "silent"])
                )
            case "slow" if isinstance(reply := crew(received), Reply):
                return replace(reply, delay=0.01)
        return crew(received)

    return script


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_the_bill_never_passes_the_cap_and_a_report_always_comes(server, monkeypatch, seed):
    monkeypatch.setattr("agent.sending.billed_request.FIRST_BACKOFF", 0)
    random = Random(seed)
    model, server.script, server.thirst = (
        random.choice([CLAUDE, GPT, COMPAT]),
        unruly(random),
        random.uniform(0.9, 1.2),
    )
    cap = int(10 ** random.uniform(4, 5.2)) if model == COMPAT else 10 ** random.uniform(-1.5, -0.3)
    question = "; ".join(f"{random.choice(KINDS)} 40 60" for _ in range(random.randint(1, 5)))
    async with running(server, model, **{"token_cap" if model == COMPAT else "max_cost": cap}) as run:
        try:
            await run.research(question)
        except OutOfMoney:
            assert server.received == [], "a cap that is too small is refused at once"
            return
    bills = [each.usage for each in server.received if each.usage]  # as the server counted them
    assert sum(each.input + each.output if model == COMPAT else price(model, each) for each in bills) <= cap
    assert run.turn.answer and not run.turn.steps[-1].reply.message.calls
    assert server.rejections == []
    check_log(run.log)


def billed(server):
    return sum(price(CLAUDE, each.usage) for each in server.received if each.usage)


@pytest.mark.parametrize("obeys_effort", [True, False])
async def test_workers_that_think_still_write_their_notes(server, obeys_effort):
    def script(received):
        return thinking(crew(received), 4_000 if obeys_effort or received.effort != "low" else 16_000)

    server.script = script
    async with running(server) as run:
        await run.research("moth 40 60 70; wasp 40 60 70; bee 40 60 70; ant 40 60 70")
    assert all(is_written(log.turns[-1]) for log in run.log.workers.values())
    assert len(run.turn.end.claims) >= 4
    assert billed(server) <= 1


async def test_notes_that_were_all_thinking_are_paid_for_again_from_what_the_run_has_left(server):
    failures = iter([True, True])

    def script(received):
        is_notes = is_worker(received) and task_of(received).startswith("moth") and len(received.messages) > 1
        return thinking("", 10**6) if is_notes and next(failures, False) else crew(received)

    server.script = script
    async with running(server) as run:
        await run.research("moth 40; wasp 40; bee 40; ant 40")
    assert "moth survey" in run.log.workers["w1"].turns[-1].answer
    assert billed(server) <= 1


async def test_notes_that_were_stopped_are_paid_for_on_resuming(server):
    def script(received):
        if is_worker(received) and len(received.messages) > 1:
            return (
                Reply("Notes", ending="hang")
                if not received.tools_allowed
                else Reply(calls=[fetch(900)], unseen=5_000)
            )
        return crew(received)

    def all_write():
        return sum(is_worker(each) and not each.tools_allowed for each in server.received) == 4

    server.script = script
    async with running(server) as run:
        job = asyncio.create_task(run.research("moth 40; wasp 40; bee 40; ant 40"))
        while not all_write():
            await asyncio.sleep(0.02)
        job.cancel()
        await asyncio.wait([job])
        server.script = crew
        await run.research()
    assert all(is_written(log.turns[-1]) for log in run.log.workers.values())


async def test_a_lead_that_only_delegates_gets_a_report_from_the_notes(server):
    server.obeys_tool_choice = False
    server.script = lambda received: (
        crew(received) if is_worker(received) else Reply(calls=[Call("delegate", {"task": "moth 40"})])
    )
    async with running(server, COMPAT, max_steps=4) as run:
        await run.research("moth 40")
    assert run.turn.answer.startswith("# The workers' notes")
    assert {claim.status for claim in run.turn.end.claims} == {"matched"}
    check_log(run.log)
