"""A lead and workers that research to order. `moth 30 20; wasp 5` is two tasks, of two pages and one."""

import asyncio
import re
from contextlib import aclosing, asynccontextmanager

from agent.research import briefs
from agent.research.lead import Lead
from agent.research.proposal import as_proposed
from tests.fakes.server import Call, HttpError, Reply
from tests.scripted import SUMMARY, Pages, fetch
from tests.support import CLAUDE, launch
from tui.workspace import open_workspace

_ADDRESS = re.compile(r"https://example\.org/(\w+)/\d+")


def is_worker(received):
    return briefs.WORKER in received.instructions


def task_of(received):
    return re.search(r"Your task: (.*)", received.messages[0][1])[1]


def cited(text):
    """One true sentence for each page that the text names."""
    pages = {found[0]: found[1] for found in _ADDRESS.finditer(text)}
    findings = [
        f"The {topic} survey counted 1001 items at station 1 that year [{number}]."
        for number, topic in enumerate(pages.values(), 1)
    ]
    return " ".join(findings) + "\n\n" + "\n".join(f"[{n}] {url}" for n, url in enumerate(pages, 1))


def worker(received):
    """Reads its pages one in each step. The size `fail` is a refusal by the provider."""
    topic, *sizes = task_of(received).split()
    done = sum(role == "tool" for role, _ in received.messages)
    if done < len(sizes) and received.tools_allowed:
        return HttpError(400, "No.") if sizes[done] == "fail" else Reply(calls=[fetch(sizes[done], topic)])
    return "Notes. " + cited(" ".join(f"https://example.org/{topic}/{size}" for size in sizes[:done]))


def lead(received):
    notes = [text for role, text in received.messages if role == "tool"]
    if not notes and received.tools_allowed:
        question = received.messages[-1][1].splitlines()[0]
        return Reply(calls=[Call("delegate", {"task": task.strip()}) for task in question.split(";")])
    return "# Surveys\n\n" + cited("\n".join(notes))


def crew(received):
    if not received.tools:
        return SUMMARY
    if is_worker(received):
        return worker(received)
    return lead(received) if "delegate" in received.tools else "That is all."


class CountedPages(Pages):
    def __init__(self):
        super().__init__()
        self.fetched, self.most_at_once, self.delay = [], 0, 0

    async def run(self, arguments):
        self.fetched.append(arguments["url"])
        self.running += 1
        self.most_at_once = max(self.most_at_once, self.running)
        try:
            await asyncio.sleep(self.delay)
        finally:
            self.running -= 1
        return await super().run(arguments)


class Run:
    def __init__(self, workspace, conversation, pages):
        self.workspace, self.conversation, self.pages = workspace, conversation, pages
        self.log, self.lead, self.review = conversation.log, None, as_proposed

    @property
    def turn(self):
        return self.log.turns[-1]

    def events(self, question=None):
        """With no question, it resumes."""
        self.lead = Lead(self.conversation, self.workspace.worker, self.review)
        return self.conversation.narrate(self.lead.research(question) if question else self.lead.resume())

    async def research(self, question=None, watch=lambda event: False):
        """It is stopped, as by Esc, at the first event for which `watch` is true."""
        async with aclosing(self.events(question)) as events:
            async for event in events:
                if watch(event):
                    return


@asynccontextmanager
async def running(server, model=CLAUDE, **options):
    server.script = server.script or crew
    async with open_workspace(launch(server, model, **options), print) as workspace:
        workspace.tools = [pages := CountedPages()]
        yield Run(workspace, await workspace.first_conversation(), pages)
