from collections import deque

import pytest

from agent.analysis.best_policy import compare
from agent.analysis.recording import recorded
from agent.analysis.replay import replay
from agent.errors import SatchelError
from agent.history.log import Log
from agent.importing.sealing import sealed
from agent.model_pool import ModelPool
from agent.policies import POLICIES
from agent.settings import Choices, Settings
from store.importing import read_conversation
from tests.fakes.server import Call, FakeServer, Reply
from tests.fakes.web import FakeWeb
from tests.fakes.web import Reply as Page
from tests.shared_data import DATA, needs_shared_data
from tests.support import CLAUDE, COMPAT, ask, conversing, prose, research


def compared(entries, model=CLAUDE, **choices):
    whole = recorded(Log(entries), Choices(model, **choices), ModelPool(Settings()))
    comparison = compare(whole, [deque(replay(whole, policy, None), 1)[0] for policy in POLICIES])
    return comparison, {run.policy: run for run in comparison.runs}


@pytest.mark.parametrize("policy", ["all", "stub", "evidence"])
async def test_a_replay_agrees_with_what_the_provider_billed(policy, monkeypatch):
    with FakeWeb() as web, FakeServer() as server:
        for name, value in server.env().items():
            monkeypatch.setenv(name, value)
        web.routes["/"] = Page(prose("river", 300).encode(), "text/plain")
        server.script = [Reply(calls=[Call("fetch_page", {"url": web.url("/")})]), "It was 1007."] * 3
        async with conversing(server, model=CLAUDE, base_url=None, policy=policy) as conversation:
            for _ in range(3):
                await ask(conversation, "How many at station 7?")
    run = compared(conversation.log.entries)[1][policy]
    assert run.input == pytest.approx(sum(each.usage.input for each in server.received), rel=0.05)
    assert run.warm == pytest.approx(sum(record.cost for _, record in conversation.log.requests), rel=0.1)


def test_a_result_above_the_budget_is_named_as_the_reason():
    comparison, runs = compared(research(20, 600, 20, 20), budget=5_000)
    assert comparison.best == "evidence"
    assert "One result (r2" in comparison.reason
    assert runs["summary"].folds == 1
    assert runs["window"].sources < runs["evidence"].sources == comparison.sources == 4


def test_the_margin_is_over_the_runner_up():
    comparison, runs = compared(research(300, 300, 300, 300), budget=8_000)
    best, runner_up = sorted(runs.values(), key=lambda run: run.warm)[:2]
    assert (
        f"{1 - best.warm / runner_up.warm:.0%} below the runner-up, {runner_up.policy}." in comparison.reason
    )


def test_a_warm_cache_costs_less_than_an_expired_one_or_none():
    run = compared(research(200, 200, 200, 200))[1]["all"]
    assert run.warm < min(run.expired, run.uncached)


def test_evidence_keeps_the_past_within_half_of_the_budget_and_names_every_source():
    run = compared(research(*[30] * 40), budget=10_000)[1]["evidence"]
    assert max(run.first_requests) < 5_100
    assert 0 < run.folds < 5
    assert (run.sources, run.forgotten_turns) == (40, 0)


def test_a_single_turn_explains_why_policies_tie():
    comparison, _ = compared(research(5))
    assert comparison.best == "all"
    assert "about the same" in comparison.reason
    assert "--trim-steps" in comparison.reason


def test_a_model_without_a_price_borrows_one():
    comparison, runs = compared(research(5, 5), COMPAT)
    assert comparison.model == CLAUDE
    assert runs["all"].warm > 0


def test_an_empty_conversation_is_refused():
    with pytest.raises(SatchelError, match="nothing to replay"):
        compared([])


@needs_shared_data
@pytest.mark.parametrize("path", sorted(DATA.glob("transcripts/*.json")), ids=lambda path: path.stem)
def test_another_agents_log_replays(path):
    comparison, runs = compared(sealed(read_conversation(path).entries))
    assert all(0 < run.input <= runs["all"].input for run in runs.values())
    assert runs["evidence"].sources == runs[comparison.best].sources == comparison.sources
