import asyncio
from dataclasses import replace

import pytest

from agent.errors import SatchelError
from agent.events import FromWorker, Logged, Sending
from agent.history.entries import Result
from agent.history.runs import Cap
from agent.research import briefs
from agent.research.status import left_open, worker_status
from agent.spending.account import OutOfMoney
from agent.steering.actions import choose
from store.conversations import Conversations
from tests.fakes.server import Call, Reply
from tests.scripted import check_log, tool_texts
from tests.scripted_run import crew, is_worker, running, task_of
from tests.support import CLAUDE, COMPAT, GPT, ask

HAIKU = "anthropic:claude-haiku-4-5"


def standings(run):
    return [worker_status(run.log.workers.get(task.worker)) for task in run.turn.tasks]


def leads(server):
    return [each for each in server.received if "delegate" in each.tools]


def has_read(event, name):
    return isinstance(event, FromWorker) and event.name == name and _is_result(event.event)


def _is_result(event):
    return isinstance(event, Logged) and isinstance(event.entry, Result)


@pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT])
async def test_the_report_is_checked_against_pages_that_the_lead_never_carried(server, model):
    async with running(server, model) as run:
        await run.research("moth 30 20; wasp 40")
    assert standings(run) == ["done", "done"]
    assert [claim.status for claim in run.turn.end.claims] == ["matched"] * 3
    passages = [claim.passages[0].result_id for claim in run.turn.end.claims]
    assert passages == ["w1.r1", "w1.r2", "w2.r1"]
    assert "station 7" not in str(leads(server)[-1].messages)
    assert not any("delegate" in each.tools for each in server.received if is_worker(each))
    assert run.turn.cap == (Cap(500_000, "tokens") if model == COMPAT else Cap(1))
    assert server.rejections == []
    for log in (run.log, *run.log.workers.values()):
        check_log(log)


async def test_a_figure_that_only_the_notes_hold_is_not_matched(server):
    def script(received):
        reply = crew(received)
        return reply.replace("1001", "98765") if isinstance(reply, str) else reply

    server.script = script
    async with running(server) as run:
        await run.research("moth 5")
    assert "cited sentences: ✗ 1 wrong" in tool_texts(leads(server)[1])[0]
    assert [(each.status != "matched", each.missing) for each in run.turn.end.claims] == [(True, ("98765",))]


async def test_unmatched_claims_go_back_to_the_lead_once(server):
    invented = "Otters hunt eels by moonlight in winter [1].\n\n[1] https://example.org/moth/5"
    server.script = lambda got: invented if len(leads(server)) > 1 and not is_worker(got) else crew(got)
    async with running(server) as run:
        await run.research("moth 5")
    *_, corrected = asked = leads(server)
    assert len(asked) == 3
    assert "Otters hunt eels" in corrected.messages[-1][1].partition(briefs.OBJECTION)[2]
    assert (run.turn.answer, run.turn.end.claims[0].status) == (invented, "unmatched")


async def test_nothing_starts_before_the_plan_is_approved_and_its_edits_hold(server):
    async def review(proposal):
        assert not any(map(is_worker, server.received))
        assert [task.text for task in proposal.tasks] == ["moth 5", "wasp 5"]
        return proposal.edited(0, "newt 6").without(1).with_task("toad 7").capped(0.5)

    async with running(server, worker_model=HAIKU) as run:
        run.review = review
        await run.research("moth 5; wasp 5")
    assert sorted(run.pages.fetched) == ["https://example.org/newt/6", "https://example.org/toad/7"]
    assert {each.model for each in server.received if is_worker(each)} == {"claude-haiku-4-5"}
    edited, removed = tool_texts(leads(server)[-1])
    assert "The user changed this task to: newt 6" in edited
    assert "The user removed this task" in removed and "The user added a task: toad 7" in removed
    assert run.turn.cap == Cap(0.5)


async def test_a_second_round_is_allowed_and_a_third_is_not(server):
    def script(received):
        if not is_worker(received) and (rounds := len(tool_texts(received))) < 3:
            return Reply(calls=[Call("delegate", {"task": f"topic{rounds} 5"})])
        return crew(received)

    server.script = script
    async with running(server) as run:
        await run.research("Anything")
    assert [task.worker for task in run.turn.tasks] == ["w1", "w2"]
    assert "No more tasks" in tool_texts(leads(server)[-1])[-1]


async def test_a_failed_worker_and_a_stopped_one_leave_the_other_alone(server):
    async with running(server) as run:
        await run.research(
            "moth 5 fail; wasp 5 hang; newt 5",
            lambda event: has_read(event, "w2") and not run.lead.crew.stop("w2"),
        )
    assert standings(run) == ["failed", "stopped", "done"]
    failed, stopped = left_open(run.log, run.turn)
    assert "moth 5 fail" in failed and "failed" in failed
    assert "wasp 5 hang" in stopped and "stopped" in stopped
    assert "newt survey" in run.turn.answer


async def test_write_it_up_now_has_the_workers_write_what_they_have(server):
    async with running(server) as run:
        await run.research(
            "moth" + " 5 6 7 8 9 10 11 12", lambda event: has_read(event, "w1") and run.lead.write_up()
        )
    assert standings(run) == ["cut short"]
    assert len(run.pages.fetched) < 4
    assert run.turn.end.claims[0].status == "matched"


async def test_a_resumed_run_keeps_finished_workers_and_finished_steps(server):
    def is_stuck(event):
        return standings(run)[:1] == ["done"] and "https://example.org/wasp/hang" in run.pages.fetched

    async with running(server) as run:
        researching = asyncio.create_task(run.research("moth 5; wasp 5 hang"))
        while not (run.log.turns and is_stuck(None)):
            await asyncio.sleep(0.01)
        researching.cancel()
        await asyncio.wait([researching])
    paid = len(server.received)
    async with running(server, resume="") as run:
        assert len(server.received) == paid
        fetch = run.pages.run
        run.pages.run = lambda arguments: fetch({"url": arguments["url"].replace("hang", "6")})
        await run.research()
    assert run.pages.fetched == ["https://example.org/wasp/6"]
    assert [is_worker(each) and task_of(each) for each in server.received[paid:]] == ["wasp 5 hang", False]
    assert (standings(run), left_open(run.log, run.turn), server.rejections) == (["done", "done"], [], [])
    check_log(run.log)


@pytest.mark.parametrize("notes", ["The first pages say 1001.", ""])
async def test_a_full_workers_results_give_way_to_its_notes_if_it_writes_any(server, notes):
    def script(received):
        reply = crew(received)
        is_asked = received.messages[-1][1] == briefs.MAKE_ROOM and isinstance(reply, Reply)
        return replace(reply, text=notes) if is_asked else reply

    server.script = script
    async with running(server, policy="all") as run:
        await run.research("moth 620 621 30")
    *_, asked, last = (tool_texts(each) for each in server.received if is_worker(each))
    assert all("station 499" in text for text in asked)
    assert ["left out" in text for text in last] == [bool(notes), bool(notes), False]


async def test_workers_run_at_once_and_share_a_page(server):
    async with running(server) as run:
        run.pages.delay = 0.4
        await run.research("moth 5; moth 5; wasp 5")
    assert (len(run.pages.fetched), run.pages.most_at_once) == (2, 2)
    assert run.log.result("w1.r1").text == run.log.result("w2.r1").text


async def test_a_local_model_takes_the_workers_one_at_a_time(server):
    async with running(server, COMPAT) as run:
        await run.research("moth 5 6; wasp 5 6")
    tasks = [task_of(each) for each in server.received if is_worker(each)]
    assert tasks == ["moth 5 6"] * 3 + ["wasp 5 6"] * 3


async def test_a_switch_of_policy_reaches_the_workers(server):
    policies = []

    def watch(event):
        if isinstance(event, FromWorker) and isinstance(event.event, Sending):
            policies.append(event.event.plan.situation.choices.policy)
            choose(run.conversation, policy="all")

    async with running(server) as run:
        run.pages.delay = 0.1
        await run.research("moth 5 6", watch)
    assert policies == ["evidence", "all", "all"]


async def test_a_cap_too_small_for_any_run_is_refused_before_anything_is_spent(server):
    async with running(server, max_cost=0.005) as run:
        with pytest.raises(OutOfMoney, match="smallest research run"):
            await run.research("moth 5")
    assert (server.received, run.log.entries) == ([], [])


async def test_only_an_interrupted_run_can_be_resumed(server):
    async with running(server) as run:
        await ask(run.conversation, "Hello")
        with pytest.raises(SatchelError, match="not a research run"):
            await run.research()


async def test_the_chat_goes_on_and_recall_reaches_what_the_workers_read(server):
    async with running(server) as run:
        await run.research("moth 30; wasp 30")
        server.script = [Reply(calls=[Call("recall", {"query": "wasp station 17"})]), "It was 1017."]
        await ask(run.conversation, "And station 17?")
    assert "delegate" not in server.received[-1].tools
    assert "The wasp survey counted 1017 items" in tool_texts(server.received[-1])[-1]
    assert server.rejections == []


async def test_workers_go_with_their_conversation_and_are_not_listed(server):
    async with running(server) as run:
        await run.research("moth 5; wasp 5")
        stored, database = Conversations(run.workspace.database), run.workspace.database
        [original] = await stored.search("wasp")
        copy = await stored.read(await stored.fork("Run", run.log, 1))
        run.workspace.close(run.conversation)
        await stored.delete(original)
        assert await database.rows("SELECT count(*) FROM conversation") == [(3,)]
        assert len(await stored.search()) == 1
    assert copy.result("w2.r1").text == run.log.result("w2.r1").text
    assert {record.cost for _, record in copy.all_requests} == {0}
