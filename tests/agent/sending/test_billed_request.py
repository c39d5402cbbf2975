import asyncio
import json

import pytest

from agent.accounting.ledger import Ledger
from agent.accounting.prices import price
from agent.errors import SatchelError
from agent.events import Retrying
from agent.history.entries import RequestRecord
from agent.providers.keys import likely_owners
from agent.providers.pace import Pace
from agent.sending.side_request import SideRequest, send_side_request
from agent.spending.account import Account, OutOfMoney
from agent.steering.actions import choose
from tests.fakes.server import Call, HttpError, Raw, Reply
from tests.scripted import entries, notices
from tests.support import CLAUDE, COMPAT, GPT, ask, conversing


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("agent.sending.billed_request.FIRST_BACKOFF", 0)


def spent(chat):
    return Ledger.of(entries(chat, RequestRecord))


@pytest.mark.parametrize("model", [CLAUDE, GPT])
@pytest.mark.parametrize("ending", ["broken", "silent", "error"])
async def test_a_stream_that_breaks_after_unseen_thinking_counts_at_its_worst(server, model, ending):
    server.script = lambda _: Reply(calls=[Call("recall", {"query": "x"})], unseen=25_000, ending=ending)
    async with conversing(server, model=model, max_cost=1) as chat:
        with pytest.raises(SatchelError):
            await ask(chat, "Hi")
    billed = sum(price(model, each.usage) for each in server.received)
    assert 0.2 < billed <= spent(chat).spent <= 1
    assert spent(chat).shown().startswith("≤$")


async def test_a_refusal_costs_nothing(server):
    server.script = [HttpError(529), HttpError(500), "Done."]
    async with conversing(server, model=CLAUDE, max_cost=1) as chat:
        await ask(chat, "Hi")
        assert Account.of(chat).spent == price(CLAUDE, server.received[-1].usage)


@pytest.mark.parametrize("cap", [1, 0.12])
async def test_reservations_overlap_and_each_is_settled_by_itself(server, cap):
    server.script = lambda _: Reply("Yes.", delay=0.01, unseen=2_000)
    async with conversing(server, model=CLAUDE, summary_model=CLAUDE, max_cost=cap) as chat:
        await ask(chat, "Hi")
        side = SideRequest("summary", "Sum up.", "Moths.", 100)
        await asyncio.gather(*(send_side_request(chat, side) for _ in range(4)))
        assert Account.of(chat).spent == pytest.approx(
            sum(price(CLAUDE, each.usage) for each in server.received)
        )


async def test_a_stated_charge_is_the_cost(server):
    server.flavour, server.script = "openrouter", [Reply("Done.", cost=0.0123)]
    async with conversing(server) as chat:
        await ask(chat, "Hi")
    assert spent(chat).shown() == "$0.012"


def refusal(status, **error):
    return Raw(json.dumps({"error": {"code": status} | error}).encode(), status, "application/json")


async def test_credit_that_is_held_for_other_requests_is_waited_for(server):
    server.script = [
        refusal(402, message="No credit.", metadata={"reason": "in_flight_budget_exhausted"}),
        "Done.",
    ]
    async with conversing(server) as chat:
        assert any(isinstance(event, Retrying) for event in await ask(chat, "Hi"))


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (refusal(429, message="Please retry in 17h44m2.69s."), "daily quota.*in 18 h.*billing"),
        (
            refusal(429, message="Retry in 3s.", details=[{"quotaId": "RequestsPerDayPerModel"}]),
            "daily quota",
        ),
        (HttpError(429, "Rate limit", {"x-ratelimit-limit-req-minute": "0"}), "waiting will not help"),
    ],
)
async def test_a_limit_that_no_short_wait_lifts_is_said_at_once(server, answer, said):
    server.script = [answer]
    async with conversing(server) as chat:
        with pytest.raises(SatchelError, match=said):
            await ask(chat, "Hi")
    assert len(server.received) == 1


async def test_a_rate_limit_holds_back_every_request_and_then_lets_fewer_go():
    pace, running, most = Pace(), set(), []

    async def request(number):
        async with pace.place():
            running.add(number)
            most.append(len(running))
            await asyncio.sleep(0)
            running.remove(number)

    pause = asyncio.create_task(pace.pause(60))
    requests = asyncio.gather(*map(request, range(4)))
    await asyncio.sleep(0.01)
    assert most == []
    pause.cancel()
    await requests
    assert max(most) < 4


@pytest.mark.parametrize(
    ("model", "flavour", "effort", "sent"),
    [
        (CLAUDE, "", "max", "max"),
        (CLAUDE, "", "default", None),
        ("anthropic:claude-haiku-4-5", "", "low", None),
        (GPT, "", "medium", "medium"),
        ("openai:gpt-4o", "", "high", None),
        (COMPAT, "llama.cpp", "max", "high"),
        ("openrouter:anthropic/claude-sonnet-5.5", "openrouter", "max", "xhigh"),
        ("mistral:mistral-medium-latest", "mistral", "low", "none"),
        ("deepseek:deepseek-flash", "deepseek", "low", "high"),
        ("lmstudio:any", "lmstudio", "high", None),
    ],
)
async def test_effort_goes_as_the_nearest_level_that_the_service_has(
    server, monkeypatch, model, flavour, effort, sent
):
    server.flavour = flavour
    monkeypatch.setenv(f"{flavour.upper()}_API_KEY", "a-key-for-tests")
    async with conversing(server, model=model, base_url_model=model, effort=effort) as chat:
        await ask(chat, "Hi")
    assert ([each.effort for each in server.received], server.rejections) == ([sent], [])


async def test_a_refused_level_gives_way_and_the_effort_is_kept_with_the_conversation(server):
    server.efforts = ("low", "medium", "high")
    async with conversing(server, model=GPT) as chat:
        choose(chat, effort="max")
        await ask(chat, "Hi")
    assert [each.effort for each in server.received] == ["max", "xhigh", "high"]
    assert "reasoning" not in notices(chat)
    async with conversing(server, resume="") as chat:
        assert chat.choices.effort == "max"


@pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT])
async def test_a_reply_that_was_all_thinking_is_asked_for_again_with_less(server, model):
    server.script = lambda received: Reply("Done.", unseen=received.max_output)
    async with conversing(server, model=model) as chat:
        await ask(chat, "Hi")
    first, second = entries(chat, RequestRecord)
    assert (first.effort, second.effort, chat.log.turns[0].answer) == ("default", "low", "Done.")
    assert second.usage.thinking == server.received[1].max_output // 4


async def test_a_small_cap_lowers_the_effort_before_it_refuses(server):
    async with conversing(server, model=CLAUDE, max_cost=0.08) as chat:
        await ask(chat, "Hi")
    assert server.received[0].effort == "low"
    async with conversing(server, model=CLAUDE, max_cost=0.001) as chat:
        with pytest.raises(OutOfMoney):
            await ask(chat, "Hi")


def test_a_new_gemini_key_is_known_as_one():
    assert [each.prefix for each in likely_owners("AQ.Ab8RN6")] == ["gemini"]
