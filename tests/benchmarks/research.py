"""A research run of 4 workers and 40 papers, beside one long turn that reads the same papers.

python -m tests.benchmarks.research
"""

import asyncio
import os
import time
from dataclasses import dataclass, replace
from unittest.mock import patch

from agent.accounting.ledger import total
from agent.model_pool import ModelPool
from agent.research.briefs import MAKE_ROOM
from agent.research.lead import Lead
from agent.tools.fetch import download
from tests.benchmarks.embedder import scratch_home
from tests.benchmarks.papers import PAPERS, long_papers
from tests.fakes import web as fake_web
from tests.fakes.server import Call, FakeServer, Reply
from tests.scripted_run import is_worker, task_of
from tests.support import CLAUDE, ask, launch
from tui.workspace import open_workspace

WORKERS, PAGES, AT_ONCE = 4, 40, 2
LATENCY = 2.0  # seconds that the model takes for a request, in the timed runs
QUESTION = "What do these forty papers find?"


@dataclass
class Model:
    """Reads its papers in order, each with a real question about it, and notes one sentence of each."""

    papers: dict  # by address
    at_once: int = AT_ONCE
    latency: float = 0

    def __call__(self, received):
        time.sleep(self.latency)
        addresses, results = list(self.papers), sum(role == "tool" for role, _ in received.messages)
        if "delegate" in received.tools:
            shares = (" ".join(addresses[at::WORKERS]) for at in range(WORKERS))
            calls = [] if results else [Call("delegate", {"task": f"Read {share}"}) for share in shares]
            return Reply(calls=calls) if calls else self._findings(addresses)
        own = task_of(received).split()[1:] if is_worker(received) else addresses
        due = own[results : results + self.at_once] if received.tools_allowed else []
        calls = [
            Call("fetch_page", {"url": url, "query": self.papers[url].questions[0].question}) for url in due
        ]
        if calls and received.messages[-1][1] != MAKE_ROOM:
            return Reply(calls=calls)
        return replace(self._findings(own[:results]), calls=calls)

    def _findings(self, addresses):
        sentences = (
            self.papers[url].questions[0].evidence[0][0].split(". ")[0].rstrip(".") for url in addresses
        )
        lines = [f"{sentence} [{number}]." for number, sentence in enumerate(sentences, 1)]
        references = [f"[{number}] {url}" for number, url in enumerate(addresses, 1)]
        return Reply("\n\n".join(lines) + "\n\n" + "\n".join(references), chunk=400)


@dataclass
class Outcome:
    inputs: list[int]
    cost: float
    covered: int
    seconds: float


async def measure(model, *, is_run, one_at_a_time=False, **options):
    with FakeServer(model) as server, patch.object(ModelPool, "is_local", return_value=one_at_a_time):
        os.environ.update(server.env())
        settings = launch(server, CLAUDE, match="meaning", max_steps=PAGES + 1, **options)
        async with open_workspace(settings, print) as workspace:
            conversation = await workspace.first_conversation()
            await workspace.embedder.ready(however_long=True)
            start = time.monotonic()
            await (
                Lead(conversation, workspace.worker).research(QUESTION)
                if is_run
                else ask(conversation, QUESTION)
            )
            seconds = time.monotonic() - start
    assert not server.rejections
    read = {text for each in server.received for role, text in each.messages if role == "tool"}
    covered = sum(any(map(paper.questions[0].is_covered_by, read)) for paper in model.papers.values())
    cost = total(record.cost for _, record in conversation.log.all_requests)
    return Outcome([each.usage.input for each in server.received], cost, covered, seconds)


async def main(papers):
    print(f"### {WORKERS} workers and {PAGES} papers\n")
    print(
        "| | Papers a step | Requests | Input tokens | Run ÷ this | Largest request | Cost | Evidence seen |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")

    def report(name, at_once, outcome):
        inputs = outcome.inputs
        figures = f"{len(inputs)} | {sum(inputs):,} | {sum(run.inputs) / sum(inputs):.2f} | {max(inputs):,}"
        print(
            f"| {name} | {at_once} | {figures} | ${outcome.cost:.2f} | {outcome.covered} of {PAGES} |",
            flush=True,
        )

    run = await measure(Model(papers), is_run=True, max_cost=3)
    report("The run", f"{AT_ONCE} for each worker", run)
    for at_once in (AT_ONCE, AT_ONCE * WORKERS):
        for policy in ("all", "evidence"):
            report(
                f"One turn, `{policy}`",
                at_once,
                await measure(Model(papers, at_once), is_run=False, policy=policy),
            )
    report(
        "The run under its default cap, $1",
        f"{AT_ONCE} for each worker",
        await measure(Model(papers), is_run=True),
    )
    together, apart = [
        (await measure(Model(papers, latency=LATENCY), is_run=True, one_at_a_time=each, max_cost=3)).seconds
        for each in (False, True)
    ]
    print(f"\nWith {LATENCY:g} s for each request, the run takes {together:.0f} s.")
    print(f"With its workers one at a time it takes {apart:.0f} s: a ratio of {together / apart:.2f}.")


if __name__ == "__main__":
    if not PAPERS.is_file():
        print("Skipped: QASPER (../shared/data/qa/qasper-dev.jsonl.gz) is absent.")
    else:
        download.SECONDS_APART = 0  # one server stands in for many sites
        with scratch_home(), fake_web.FakeWeb() as web:
            served = {f"/paper{at}.md": paper for at, paper in enumerate(long_papers()[:PAGES])}
            web.routes = {
                path: fake_web.Reply(each.text.encode(), "text/markdown") for path, each in served.items()
            }
            asyncio.run(main({web.url(path): paper for path, paper in served.items()}))
