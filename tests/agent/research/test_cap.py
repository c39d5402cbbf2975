"""Whatever the workers do, the bill stays under the cap and a report comes."""

import os
from dataclasses import replace
from random import Random

import pytest

from agent.accounting.allowance import OutOfMoney
from agent.accounting.prices import price
from tests.fakes.server import Call, HttpError, Reply
from tests.scripted import check_log, fetch
from tests.scripted_run import crew, is_worker, running, task_of
from tests.support import CLAUDE, COMPAT, GPT

SEEDS = int(os.environ.get("RESEARCH_SEEDS", "6"))
KINDS = ("greedy", "wordy", "failing", "breaking", "slow", "plain")


def all_it_may(received):
    """A reply that uses every output token that the request allows."""
    body = received.body
    most = next(body[name] for name in body if name.startswith("max_") and name.endswith("tokens"))
    return Reply("word " * (min(most, 20_000) - 30), chunk=100_000)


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
