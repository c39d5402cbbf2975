"""Starts the chat or the tour in this terminal: a prompt first, and the rest behind it."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from agent.text.counter import counting_elsewhere
from store.preferences import chosen_theme
from tui.chat.app import Afterwards, Satchel
from tui.cli.collector import uncollected
from tui.launch import Launch
from tui.output import tell

if TYPE_CHECKING:
    from tui.chat.screen import Chat

Warn = Callable[[str], None]
Opener = Callable[[Launch, Warn], AbstractAsyncContextManager["Chat"]]


def run_chat(launch: Launch) -> None:
    _favour_the_keyboard()
    with counting_elsewhere():
        while asyncio.run(_show(launch, _chat, launch.choices.model)) == "tour":
            asyncio.run(_show(launch, _tour))


def run_demo(launch: Launch) -> None:
    _favour_the_keyboard()
    with counting_elsewhere():
        asyncio.run(_show(launch, _tour))


@asynccontextmanager
async def _chat(launch: Launch, warn: Warn) -> AsyncIterator["Chat"]:
    from tui.chat.screen import Chat
    from tui.workspace import open_workspace

    async with open_workspace(launch, warn, is_chat=True) as workspace:
        yield (chat := Chat(workspace, await workspace.first_conversation()))
        if (journal := chat.controller.lead.journal).is_stored:
            tell(f"Saved. To go on: satchel --resume {journal.id}")


def _tour(launch: Launch, warn: Warn) -> AbstractAsyncContextManager["Chat"]:
    from tui.demo.tour import open_tour

    return open_tour(launch)


async def _show(launch: Launch, opener: Opener, model: str = "") -> Afterwards:
    app = Satchel(await chosen_theme(tell) or launch.theme, model)
    async with AsyncExitStack() as stack:
        _quit_on_sigterm(app, stack)
        opening = asyncio.create_task(_open(app, launch, opener, stack))
        try:
            await app.run_async()
        finally:
            opening.cancel()
            if unsent := app.opening.unsent:
                tell(f"This was not sent:\n{unsent}")
            with suppress(asyncio.CancelledError):
                await opening
    if app.return_code:  # Textual reports a crash and then returns, as if all were well
        sys.exit(app.return_code)
    return app.return_value


async def _open(app: Satchel, launch: Launch, opener: Opener, stack: AsyncExitStack) -> None:
    """What goes wrong here ends the app, and is reported on the terminal as any command's error is."""

    async def close(chat: "Chat") -> None:
        chat.workspace.database.on_wait = tell
        await chat.close()

    try:
        await app.has_drawn.wait()
        with uncollected():
            await asyncio.to_thread(import_module, "tui.chat.screen")
            chat = await stack.enter_async_context(opener(launch, app.warn))
    except Exception:
        app.exit()
        raise
    stack.push_async_callback(close, chat)
    app.call_later(app.open, chat)


def _quit_on_sigterm(app: Satchel, stack: AsyncExitStack) -> None:
    """As Ctrl+Q does, so the terminal is restored and the draft is kept."""
    loop = asyncio.get_running_loop()

    def terminate(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once
        loop.call_soon_threadsafe(lambda: app.exit(return_code=128 + number))

    stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, terminate))


def _favour_the_keyboard() -> None:
    """A key press crosses threads several times, each time waiting for any thread that imports an SDK."""
    sys.setswitchinterval(0.0005)
