"""Runs one turn or fold at a time, and says on the status line what it is doing."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from itertools import takewhile

from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Event, Folding, FromWorker, Logged, Retrying, Sending, Stalled
from agent.history.entries import Notice, Reply, Withdrawal
from agent.history.log import Log
from agent.history.runs import Delegation
from agent.history.tables import RowChange, Table
from tui.chat.view import Voice
from tui.wording import folding, stalled


class Runner:
    def __init__(
        self, voice: Voice, ready: Callable[[], Awaitable[None]], send: Callable[[str], None]
    ) -> None:
        self._voice, self._ready, self._send = voice, ready, send
        self._task: asyncio.Task[None] | None = None
        self._has_succeeded = False

    @property
    def is_busy(self) -> bool:
        return self._task is not None and not self._task.done()

    def require_idle(self) -> None:
        if self.is_busy:
            raise SatchelError("A turn is running.", "Wait for it, or press Esc to stop it.")

    def start(self, conversation: Conversation, work: Callable[[], Awaitable[object]], question: str) -> None:
        self.require_idle()
        self._voice.status.say("Starting")
        start, self._has_succeeded = len(conversation.log.entries), False
        self._task = asyncio.create_task(self._run(conversation, work))
        self._task.add_done_callback(lambda _: self._settle(conversation, start, question))

    def stop(self) -> None:
        # Only once: a second cancellation would interrupt the closing of the turn.
        if self._task and not self._task.cancelling():
            self._task.cancel()

    async def finished(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    async def _run(self, conversation: Conversation, work: Callable[[], Awaitable[object]]) -> None:
        async def when_ready() -> None:
            await self._ready()
            await work()

        start = len(conversation.log.entries)
        try:
            async with aclosing(conversation.narrate(when_ready())) as events:
                async for event in events:
                    self._tell(event)
            self._has_succeeded = True
        except Exception as error:  # even a bug must not take the chat, and the draft, down with it
            if not _is_in_transcript(error, conversation.log, start):
                self._voice.complain(error)

    def _settle(self, conversation: Conversation, start: int, question: str) -> None:
        """What was queued too late for a step is the next question, unless the turn stopped or failed."""
        last = conversation.log.turns[-1] if conversation.log.turns else None
        is_asked = self._has_succeeded or (last and last.position >= start and last.question.text in question)
        queued = conversation.take_queued()
        self._voice.status.say()
        if self._has_succeeded and queued:
            self._send(queued)
        elif unsent := "\n".join(filter(None, ["" if is_asked else question, queued])):
            self._voice.give_back(unsent)

    def _tell(self, event: Event) -> None:
        status = self._voice.status
        match event:
            case Sending(plan=plan):
                status.say("Answering" if plan.request.tools_allowed else "Answering, with no more tools")
            case Retrying():
                status.count_down(event)
            case Stalled(seconds=seconds):
                status.say(stalled(event), style="$text-warning") if seconds else status.say("Answering")
            case Folding():
                status.say(folding(event))
            case Logged(entry=Delegation()) | FromWorker(event=Sending()):
                status.say("Researching", "F7 watches a worker · /write-up · Esc stops")
            case Logged(entry=Table() | RowChange()):
                status.say("Filling the table", "/table shows it · Esc stops")
            case Logged(entry=Reply(message=message)) if message.calls:
                status.say("Running " + ", ".join(dict.fromkeys(call.name for call in message.calls)))


def _is_in_transcript(error: Exception, log: Log, start: int) -> bool:
    """It was logged since `start`, in a turn that has not been taken back."""
    new = log.entries[start:]
    since_withdrawal = takewhile(lambda entry: not isinstance(entry, Withdrawal), reversed(new))
    return Notice(str(error), "error") in since_withdrawal
