import asyncio

import pytest

from agent.providers.base import TextDelta, ThinkingDelta
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.connections.batching import Batches
from agent.providers.readers.chat import ChatReader


def event(**delta):
    return {"choices": [{"delta": delta}]}


def batches(events):
    return Batches(events, ChatReader("model", 100, ToolNames(())))


async def test_what_arrives_together_is_joined_and_comes_before_a_failure():
    async def events():
        for each in (event(reasoning="H"), event(reasoning="m"), event(content="We"), event(content="irs")):
            yield each
        raise ConnectionError

    async with batches(events()) as stream:
        assert await stream.next() == [ThinkingDelta("Hm"), TextDelta("Weirs")]
        with pytest.raises(ConnectionError):
            await stream.next()


async def test_a_word_does_not_wait_for_the_next_and_leaving_closes_the_stream():
    closed = []

    async def events():
        try:
            yield event(content="We")
            await asyncio.Event().wait()
        finally:
            closed.append(True)

    async with batches(events()) as stream:
        assert await stream.next() == [TextDelta("We")]
    assert closed
