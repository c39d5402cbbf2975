import asyncio
import time

import pytest

from agent.tools.search.pace import Pace, RateLimited


async def test_parallel_requests_keep_their_distance():
    pace, began = Pace(0.05), time.monotonic()

    async def request():
        async with pace.turn():
            return time.monotonic() - began

    starts = await asyncio.gather(*(request() for _ in range(4)))
    assert all(start >= 0.049 * place for place, start in enumerate(sorted(starts)))


async def test_requests_resume_when_the_wait_is_over():
    pace = Pace(0)
    with pytest.raises(RateLimited):
        async with pace.turn():
            raise RateLimited(0.01)
    await asyncio.sleep(0.02)
    with pytest.raises(LookupError):
        async with pace.turn():
            raise LookupError("the request ran")
