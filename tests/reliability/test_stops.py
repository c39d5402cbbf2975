import asyncio
from itertools import count

import pytest

from agent.events import Logged
from agent.history.entries import RequestRecord, Result
from agent.providers.base import TextDelta, ThinkingDelta
from tests.fakes.server import Reply
from tests.scripted import ask_until, check_log, entries, researching, tool_texts
from tests.support import CLAUDE, ask, prose


async def test_a_stop_keeps_the_finished_call_and_ends_the_other(server):
    async with researching(server, model=CLAUDE) as chat:
        await ask_until(chat, "moth: hang 3", lambda e: isinstance(e, Logged) and isinstance(e.entry, Result))
        assert chat.pages.running == 0
        await ask(chat, "Hi")
    assert tool_texts(server.received[-1]) == [
        "The call was interrupted before it finished.",
        prose("moth", 3),
    ]
    assert (len(server.received), server.rejections) == (2, [])


@pytest.mark.parametrize(
    ("reply", "delta"), [({"text": "Half an"}, TextDelta), ({"thinking": "Hm"}, ThinkingDelta)]
)
async def test_a_stop_mid_stream_keeps_the_words_counts_the_cost_and_hangs_up(server, reply, delta):
    server.script = [Reply(**reply, ending="hang")]
    async with researching(server, model=CLAUDE) as chat:
        await ask_until(chat, "Hi", lambda event: isinstance(event, delta))
        assert await asyncio.to_thread(server.received[0].abandoned.wait, 5)
    assert chat.log.turns[0].answer == reply.get("text", "")
    assert all(step.reply.ending == "partial" for step in chat.log.turns[0].steps)
    assert entries(chat, RequestRecord)[0].cost > 0


class Tripwire:
    """Stops a turn as it makes its n-th wait on a thread or the store, or comes back from it."""

    def __init__(self, monkeypatch, journal):
        self.turn, self.left, self.stops = None, -1, 1
        monkeypatch.setattr(asyncio, "to_thread", self._around(asyncio.to_thread))
        for name in ("append", "save_calibration"):
            setattr(journal, name, self._around(getattr(journal, name)))

    def _around(self, wait):
        async def tripping(*arguments, **options):
            self._step()
            result = await wait(*arguments, **options)
            self._step()
            await asyncio.sleep(0)
            return result

        return tripping

    def _step(self):
        self.left -= 1
        if -self.stops < self.left <= 0:
            self.turn.cancel()


@pytest.mark.parametrize("stops", [1, 3], ids=["once", "again and again"])
async def test_a_stop_at_any_wait_leaves_a_valid_log_and_the_next_turn_works(server, monkeypatch, stops):
    async with researching(server, model=CLAUDE, policy="summary", budget=400) as chat:
        await ask(chat, "moth: 30")
        wire = Tripwire(monkeypatch, chat.journal)
        wire.stops = stops
        for wait in count(1, stops):
            wire.turn, wire.left = asyncio.create_task(ask(chat, "wasp: 30 2")), wait  # it folds first
            await asyncio.wait([wire.turn])
            is_past_the_end, wire.left = wire.left > 0, -stops
            assert wire.turn.cancelled() or wire.turn.result()
            if stops == 1:
                check_log(chat.log)
            await ask(chat, "moth: 30")
            assert len(chat.log.turns[-1].steps) == 2
            if is_past_the_end:
                break
    check_log(chat.log)
    assert wait > 40
    assert server.rejections == []
    async with researching(server, resume="") as reopened:
        assert reopened.log.entries == chat.log.entries
