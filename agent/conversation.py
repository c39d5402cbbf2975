"""A live conversation: its log, the journal that stores it, and what it is being sent with."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine, Sequence
from datetime import date
from typing import Any, Protocol

from agent.accounting.cache import PromptCache
from agent.accounting.calibration import Calibration
from agent.accounting.limits import Limits
from agent.errors import SatchelError
from agent.events import Event, Logged
from agent.evidence.turn_end import closing_entries
from agent.history.checks import TurnEnd
from agent.history.entries import Choices, Entry, Question, Reply, RequestRecord, Result, Sent, Setup, Summary
from agent.history.log import Log
from agent.history.manifests import traces
from agent.history.turns import Turn
from agent.model_pool import ModelPool
from agent.planning.instructions import research_instructions
from agent.planning.plan import Situation
from agent.providers.names import cheapest_model
from agent.settings import Settings
from agent.tools.toolbox import Toolbox


class Journal(Protocol):
    """Where a conversation is stored."""

    id: str

    async def append(self, position: int, entries: Sequence[Entry]) -> None:
        """Stores all of the entries, or none. A Reply or a TurnEnd replaces the partial answer."""

    async def save_partial(self, text: str) -> None: ...

    async def save_calibration(self, model: str, calibration: Calibration) -> None: ...


def _unheard(event: Event) -> None:
    pass


class Conversation:
    def __init__(
        self, log: Log, journal: Journal, models: ModelPool, toolbox: Toolbox, choices: Choices
    ) -> None:
        self.log = log
        self.journal = journal
        self.models = models
        self.toolbox = toolbox
        self.choices = choices  # ahead of the log, so that a switch takes effect before it is stored
        self.partial = ""  # the answer that is streaming now
        self.prompt_cache = PromptCache()
        self.last_sent: Sequence[Sent] = ()
        self.emit: Callable[[Event], None] = _unheard
        self._writing = asyncio.Lock()
        self._unstored: list[Entry] = []  # what was paid for or fetched while the store was failing

    def recall_last_request(self) -> None:
        """After a restart: the next record builds on it, and the provider may still have it cached."""
        answers = (trace for trace in traces(self.log.requests) if trace.record.purpose == "answer")
        for trace in deque(answers, maxlen=1):
            self.last_sent = trace.sent
            is_recent = time.time() - trace.record.sent_at < 12 * 3_600  # no cache lives longer
            if is_recent and self.setup == self.log.setup:
                self.prompt_cache.remember(trace, trace.record.sent_at)

    @property
    def settings(self) -> Settings:
        return self.models.settings

    @property
    def limits(self) -> Limits:
        return self.models.limits(self.choices.model)

    @property
    def summary_model(self) -> str:
        return self.settings.summary_model or cheapest_model(self.choices.model)

    @property
    def setup(self) -> Setup:
        """The logged one for as long as the tools are the same, so that the cached prefix is too."""
        tools = self.toolbox.schemas
        if self.log.setup.instructions and self.log.setup.tools == tools:
            return self.log.setup
        return Setup(research_instructions([tool.name for tool in tools], self.settings.instructions), tools)

    def situation(self, draft: str = "") -> Situation:
        """For the next request: the open turn's next step, or else a new turn that asks `draft`.

        It may load the vocabulary and the price table, so call it off the UI loop.
        """
        log, turns, summaries = self.log, tuple(self.log.turns), tuple(self.log.summaries)
        if not turns or turns[-1].is_answered:
            turns = (
                *turns,
                Turn(len(turns) + 1, len(log.entries), Question(draft, date.today().isoformat())),
            )
        position, summary = summaries[-1] if summaries else (-1, None)
        return Situation(
            self.setup,
            turns,
            self.choices,
            self.limits,
            summary=summary,
            summary_position=position,
            summary_is_wanted=any(version.origin != "fold" for _, version in summaries),
            steered=frozenset(log.steered),
            native_from=log.native_from,
            scale=self.models.scale(self.choices.model),
            cache=self.settings.cache,
            cache_key=self.journal.id,
            base_url=self.settings.base_url,
        )

    async def record(self, *entries: Entry) -> None:
        """Stores the entries, then logs them. A stop cannot come between the two."""
        if entries:
            await asyncio.shield(self._record(entries))

    async def close_turn(self, *then: Entry) -> None:
        """Ends the open turn, if there is one: finished, stopped, failed, or left by a killed process."""
        await asyncio.shield(self._close_turn(then))

    async def _record(self, entries: Sequence[Entry]) -> None:
        async with self._writing:
            await self._store(entries)

    async def _close_turn(self, then: Sequence[Entry]) -> None:
        async with self._writing:  # held throughout, so that a turn is never closed twice
            if self._unstored:
                await self._store(())
            if self.log.open_turn:
                *entries, end = await asyncio.to_thread(
                    lambda: closing_entries(self.log, self.limits, self.partial)
                )
                await self._store([*entries, *then, end])

    async def _store(self, new: Sequence[Entry]) -> None:
        entries, self._unstored = [*self._unstored, *new], []
        try:
            await self.journal.append(len(self.log.entries), entries)
        except SatchelError:
            self._unstored = [e for e in entries if isinstance(e, RequestRecord | Reply | Result | Summary)]
            raise
        for entry in entries:
            self.log.append(entry)
            if isinstance(entry, Reply | TurnEnd):
                self.partial = ""
        for entry in entries:
            self.emit(Logged(entry))

    async def narrate(self, work: Coroutine[Any, Any, object]) -> AsyncGenerator[Event, None]:
        """Runs `work` and yields its events. Closing the stream, or cancelling its reader, stops the work."""
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        self.emit = events.put_nowait
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                yield event
        finally:
            task.cancel()
            await asyncio.wait([task])
            async with self._writing:  # a write that outlived the stop must land first
                self.emit = _unheard
            if not task.cancelled():
                task.result()
