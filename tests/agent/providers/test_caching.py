import pytest

from agent.history.messages import AssistantMessage, ToolCall
from tests.agent.providers.talk import CLAUDE, GPT, answered, completion, every_api, request

LONG = "word " * 2000
ANSWER = AssistantMessage("An answer.")
with_breakpoints = pytest.mark.parametrize("model", [CLAUDE, GPT])


async def usage(provider, *messages, cache="5m", **options):
    return (await completion(provider, request(*messages, cache=cache, **options))).usage


@every_api
async def test_a_growing_request_reads_the_one_before(provider_for, model):
    first = await usage(provider_for(model), LONG)
    second = await usage(provider_for(model), LONG, ANSWER, "More")
    assert first.cached == 0
    assert second.cached == pytest.approx(first.input, abs=128)


@with_breakpoints
async def test_off_neither_reads_nor_writes(provider_for, model):
    bills = [await usage(provider_for(model), LONG, cache="off") for _ in range(2)]
    assert [(bill.cached, bill.cache_written) for bill in bills] == [(0, 0), (0, 0)]


@with_breakpoints
@pytest.mark.parametrize(("breakpoints", "cached"), [((), 2000), ((0,), 4000)])
async def test_a_rewritten_tail_falls_back_to_the_last_breakpoint(provider_for, model, breakpoints, cached):
    for tail in ("Before", "After"):
        bill = await usage(
            provider_for(model), LONG, ANSWER, tail, instructions=LONG, breakpoints=breakpoints
        )
    assert cached < bill.cached < cached + 500


@with_breakpoints
@pytest.mark.parametrize(("cache", "survives"), [("5m", False), ("1h", True)])
async def test_the_longer_lifetime_outlasts_a_pause(server, provider_for, model, cache, survives):
    await usage(provider_for(model), LONG, cache=cache)
    server.advance(45 * 60)
    assert bool((await usage(provider_for(model), LONG, cache=cache)).cached) == survives


async def test_a_step_with_many_calls_still_finds_the_cache(provider_for):
    wide = AssistantMessage("", tuple(ToolCall(f"c{number}", "search", "{}") for number in range(12)))
    await usage(provider_for(CLAUDE), LONG)
    assert (await usage(provider_for(CLAUDE), LONG, *answered(wide))).cached > 2000


async def test_the_last_step_writes_no_entry_that_nothing_would_read(provider_for):
    await usage(provider_for(CLAUDE), LONG, instructions=LONG)
    last = await usage(provider_for(CLAUDE), LONG, instructions=LONG, tools_allowed=False)
    assert (2000 < last.cached < 2500, last.cache_written) == (True, 0)
