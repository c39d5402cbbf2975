"""The kill test's research run, and what must hold when it is resumed."""

from collections import Counter
from dataclasses import replace

from agent.events import FromWorker, Logged
from agent.history.entries import Reply, Result
from agent.history.runs import Delegation
from agent.research.status import is_written, left_open
from agent.spending.account import spent_in
from tests.fakes import server as fake
from tests.scripted import check_log
from tests.scripted_run import crew, is_worker, running, task_of

_TASKS = {"w1": "moth 20", "w2": "wasp 20 30", "w3": "newt 20 30 40"}


def slow_crew(received):
    reply = crew(received)
    return replace(fake.Reply(reply) if isinstance(reply, str) else reply, delay=0.004)


async def research(server, model, report):
    def watch(event):
        match event:
            case Logged(entry=Delegation()):
                report("phase", "run")
            case FromWorker(name=name, event=Logged(entry=Reply(ending="complete"))):
                report("step", name)
            case FromWorker(event=Logged(entry=Result(is_error=False) as result)):
                report("page", result.sources[0].url)

    async with running(server, model) as run:
        await run.research("; ".join(_TASKS.values()), watch)
        report("phase", "other")


async def check(server, model, reports):
    steps = Counter(name for _, kind, name in reports if kind == "step")
    async with running(server, model, resume="") as run:
        assert server.received == [], "something was sent unasked"
        if not is_written(run.turn):
            await run.research()
    asked = Counter(task_of(each) for each in server.received if is_worker(each))
    for name, task in _TASKS.items():  # a step for each page, and one for the notes
        assert asked[task] <= len(task.split()) - steps[name], "a step was bought twice"
    assert not {url for _, kind, url in reports if kind == "page"} & set(run.pages.fetched)
    assert [claim.status for claim in run.turn.end.claims] == ["matched"] * 6
    assert (server.rejections, left_open(run.log, run.turn)) == ([], [])
    logs = (run.log, *run.log.workers.values())
    assert sum(spent_in(log.entries, run.turn.cap.unit) for log in logs) <= run.turn.cap.amount
    for log in logs:
        check_log(log)
