"""Keys arrive in bursts, as from a held key or a slow link, with no pause for a screen to open or close."""

import asyncio
import os
import random

import pytest
from textual import events

from agent.history.entries import Summary
from tests.support import research
from tests.tui.driving import chatting
from tui.screens.dialogs import Confirm

ENTRIES = [*research(5, 5, 5), Summary("First.", 1), Summary("Second.", 2)]
KEYS = (
    *["enter", "escape"] * 3,
    *("up", "down", "left", "right", "tab", "shift+tab", "pagedown", "end", "space", "slash"),
    *("ctrl+r", "ctrl+d", "ctrl+s", *"bcdefnprtwy"),
)
SCREENS = {
    "Claims": "/claims",  # first, while the last answer still cites
    "Help": "/help",
    "SummaryScreen": "/summary",
    "Inspector": "/request",
    "Compare": "/compare",
    "Sources": "/sources",
    "Chats": "/chats",
    "ModelPicker": "/model",
    "Edit": "/edit",
    "Ask": "/budget",
    "Palette": "/theme",
}
SEEDS = range(int(os.environ.get("MASHING_SEEDS", "1")))


def burst(chat, *keys):
    for key in keys:
        chat.app.post_message(events.Key(key, key if len(key) == 1 else None))


def stack(chat):
    return [type(screen).__name__ for screen in chat.app.screen_stack[2:]]


async def close_all(chat):
    for _ in range(20):
        await chat.pilot.pause()
        if not stack(chat):
            return
        burst(chat, "y" if isinstance(chat.app.screen, Confirm) else "escape")
    raise AssertionError(f"Esc does not close {stack(chat)}")


@pytest.mark.parametrize("seed", SEEDS)
async def test_no_screen_crashes_or_sticks(server, seed):
    server.script, chance = lambda received: "Fine.", random.Random(seed)
    async with chatting(server, ENTRIES, size=(80, 24)) as chat:
        for name, command in SCREENS.items():
            await chat.chat.controller.stop()
            chat.chat.action_run(command)
            await chat.until(lambda name=name: stack(chat) == [name] or not chat.log.turns)
            for _ in range(3):
                burst(chat, *(key for key in chance.sample(KEYS, 3) for _ in range(chance.choice((1, 2, 5)))))
                await asyncio.sleep(0.01)
            await close_all(chat)
        assert chat.app.is_running
        assert not any("bug" in notice for notice in chat.notices)


async def test_a_held_key_opens_one_screen_and_closes_one(server):
    server.script = ["Folded."]
    async with chatting(server, ENTRIES, size=(80, 24)) as chat:
        chat.chat.composer.fill("Not yet")
        burst(chat, *["ctrl+l"] * 3)
        await chat.see("3 turns")
        assert stack(chat) == ["Chats"]
        for _ in range(8):
            burst(chat, "enter", "enter")
            await asyncio.sleep(0.03)
        await chat.until(lambda: not stack(chat))
        assert chat.chat.composer.text == "Not yet"
        burst(chat, "ctrl+o")
        await chat.see("Second.")
        burst(chat, "f", "f")
        await chat.see("most room")
        assert stack(chat) == ["SummaryScreen", "Ask"]
        burst(chat, "escape")
        await chat.until(lambda: stack(chat) == ["SummaryScreen"])


async def test_a_question_that_nobody_waits_for_closes_once_it_is_uncovered(server):
    async with chatting(server, size=(80, 24)) as chat:
        waiting = asyncio.create_task(Confirm("Below", "?").answer(chat.chat))
        await chat.see("Below")
        Confirm("Above", "?").open(chat.chat)
        waiting.cancel()
        await chat.see("Above")
        await chat.press("escape")
        await chat.until(lambda: not stack(chat))
