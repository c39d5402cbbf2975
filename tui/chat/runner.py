"""Runs one turn or fold at a time, and draws its events."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import TYPE_CHECKING

from agent.errors import SatchelError
from agent.events import Event, Folding, Logged, Retrying, Sending
from agent.history.entries import Question, Reply, RequestRecord, Result, Summary
from agent.providers.base import TextDelta, ThinkingDelta
from tui.wording import folding

if TYPE_CHECKING:
    from tui.chat.screen import Chat


class Runner:
    def __init__(self, chat: "Chat") -> None:
        self._chat = chat
        self._task: asyncio.Task[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def require_idle(self) -> None:
        if self.is_busy:
            raise SatchelError("A turn is running.", "Wait for it, or press Esc to stop it.")

    def start(self, events: Callable[[], AsyncGenerator[Event, None]], question: str = "") -> None:
        """If `question` does not make it into the log, it goes back into the prompt."""
        self.require_idle()
        self._chat.status.say("Starting")
        self._task = asyncio.create_task(self._run(events, question))

    def stop(self) -> None:
        # Only once: a second cancellation would interrupt the closing of the turn.
        if self._task and not self._task.cancelling():
            self._task.cancel()

    async def finished(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    async def _run(self, events: Callable[[], AsyncGenerator[Event, None]], question: str) -> None:
        chat = self._chat
        log, start = chat.conversation.log, len(chat.conversation.log.entries)

        def is_logged() -> bool:
            return bool(log.turns) and log.turns[-1].position >= start

        try:
            await chat.startup.ready()
            async with aclosing(events()) as stream:
                async for event in stream:
                    self._draw(event)
        except Exception as error:  # even a bug must not take the chat, and the draft, down with it
            is_in_transcript = isinstance(error, SatchelError) and is_logged() and not log.open_turn
            if not is_in_transcript:
                chat.complain(error)
        finally:
            if chat.is_attached:
                self._settle("" if is_logged() else question)

    def _settle(self, unsent: str) -> None:
        chat = self._chat
        if unsent:
            chat.composer.fill("\n".join(filter(None, [unsent, chat.composer.text])))
        chat.forecaster.figures.sending = None
        chat.status.say()
        chat.changed()

    def _draw(self, event: Event) -> None:
        chat = self._chat
        match event:
            case TextDelta(text=text):
                chat.transcript.stream(text)
            case ThinkingDelta(text=text):
                chat.transcript.think(text)
            case Sending(plan=plan):
                chat.forecaster.figures.sending = plan
                chat.transcript.discard_stream()
                chat.status.say("Answering" if plan.request.tools_allowed else "Out of steps: answering")
                chat.forecaster.refresh()
            case Retrying():
                chat.status.count_down(event)
            case Folding():
                chat.status.say(folding(event))
            case Logged(entry=Question()):
                chat.catch_up()
                chat.drafts.save_soon(0)
            case Logged(entry=RequestRecord()):
                chat.forecaster.figures.sending = None
            case Logged(entry=Reply(message=message)) if message.calls:
                chat.status.say("Running " + ", ".join(dict.fromkeys(call.name for call in message.calls)))
                chat.changed()
            case Logged(entry=Result() | Summary()):
                chat.changed()
            case Logged():
                chat.transcript.sync()
