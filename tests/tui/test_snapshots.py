"""After a change that is meant, look at the report, then run `make test ARGS=--snapshot-update`."""

import asyncio
from contextlib import AsyncExitStack
from datetime import date

import pytest

from agent.history.entries import Fact, RequestRecord, Summary
from agent.history.request import Composition, Usage
from store.conversations import Conversations
from store.database import open_database
from tests.support import CLAUDE, launch, research
from tests.tui.driving import Driver
from tui.chat.app import Satchel
from tui.chat.screen import Chat
from tui.workspace import open_workspace

WIDE, NARROW = (130, 38), (80, 24)


class FixedDate(date):
    @classmethod
    def today(cls):
        return cls(2026, 1, 1)


def conversation():
    entries = research(400, 40)
    for step, results in enumerate((0, 3_000), 1):
        estimate = Composition(200, 600, 90, results)
        usage = Usage(estimate.total + 7, 40, 800 * (step - 1))
        entries.insert(-1, RequestRecord(2, step, "evidence", CLAUDE, estimate, usage, 0.004 * step))
    audit = (Fact("url", "https://example.org/page1", "restored"), Fact("figure", "1001", "kept"))
    return [*entries, Summary("Survey 1 counted 1001 items.", 1, "fold", 6_900, audit, 0.0002)]


@pytest.mark.parametrize(
    ("size", "theme", "keys", "settled"),
    [
        pytest.param(WIDE, "satchel-dark", [], "receipt", id="chat"),
        pytest.param(NARROW, "satchel-light", ["f4"], "→ stub", id="narrow-light"),
        pytest.param(WIDE, "satchel-dark", ["ctrl+r"], "Since request", id="inspector"),
        pytest.param(NARROW, "satchel-dark", ["ctrl+o"], "Version 1", id="summary"),
    ],
)
def test_the_screen_looks_the_same(snap_compare, server, monkeypatch, size, theme, keys, settled):
    monkeypatch.setattr("agent.conversation.date", FixedDate)
    config = launch(server, model=CLAUDE, resume="", cache="off")

    async def open_chat(stack):
        async with open_database(print) as database:
            await Conversations(database).add("Surveys", conversation())
        workspace = await stack.enter_async_context(open_workspace(config, print))
        return Chat(workspace, await workspace.first_conversation())

    async def settle(pilot):
        await app.open(chat)
        driver = Driver(pilot)
        await driver.see("1M window")
        await driver.forecast()
        await driver.press(*keys)
        await driver.see(settled)
        await driver.forecast()
        # Its thumb is exact only to a cell, and depends on the order in which the rows were first laid out.
        driver.chat.transcript.styles.scrollbar_visibility = "hidden"

    with asyncio.Runner() as loop:
        app, chat = Satchel(theme), loop.run(open_chat(stack := AsyncExitStack()))
        app.run = lambda **options: loop.run(app.run_async(**options))  # on the loop that opened the store
        try:
            assert snap_compare(app, terminal_size=size, run_before=settle)
        finally:
            loop.run(stack.aclose())
