"""What the chat has open and running. Every action gets this."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from agent.conversation import Conversation
from tui.chat.attachments import Attachments
from tui.chat.consent import ask_consent
from tui.chat.runner import Runner
from tui.chat.startup import Startup
from tui.chat.view import View
from tui.workspace import Workspace

if TYPE_CHECKING:
    from agent.research.lead import Lead


class Controller:
    def __init__(self, workspace: Workspace, conversation: Conversation, view: View) -> None:
        self.workspace, self.view = workspace, view
        self.lead = conversation  # the one that is open
        self.conversation = conversation  # the one on screen: the lead, or one of its workers
        self.startup = Startup(workspace, view, lambda: self.conversation)
        self.runner = Runner(view, self.startup.ready, self.send)
        self.attachments = Attachments(view.show_attachments)
        self.run_lead: Lead | None = None  # of the research run that is under way
        workspace.servers.consent.ask = partial(ask_consent, view)

    def open(self, conversation: Conversation) -> None:
        left, self.lead = self.lead, conversation
        if left.background.is_busy:
            self.view.app.run_worker(self._close_once_judged(left))
        else:
            self.workspace.close(left)
        self.look_at(conversation)
        self.startup.connect()
        self.startup.index(anew=True)

    async def _close_once_judged(self, left: Conversation) -> None:
        await left.background.finished()
        if left is not self.lead:
            with suppress(KeyError):  # it was opened and left again meanwhile
                self.workspace.close(left)

    def look_at(self, conversation: Conversation) -> None:
        if conversation is not self.conversation:
            self.conversation = conversation
            self.view.show(conversation)

    def submit(self, text: str) -> None:
        """During a turn, the text waits for the next step of the conversation on screen."""
        if not self.runner.is_busy:
            self.send(text)
        elif self.attachments.named(text):
            self.view.give_back(text)
            self.view.say("A file goes with a question. Send this when the turn has ended.", "warning")
        else:
            (self.conversation if self.conversation.log.open_turn else self.lead).queue(text)

    def send(self, text: str, *, replace_last: bool = False) -> None:
        async def turn() -> None:
            from agent.loop import take_turn
            from agent.sending.role import Role

            attached = await self.attachments.of(text, self.lead.log.turns[-1] if replace_last else None)
            await take_turn(Role(self.lead), text, replace_last=replace_last, attached=attached)

        self.run(turn, text)

    def run(self, work: Callable[[], Awaitable[object]], question: str = "") -> None:
        """Starts work that may call a model. Esc stops it. An unanswered `question` returns to the prompt."""
        self.runner.require_idle()
        self.look_at(self.lead)
        self.runner.start(self.lead, work, question)

    async def stop(self) -> None:
        self.startup.cancel()
        self.runner.stop()
        with self.workspace.database.impatiently():
            await asyncio.shield(self.runner.finished())


Action = Callable[[Controller, str], Awaitable[None]]  # gets what followed the command's name
