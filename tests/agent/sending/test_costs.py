from dataclasses import replace

import pytest

from agent.accounting.ledger import Ledger
from agent.accounting.prices import listed
from agent.analysis.forecast import forecast
from agent.analysis.inspection import cache_story, changes, expenses, next_trace
from agent.analysis.under_all import UnderAll
from agent.errors import SatchelError
from agent.history.entries import RequestRecord
from agent.history.manifests import sent_text, traces
from agent.steering.actions import choose
from tests.scripted import entries, notices, researching
from tests.support import CLAUDE, COMPAT, GPT, ask, conversing, prose


def predicted(chat, question):
    return forecast(chat.situation(question), chat.choices.policy, chat.prompt_cache, chat.summary_model)


def ledger_of(log):
    ledger = Ledger()
    ledger.catch_up(log)
    return ledger


def under_all(log):
    model = UnderAll()
    model.catch_up(log)
    return model.cost


@pytest.mark.parametrize("model", [CLAUDE, GPT])
@pytest.mark.parametrize("policy", ["all", "stub", "evidence"])
async def test_a_forecast_is_close_to_the_bill_and_its_cached_share(server, model, policy):
    async with researching(server, model=model, policy=policy) as chat:
        for number in range(6):
            question, first = f"topic{number}: 150", len(server.received)
            expected = predicted(chat, question).usage
            await ask(chat, question)
            billed = server.received[first].usage
            if number > 1:  # by now it is calibrated
                assert expected.input == pytest.approx(billed.input, rel=0.2)
                assert expected.cached / expected.input == pytest.approx(
                    billed.cached / billed.input, abs=0.15
                )


async def test_the_calibration_and_the_warm_cache_outlive_a_restart(server):
    server.thirst = 1.4
    async with conversing(server, model=GPT, policy="all") as chat:
        await ask(chat, prose("moth", 200))
    async with conversing(server, resume="") as chat:
        expected = predicted(chat, "And?").usage
        await ask(chat, "And?")
    billed = server.received[-1].usage
    assert (expected.input, expected.cached) == pytest.approx((billed.input, billed.cached), rel=0.05)


async def test_max_cost_is_never_passed_and_the_turn_still_ends_in_an_answer(server):
    async with researching(server, model=GPT, policy="all", max_cost=0.02) as chat:
        await ask(chat, "moth: 1000")
    assert chat.log.turns[-1].answer
    assert "The cap is near" in notices(chat)
    assert 0 < ledger_of(chat.log).spent <= 0.02
    assert chat.log.open_turn is None


async def test_a_cap_that_pays_for_no_answer_is_refused_before_anything_is_sent(server):
    async with researching(server, model=GPT, max_cost=0.0001) as chat:
        with pytest.raises(SatchelError, match="Raise --max-cost"):
            await ask(chat, "moth: 10")
    assert not server.received


async def test_a_model_on_a_private_server_is_not_its_hosted_namesake(server):
    server.flavour = "one that states no window"
    async with researching(server, model="compat:gpt-4o") as chat:
        await ask(chat, "moth: 3")
        assert chat.limits.known_window is None
        assert predicted(chat, "And?").cost() is None
    assert {record.cost for record in entries(chat, RequestRecord)} == {None}
    assert (ledger_of(chat.log).spent, under_all(chat.log)) == (None, None)
    assert expenses(chat.log, list(traces(chat.log.requests)), chat.ruler)[0].cost is None
    async with researching(server, model="compat:gpt-4o", max_cost=1) as chat:
        with pytest.raises(SatchelError, match="price of compat:gpt-4o is unknown"):
            await ask(chat, "Hi")


def test_which_servers_are_private():
    private = ["localhost:8080", "127.0.0.1", "[::1]:1", "192.168.1.5", "gpu-box", "Box.Local", "100.64.0.1"]
    assert {listed(COMPAT, f"http://{host}/v1") for host in private} == {""}
    assert all(listed(COMPAT, f"https://{host}/v1") for host in ("openrouter.ai", "1.2.3.4"))
    assert listed(GPT, "http://localhost") == GPT


@pytest.mark.parametrize("model", [GPT, CLAUDE])
async def test_keep_all_is_modelled_close_to_what_it_really_costs(server, model):
    spent, modelled = {}, {}
    for policy in ("all", "evidence"):
        server.advance(10**6)
        server.thirst = 1.6 if model == CLAUDE else 1  # as its tokeniser is on prose
        async with researching(server, model=model, policy=policy) as chat:
            for number in range(3):
                await ask(chat, f"topic{number}: 500")
        spent[policy], modelled[policy] = ledger_of(chat.log).spent, under_all(chat.log)
    assert spent["evidence"] < spent["all"] == modelled["all"]
    assert modelled["evidence"] == pytest.approx(spent["all"], rel=0.1)


async def test_the_inspector_names_the_edit_that_missed_the_cache_and_the_dearest_result(server):
    async with researching(server, model=GPT, policy="all") as chat:
        await ask(chat, "moth: 20 200")
        choose(chat, policy="stub", keep_turns=0)
        *_, before = recorded = list(traces(chat.log.requests))
        after = next_trace(chat, "And?")
    assert sent_text(chat.log, after.sent[-1]).startswith("And?")
    assert [new.form for _, new in changes(before, after).rewritten] == ["stub", "stub"]
    sent_at = before.record.sent_at
    assert "r1 fetch_page was sent whole, and now goes as a stub." in cache_story(
        chat.log, before, after, sent_at
    )
    assert "expired" in cache_story(chat.log, before, after, sent_at + 7_200)
    other_tools = replace(after, setup=replace(after.setup, tools=()))
    assert "tools changed" in cache_story(chat.log, before, other_tools, sent_at)
    assert [each.result.id for each in expenses(chat.log, recorded, chat.ruler)] == ["r2", "r1"]
