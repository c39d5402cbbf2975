"""Runs the real chat under Pilot."""

import asyncio
from contextlib import asynccontextmanager
from itertools import zip_longest

from textual import events
from textual.widgets import Input, TextArea

from store.conversations import Conversations
from store.database import open_database
from tests.support import launch
from tui.chat.app import Satchel
from tui.chat.screen import Chat
from tui.workspace import open_workspace


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app, self.chat = pilot, pilot.app, pilot.app.chat

    @property
    def log(self):
        return self.chat.conversation.log

    @property
    def lines(self):
        """What is on the screen."""
        update = self.app.screen._compositor.render_full_update()
        return ["".join(strip.text for strip in line) for line in update.strips]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def notices(self):
        return [notification.message for notification in self.app._notifications]

    async def until(self, condition):
        for tries in range(1, 160):
            if condition():
                return
            await asyncio.sleep(min(0.03 * tries, 0.15))  # looking costs as much as drawing
        raise AssertionError(f"It never happened. {self.notices} The screen:\n{self.text}")

    async def see(self, *texts):
        await self.until(lambda: all(map(self.text.__contains__, texts)))

    async def told(self, text):
        await self.until(lambda: any(text in notice for notice in self.notices))

    async def press(self, *keys):
        """Pilot waits for the app to fall idle after each key. Within a typed word there is no need."""
        for key, following in zip_longest(keys, keys[1:], fillvalue=""):
            if len(key) == len(following) == 1 and key.isalnum() and self._is_typing:
                self.app.post_message(events.Key(key, key))
            else:
                await self.pilot.press(key)

    @property
    def _is_typing(self):
        return isinstance(self.app.focused, Input | TextArea)

    async def enter(self, text):
        self.chat.composer.fill(text)
        await self.press("enter")

    async def ask(self, text):
        """Sends, and waits for the turn's end."""
        entries = len(self.log.entries)
        await self.enter(text)
        await self.until(lambda: len(self.log.entries) > entries and not self.chat.runner.is_busy)

    async def click(self, text):
        await self.see(text)
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        widget, region = self.app.get_widget_at(line.index(text), y)
        await self.pilot.click(widget, (line.index(text) - region.x, y - region.y))

    async def forecast(self):
        await self.until(lambda: self.chat.forecaster.is_current)
        return self.chat.forecaster.figures.forecasts[self.chat.conversation.choices.policy]


@asynccontextmanager
async def driving(chat, size=(140, 45)):
    app = Satchel(chat.workspace.remembered.get("theme") or chat.workspace.launch.theme)
    async with app.run_test(size=size) as pilot:
        try:
            await app.open(chat)
            await pilot.pause()
            yield Driver(pilot)
        finally:
            await chat.close()


@asynccontextmanager
async def chatting(server, entries=(), size=(140, 45), config=None, **options):
    """With `entries`, the chat resumes a conversation that holds them."""
    if entries:
        async with open_database(print) as database:
            options["resume"] = (await Conversations(database).add("Stored", entries)).id
    async with (
        open_workspace(config or launch(server, **options), print, is_chat=True) as workspace,
        driving(Chat(workspace, await workspace.first_conversation()), size) as driver,
    ):
        yield driver
