"""Starts the chat or the tour in this terminal."""

import asyncio
import signal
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
        while _afterwards(asyncio.run(_chat(launch))) == "tour":
            _afterwards(asyncio.run(_tour(launch)))


def run_demo(launch: Launch) -> None:
    _favour_the_keyboard()
    with counting_elsewhere():
        _afterwards(asyncio.run(_tour(launch)))


async def _chat(launch: Launch) -> Satchel:
    async with open_workspace(launch, tell) as workspace:
        chat = Chat(workspace, await workspace.first_conversation())
        app = await _show(chat)
        if (journal := chat.controller.lead.journal).is_stored:
            tell(f"Saved. To go on: satchel --resume {journal.id}")
        return app


async def _tour(launch: Launch) -> Satchel:
    from tui.demo.tour import open_tour

    async with open_tour(launch) as tour:
        return await _show(tour)


async def _show(chat: Chat) -> Satchel:
    """SIGTERM quits as Ctrl+Q does, so the terminal is restored and the draft is kept."""
    app, loop = Satchel(chat), asyncio.get_running_loop()

    def terminate(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once
        loop.call_soon_threadsafe(lambda: app.exit(return_code=128 + number))

    before = signal.signal(signal.SIGTERM, terminate)
    try:
        await app.run_async()
        return app
    finally:
        chat.workspace.database.on_wait = tell
        await chat.close()
        signal.signal(signal.SIGTERM, before)


def _afterwards(app: Satchel) -> Afterwards:
    """Textual reports a crash and then returns, as if all were well."""
    if app.return_code:
        sys.exit(app.return_code)
    return app.return_value


def _favour_the_keyboard() -> None:
    """A key press crosses threads several times, each time waiting for any thread that imports an SDK."""
    sys.setswitchinterval(0.0005)
