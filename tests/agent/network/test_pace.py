import asyncio
import time
from email.utils import formatdate

import pytest

from agent.network.pace import Pace, RateLimited, retry_after


async def now():
    return time.monotonic()


async def test_all_who_name_a_service_keep_their_distance():
    began = time.monotonic()
    starts = await asyncio.gather(*(Pace("a", 0.05).run(now) for _ in range(4)))
    assert all(start - began >= 0.049 * place for place, start in enumerate(sorted(starts)))


async def test_a_short_limit_is_waited_out_once():
    times = []

    async def refused():
        times.append(time.monotonic())
        raise RateLimited(0.05)

    with pytest.raises(RateLimited):
        await Pace("a", 0, patience=1).run(refused)
    assert len(times) == 2 and times[1] - times[0] >= 0.05


async def test_during_a_long_limit_nothing_is_sent_and_the_remedy_is_repeated():
    async def refused():
        raise RateLimited(36_000, "Get a key.")

    for request in (refused, now):
        with pytest.raises(RateLimited, match=r"10 hours\. Get a key"):
            await Pace("a", 0, patience=1).run(request)
    assert await Pace("b", 0).run(now)


def test_retry_after_is_a_number_or_a_date():
    assert [retry_after(each) for each in ("7", "1.5", "", "soon", "9" * 400)] == [7, 1.5, 30, 30, 86_400]
    assert 100 < retry_after(formatdate(time.time() + 120, usegmt=True)) <= 120
