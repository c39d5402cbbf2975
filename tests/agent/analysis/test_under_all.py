"""The header's figure for `all`, a replay's, and what `all` is really billed, which should all agree."""

from collections import deque

import pytest

from agent.accounting.ledger import Ledger
from agent.analysis.best_policy import compare
from agent.analysis.inspection import cache_story, name_of
from agent.analysis.reconciling import differences
from agent.analysis.recording import recorded
from agent.analysis.replay import replay
from agent.analysis.under_all import UnderAll
from agent.evidence.attachments import attach_call
from agent.history.entries import Result
from agent.history.manifests import traces
from agent.loop import take_turn
from agent.policies import POLICIES
from agent.sending.role import Role
from tests.fakes.server import Call, Reply
from tests.scripted import fetch, researching
from tests.scripted_run import running
from tests.support import CLAUDE, GPT, ask, prose
from tui.comparison import beside_header


class Figures:
    def __init__(self, chat):
        ledger, under_all = Ledger(), UnderAll()
        ledger.catch_up(chat.log)
        under_all.catch_up(chat.log)
        recording = recorded(chat.log, chat.choices, chat.models)
        self.spent, self.header = ledger.spent, under_all.cost
        self.runs = {policy: deque(replay(recording, policy, None), 1)[0] for policy in POLICIES}
        self.comparison = compare(recording, list(self.runs.values()))
        self.note = beside_header(self.comparison, self.header, differences(chat.log, recording))


@pytest.mark.parametrize(
    "reread",
    [Call("recall", {"id": "r1", "offset": 900}), Call("recall", {"query": "station 70"}), fetch(400)],
    ids=["by id", "by words", "fetched again"],
)
async def test_all_is_not_charged_for_what_only_an_excerpt_made_necessary(server, reread):
    figures = {}
    for policy, again in {"all": [], "evidence": [Reply(calls=[reread])] * 2}.items():
        server.advance(10**6)
        server.script = [Reply(calls=[fetch(400)]), *again, "It counted 1001.", "Yes."]
        async with running(server, GPT, policy=policy) as run:
            await ask(run.conversation, "How many moths?")
            await ask(run.conversation, "Really?")
        figures[policy] = Figures(run.conversation)
    modelled, billed = figures["evidence"], figures["all"].spent
    assert (modelled.header, modelled.runs["all"].warm) == pytest.approx((billed, billed), rel=0.04)
    assert modelled.runs["evidence"].warm == pytest.approx(modelled.spent, rel=0.04)
    assert (modelled.runs["all"].spared, modelled.runs["evidence"].spared) == (2, 0)
    assert "not charged for 2 calls" in modelled.comparison.reason
    assert "matches Warm" in modelled.note


async def test_a_recall_of_what_was_in_view_is_charged_to_every_policy(server):
    server.script = [Reply(calls=[fetch(3)]), Reply(calls=[Call("recall", {"id": "r1"})]), "It counted 1001."]
    async with running(server, GPT) as run:
        await ask(run.conversation, "How many moths?")
    assert {each.spared for each in Figures(run.conversation).runs.values()} == {0}


async def test_the_comparison_says_why_the_header_differs(server):
    async with researching(server, model=GPT) as chat:
        await ask(chat, "moth: 300")
        await ask(chat, "wasp: 300", replace_last=True)
    assert "because it counts the answers that were retried or edited." in Figures(chat).note


async def test_a_runs_workers_are_in_every_figure(server):
    async with running(server, CLAUDE, policy="all") as run:
        await run.research("moth 60 40; wasp 80")
    figures = Figures(run.conversation)
    assert figures.spent == pytest.approx(sum(record.cost for _, record in run.log.all_requests))
    assert figures.header == pytest.approx(figures.spent)
    assert figures.runs["all"].input == pytest.approx(sum(e.usage.input for e in server.received), rel=0.05)


async def test_attaching_is_no_request_and_a_note_is_carried_only_once_it_is_said(server):
    file = Result("", attach_call("notes.txt"), prose("newt", 20))
    async with researching(server, model=GPT, policy="all", max_steps=2) as chat:
        await take_turn(Role(chat), "Newts?", attached=[file])
        await ask(chat, "moth: 5")
    run, sent = Figures(chat).runs["all"], list(traces(chat.log.requests))
    billed = [each.usage.input for each in server.received]
    assert run.first_requests == pytest.approx(billed[:2], rel=0.03)
    assert run.input == pytest.approx(sum(billed), rel=0.03)
    names = [name_of(chat.log.entries, each) for each in sent[-1].sent]
    assert (names[1:3], names[-1]) == (["attaching", "r1 notes.txt"], "note from Satchel")
    assert "first request" in cache_story(chat.log, None, sent[0], 0)
