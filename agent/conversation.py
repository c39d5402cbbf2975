"""A live conversation: its log, the journal that stores it, and what it is being sent with."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine, Sequence
from dataclasses import replace
from datetime import date
from typing import Any, Protocol

from agent.accounting.cache import PromptCache
from agent.accounting.calibration import Calibration
from agent.accounting.limits import Limits
from agent.accounting.ruler import Ruler
from agent.background import Background
from agent.embedding.embedder import Embedder
from agent.errors import SatchelError
from agent.events import Changed, Event, Logged, Sending
from agent.evidence.attachments import as_it_would_start, attaching
from agent.evidence.lookups import Lookups
from agent.evidence.turn_end import closing_entries
from agent.history.blobs import Blob
from agent.history.checks import TurnEnd
from agent.history.entries import Entry, Notice, Question, Reply, RequestRecord, Result, Sent, Setup, Summary
from agent.history.log import Log
from agent.history.manifests import Trace, compress, traces
from agent.history.messages import ToolSchema
from agent.history.turns import Turn
from agent.model_pool import ModelPool
from agent.planning.instructions import research_instructions
from agent.planning.plan import Situation
from agent.providers.base import TextDelta
from agent.providers.names import cheapest_model
from agent.settings import Choices, Settings
from agent.text.unicode import mended
from agent.tools.toolbox import Toolbox


class Journal(Protocol):
    """Where a conversation is stored."""

    id: str
    title: str
    created: float

    @property
    def is_stored(self) -> bool: ...

    async def append(self, position: int, entries: Sequence[Entry]) -> None:
        """Stores all of the entries, or none. A Reply or a TurnEnd replaces the partial answer.

        If it is cancelled, it stores none and raises, or else it had stored all and returns.
        """

    async def read_blob(self, blob: Blob) -> bytes: ...

    async def save_partial(self, text: str) -> None: ...

    async def save_calibration(self, model: str, calibration: Calibration) -> None: ...


Subscriber = Callable[[Event], None]
_SLOW_TO_STORE = 100_000  # tokens


class Conversation:
    """Only it changes its state, and it tells its subscribers of every change."""

    def __init__(
        self, log: Log, journal: Journal, models: ModelPool, choices: Choices, embedder: Embedder
    ) -> None:
        self.log = log
        self.journal = journal
        self.models = models
        self._prompt_cache = PromptCache()
        self.embedder = embedder
        self.background = Background()
        self.reserving = asyncio.Lock()  # so that two requests never count on the same money
        self.reservations: set[asyncio.Future[None]] = set()  # each ends when its request does
        self.access = log.access  # what its tools were made from; logged with the next turn
        self.lookups = Lookups(log, self.record, self._is_from_web)
        self._toolbox = Toolbox()
        self._choices = choices  # ahead of the log, so that a switch takes effect before it is stored
        self._partial = self._streamed = ""  # a failed attempt's words stand until the next has its own
        self._last_sent: Sequence[Sent] = ()
        self._queued: list[str] = []
        self._subscribers: list[Subscriber] = []
        self._writing = asyncio.Lock()
        self._unstored: list[Entry] = []  # what was paid for or fetched while the store was failing

    def subscribe(self, subscriber: Subscriber) -> Callable[[], None]:
        """Returns the function that ends the subscription."""
        self._subscribers.append(subscriber)
        return lambda: self._subscribers.remove(subscriber)

    def announce(self, event: Event) -> None:
        match event:
            case Sending():
                self._streamed = ""
            case TextDelta(text=text):
                self._partial = self._streamed = self._streamed + text
        for subscriber in tuple(self._subscribers):
            subscriber(event)

    @property
    def partial(self) -> str:
        """The answer that is streaming now."""
        return self._partial

    @property
    def last_sent(self) -> Sequence[Sent]:
        """What the latest request carried."""
        return self._last_sent

    @property
    def choices(self) -> Choices:
        return self._choices

    @choices.setter
    def choices(self, choices: Choices) -> None:
        self._choices = choices
        self.announce(Changed())

    @property
    def toolbox(self) -> Toolbox:
        return self._toolbox

    @toolbox.setter
    def toolbox(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self.announce(Changed())

    def _is_from_web(self, result: Result) -> bool:
        traits = self.toolbox.traits.get(result.call.name)
        return traits is not None and traits.is_shared

    @property
    def queued(self) -> tuple[str, ...]:
        """What the user has typed for the running turn's next step."""
        return tuple(self._queued)

    def queue(self, text: str) -> None:
        self._queued.append(mended(text))
        self.announce(Changed())

    def take_queued(self) -> str:
        text, self._queued = "\n\n".join(self._queued), []
        if text:
            self.announce(Changed())
        return text

    async def recover(self, partial: str) -> None:
        """On reopening: closes a turn that a killed process left, with the answer that it was streaming."""
        self._partial = partial
        await self.close_turn(Notice("Satchel ended during this turn. Nothing was sent again."))
        await asyncio.to_thread(self._recall_last_request)

    def _recall_last_request(self) -> None:
        """The next record builds on it, and the provider may still have it cached."""
        answers = (trace for trace in traces(self.log.requests) if trace.record.purpose == "answer")
        for trace in deque(answers, maxlen=1):
            self._last_sent = trace.sent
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
    def ruler(self) -> Ruler:
        return Ruler(self.choices.model, self.models.scale(self.choices.model))

    @property
    def summary_model(self) -> str:
        return self.settings.summary_model or cheapest_model(self.choices.model)

    @property
    def setup(self) -> Setup:
        """The logged one for as long as the tools are the same, so that the cached prefix is too."""
        return self.setup_for(self.toolbox)

    def setup_for(self, toolbox: Toolbox) -> Setup:
        logged = self.log.setup
        if logged.instructions and self.log.open_turn:
            return logged
        if logged.instructions and logged.tools == self._schemas(toolbox):
            return replace(logged, servers=toolbox.servers)
        return self._new_setup(toolbox)

    @property
    def fresh_setup(self) -> Setup:
        return self._new_setup(self.toolbox)

    def _new_setup(self, toolbox: Toolbox) -> Setup:
        advice = (traits.advice for traits in toolbox.traits.values())
        instructions = research_instructions(advice, self.settings.instructions)
        return Setup(instructions, self._schemas(toolbox), toolbox.servers)

    def _schemas(self, toolbox: Toolbox) -> tuple[ToolSchema, ...]:
        if self.models.takes_images(self.choices.model):
            return toolbox.schemas
        useless = {name for name, traits in toolbox.traits.items() if traits.shows_images}
        return tuple(schema for schema in toolbox.schemas if schema.name not in useless)

    @property
    def prompt_cache(self) -> PromptCache:
        """Tools come first in a request, so nothing is cached for other tools than the logged ones."""
        return self._prompt_cache if self.setup.tools == self.log.setup.tools else PromptCache()

    def situation(
        self, draft: str = "", *, replacing_last: bool = False, attached: Sequence[Result] = ()
    ) -> Situation:
        """For the next request: the open turn's next step, or else a new turn that asks `draft`.

        It may load the vocabulary and the price table, so call it off the UI loop.
        """
        log, turns = self.log, tuple(self.log.turns[: -1 if replacing_last else None])
        summaries = [each for each in self.log.summaries if each[1].through <= len(turns)]
        if not turns or turns[-1].is_answered:
            question = Question(draft, date.today().isoformat())
            turn = Turn(len(turns) + 1, len(log.entries), question)
            turns = (*turns, as_it_would_start(turn, attaching(log, attached), self.limits))
        position, summary = summaries[-1] if summaries else (-1, None)
        return Situation(
            self.setup_for(self.toolbox.given(attached)),
            turns,
            self.choices,
            self.limits,
            summary=summary,
            summary_position=position,
            summary_is_wanted=any(version.origin != "fold" for _, version in summaries),
            steered=frozenset(log.steered - {len(log.turns)} if replacing_last else log.steered),
            native_from=log.native_from,
            has_images=log.has_images or any(each.images for each in attached),
            scale=self.models.scale(self.choices.model),
            cache=self.settings.cache,
            cache_key=self.journal.id,
            base_url=self.settings.base_url,
        )

    async def record(self, *entries: Entry) -> None:
        """Stores the entries, then logs them. A stop cannot come between the two."""
        if any(isinstance(entry, Result) and entry.tokens > _SLOW_TO_STORE for entry in entries):
            await self._record(entries)  # a stop gives it up, rather than wait for seconds
        elif entries:
            await _unstoppable(self._record(entries))

    async def record_if(self, holds: Callable[[], bool], *entries: Entry) -> None:
        """`holds` is asked once every earlier write has landed."""
        await _unstoppable(self._record(entries, holds))

    async def record_request(self, trace: Trace, *then: Entry) -> None:
        """Logs a request that was paid for, together with what came of it."""
        record, manifest = trace.record, tuple(trace.sent)
        if record.purpose == "answer":
            self.prompt_cache.remember(trace, record.sent_at)
            record = replace(record, manifest=compress(manifest, self._last_sent))
            self._last_sent = manifest
        else:
            record = replace(record, manifest=manifest)
        await self.record(record, *then)

    async def close_turn(self, *then: Entry) -> None:
        """Ends the open turn, if there is one: finished, stopped, failed, or left by a killed process."""
        await _unstoppable(self._close_turn(then))

    async def _record(self, entries: Sequence[Entry], holds: Callable[[], bool] = lambda: True) -> None:
        async with self._writing:
            if holds():
                await self._store(entries)

    async def _close_turn(self, then: Sequence[Entry]) -> None:
        async with self._writing:  # held throughout, so that a turn is never closed twice
            if self._unstored:
                await self._store(())
            if self.log.open_turn:
                *entries, end = await asyncio.to_thread(
                    lambda: closing_entries(self.log, self.limits, self.partial, embedder=self.embedder)
                )
                await self._store([*entries, *then, end])

    async def _store(self, new: Sequence[Entry]) -> None:
        entries, self._unstored = [*self._unstored, *new], []
        try:
            await self.journal.append(len(self.log.entries), entries)
        except asyncio.CancelledError:
            self._unstored = entries[: len(entries) - len(new)]
            raise
        except SatchelError:
            self._unstored = [e for e in entries if isinstance(e, RequestRecord | Reply | Result | Summary)]
            raise
        for entry in entries:
            if isinstance(entry, Setup) and replace(entry, servers=self.log.setup.servers) != self.log.setup:
                self._prompt_cache = PromptCache()
            self.log.append(entry)
            if isinstance(entry, Reply | TurnEnd):
                self._partial = ""
        for entry in entries:
            self.lookups.hear(entry)
            self.announce(Logged(entry))

    async def narrate(self, work: Coroutine[Any, Any, object]) -> AsyncGenerator[Event, None]:
        """Runs `work` and yields its events. Closing the stream, or cancelling its reader, stops the work."""
        events: asyncio.Queue[Event | None] = asyncio.Queue()
        unsubscribe = self.subscribe(events.put_nowait)
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while event := await events.get():
                yield event
        finally:
            task.cancel()
            await asyncio.wait([task])
            async with self._writing:  # a write that outlived the stop must land first
                unsubscribe()
            if not task.cancelled():
                task.result()


async def _unstoppable(write: Coroutine[Any, Any, None]) -> None:
    task = asyncio.create_task(write)
    # After a stop nobody awaits it. Its failure is met again, and reported, by the next write.
    task.add_done_callback(lambda done: done.cancelled() or done.exception())
    await asyncio.shield(task)
