"""A model that researches to order, pages of any size for it to read, and checks on what comes of that."""

import asyncio
import re
from contextlib import aclosing, asynccontextmanager

from agent.history.entries import Notice
from agent.history.sources import Source
from agent.loop import run_turn
from agent.providers.bodies.anthropic import messages_body
from agent.providers.bodies.chat import chat_body
from agent.providers.bodies.responses import responses_body
from agent.tools.base import Findings
from agent.tools.fetch.fetch_page import FetchPage
from agent.tools.toolbox import Toolbox
from store.consistency import ConsistentLog
from tests.fakes import rules
from tests.fakes.server import Call, Reply
from tests.support import conversing, prose

SUMMARY = "The user asked about several surveys."


class Pages:
    """Stands in for `fetch_page`. A page has as many sentences as its address says; `hang` never arrives."""

    schema = FetchPage.schema
    traits = FetchPage.traits

    def __init__(self):
        self.running = 0

    async def run(self, arguments):
        url = arguments["url"]
        self.running += 1
        try:
            if url.endswith("hang"):
                await asyncio.Event().wait()
            topic, size = url.split("/")[-2:]
            return Findings(prose(topic, int(size)), (Source(url, topic),))
        finally:
            self.running -= 1


def fetch(size, topic="moth"):
    return Call("fetch_page", {"url": f"https://example.org/{topic}/{size}"})


def researcher(received):
    """Answers `moth: 50 20` by fetching pages of 50 and 20 sentences at once, and then citing one."""
    if not received.tools and "running summary" in received.instructions:
        return SUMMARY
    role, text = received.messages[-1]
    orders = re.findall(r"^(\w+):((?: \w+)+)$", text, re.MULTILINE)
    if role == "user" and orders:
        topic, sizes = orders[-1]
        return Reply(calls=[fetch(size, topic) for size in sizes.split()], thinking=f"I need {topic} pages.")
    return Reply("It counted 1001 items at station 1.", thinking="That is enough.", chunk=20)


@asynccontextmanager
async def researching(server, **options):
    """A stored conversation whose one tool is `Pages`. The researcher answers, unless there is a script."""
    server.script = server.script or researcher
    async with conversing(server, **options) as conversation:
        conversation.pages = Pages()
        conversation.toolbox = Toolbox([conversation.pages])
        yield conversation


async def ask_until(conversation, text, is_enough):
    """Stops the turn at the first event that is enough."""
    async with aclosing(run_turn(conversation, text)) as events:
        async for event in events:
            if is_enough(event):
                return event
    raise AssertionError("the turn ended first")


def entries(conversation, kind):
    return [entry for entry in conversation.log.entries if isinstance(entry, kind)]


def notices(conversation):
    return "\n".join(notice.text for notice in entries(conversation, Notice))


def tool_texts(received):
    return [text for role, text in received.messages if role == "tool"]


def check_request(request):
    """Raises unless all three APIs would take it."""
    rules.check("anthropic", messages_body(request, "claude-sonnet-5-6"))
    rules.check("responses", responses_body(request, "gpt-6.2-sol"))
    rules.check("chat", chat_body(request, "compat:fake"))


def check_log(log):
    """Every reference holds, and every turn is closed exactly once."""
    checked = ConsistentLog()
    for entry in log.entries:
        assert checked.problem_with(entry) is None
        checked.append(entry)
    kinds = [type(entry).__name__ for entry in log.entries]
    is_open = [kind != "TurnEnd" for kind in kinds if kind in ("Question", "Resumption", "TurnEnd")]
    assert is_open == [True, False] * (len(is_open) // 2)
