"""Starts the chat or the tour in this terminal."""

import asyncio
import sys

from agent.text.counter import counting_elsewhere
from tui.chat.app import Afterwards, Satchel
from tui.chat.screen import Chat
from tui.launch import Launch
from tui.output import tell
from tui.workspace import open_workspace


def run_chat(launch: Launch) -> None:
    _favour_the_keyboard()
    with counting_elsewhere():
        while asyncio.run(_chat(launch)) == "tour":
            asyncio.run(_tour(launch))


def run_demo(launch: Launch) -> None:
    _favour_the_keyboard()
    with counting_elsewhere():
        asyncio.run(_tour(launch))


async def _chat(launch: Launch) -> Afterwards:
    async with open_workspace(launch, tell) as workspace:
        chat = Chat(workspace, await workspace.first_conversation())
        afterwards = await _show(chat)
        if (journal := chat.controller.lead.journal).is_stored:
            tell(f"Saved. To go on: satchel --resume {journal.id}")
        return afterwards


async def _tour(launch: Launch) -> None:
    from tui.demo.tour import open_tour

    async with open_tour(launch) as tour:
        await _show(tour)


async def _show(chat: Chat) -> Afterwards:
    try:
        return await Satchel(chat).run_async()
    finally:
        chat.workspace.database.on_wait = tell
        await chat.close()


def _favour_the_keyboard() -> None:
    """A key press crosses threads several times, each time waiting for any thread that imports an SDK."""
    sys.setswitchinterval(0.0005)
