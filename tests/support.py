"""Builds logs by hand, and runs real conversations against the fake servers."""

import json
from contextlib import asynccontextmanager

from agent.history.entries import Question, Reply, Result
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.sources import Source
from agent.importing.sealing import sealed
from agent.loop import run_turn
from agent.settings import Choices, Settings
from tui.launch import Launch
from tui.workspace import open_workspace

CLAUDE, GPT, COMPAT = "anthropic:claude-sonnet-5-6", "openai:gpt-6.2-sol", "compat:fake"


def prose(topic, sentences):
    """About 20 tokens a sentence, each with a figure of its own."""
    lines = (
        f"The {topic} survey counted {1000 + n} items at station {n} that year." for n in range(sentences)
    )
    return "\n\n".join(lines)


def research(*sizes):
    """One finished turn for each size: a page of that many sentences, and an answer from it."""
    entries = []
    for turn, sentences in enumerate(sizes, 1):
        url = f"https://example.org/page{turn}"
        call = ToolCall(f"call{turn}", "fetch_page", json.dumps({"url": url}))
        entries += [
            Question(f"How many items did survey {turn} count?"),
            Reply(AssistantMessage("", (call,))),
            Result(f"r{turn}", call, prose(f"number {turn}", sentences), (Source(url, f"Page {turn}"),)),
            Reply(AssistantMessage(f"It counted {1000 + turn} items [1].\n\n[1] {url}")),
        ]
    return sealed(entries)


def launch(server, model=COMPAT, resume=None, **options):
    """`options` are fields of Settings or of Choices. For a hosted model, set `server.env()` first."""
    choices = {name: options.pop(name) for name in list(options) if name in Choices.__slots__}
    defaults = {"base_url": server.base_url, "search": "off", "match": "words", "allow_host": ("127.0.0.1",)}
    defaults["verify"] = False
    return Launch(
        Settings(**defaults | options), Choices(model, **choices), choices, resume, given=frozenset(options)
    )


@asynccontextmanager
async def conversing(server, **options):
    """A conversation on the real store, in the test's own home."""
    async with open_workspace(launch(server, **options), print) as workspace:
        yield await workspace.first_conversation()


async def ask(conversation, text, **options):
    return [event async for event in run_turn(conversation, text, **options)]
