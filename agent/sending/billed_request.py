"""Every request to a model goes through `send`: the cap, visible retries, the price, and the record."""

import asyncio
import time
from base64 import b64encode
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace

from agent.accounting.prices import SEARCH_FEE, price
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Retrying
from agent.history.entries import Entry
from agent.history.manifests import Trace
from agent.history.messages import ToolOutput
from agent.history.request import Request
from agent.history.turns import Turn
from agent.providers.base import Completion, Provider, ProviderError, TextDelta, ThinkingDelta
from agent.providers.effort import nearest_level, thinks
from agent.sending.silence import Silence
from agent.spending.account import Need
from agent.spending.reserving import Grant, reserved

FIRST_BACKOFF = 1.0  # seconds; it doubles with each attempt


@dataclass(frozen=True, slots=True)
class Outgoing:
    request: Request
    trace: Trace
    attempts: int
    max_wait: float  # seconds; a server that asks for more is given up on
    need: Need
    ended_turn: Turn | None = field(default=None, kw_only=True)  # whose cap it is still under
    on_leaving: Callable[[], None] = lambda: None
    hear: Callable[[TextDelta | ThinkingDelta], None] = lambda delta: None
    entries: Callable[[Completion], Sequence[Entry]] = lambda completion: ()  # stored with the record


async def send(conversation: Conversation, outgoing: Outgoing) -> Completion:
    pace = conversation.models.paces[outgoing.trace.record.model]
    for number in range(1, outgoing.attempts):
        try:
            return await _attempt(conversation, outgoing)
        except ProviderError as error:
            if error.fault != "transient":
                raise
            wait = FIRST_BACKOFF * 2 ** (number - 1) if error.retry_after is None else error.retry_after
            if wait > outgoing.max_wait:
                raise SatchelError(
                    error.cause, f"The server asks for a wait of {wait:,.0f} s; try again then."
                ) from error
            conversation.announce(Retrying(error.cause, wait, number + 1, outgoing.attempts))
            await (pace.pause if error.is_rate_limit else asyncio.sleep)(wait)
    return await _attempt(conversation, outgoing)


async def _attempt(conversation: Conversation, outgoing: Outgoing) -> Completion:
    record, models = outgoing.trace.record, conversation.models
    provider = await models.provider(record.model)
    async with (
        models.paces[record.model].place(),
        reserved(conversation, outgoing.request, record, outgoing.need, outgoing.ended_turn) as grant,
    ):
        level = nearest_level(grant.request.effort, models.efforts(record.model))
        try:
            return await _stream(conversation, outgoing, grant, provider, level)
        except ProviderError as error:
            if error.fault == "overflow":
                models.learn_from(error, record)
            if error.fault != "effort" or not level:
                raise
    models.refuse_effort(record.model, level)
    return await _attempt(conversation, outgoing)


async def _stream(
    conversation: Conversation, outgoing: Outgoing, grant: Grant, provider: Provider, level: str
) -> Completion:
    effort = grant.request.effort if level else "default"
    record = replace(outgoing.trace.record, effort=effort, reservation=grant.id, sent_at=time.time())
    trace, silence = replace(outgoing.trace, record=record), Silence(conversation, record.model)
    request = replace(
        grant.request, effort_level=level, image_data=await _image_data(conversation, grant.request)
    )
    has_begun = False
    outgoing.on_leaving()
    try:
        async with silence, aclosing(provider.stream(request)) as events:
            async for event in events:
                if isinstance(event, Completion):
                    break
                has_begun = True
                silence.end()
                outgoing.hear(event)
            else:
                raise ProviderError("transient", "The stream ended early.")
    except BaseException as error:
        if has_begun or not isinstance(error, ProviderError) or error.may_be_billed:
            await _bill(conversation, trace, grant, None)
        else:
            await conversation.record(*grant.release())
        raise
    await _bill(conversation, trace, grant, event, *outgoing.entries(event))
    return event


async def _image_data(conversation: Conversation, request: Request) -> dict[str, str]:
    outputs = (each for each in request.messages if isinstance(each, ToolOutput))
    blobs = {image.blob for each in outputs for image in each.images}
    return {blob.hash: b64encode(await conversation.journal.read_blob(blob)).decode() for blob in blobs}


async def _bill(
    conversation: Conversation, trace: Trace, grant: Grant, completion: Completion | None, *then: Entry
) -> None:
    """With no bill, the input is priced as expected. Output that may have gone unseen counts at its worst."""
    record = replace(trace.record, searches=completion.search.count) if completion else trace.record
    if completion and completion.usage:
        record = replace(record, usage=completion.usage)
    else:
        is_seen = completion and (completion.hides_nothing or not thinks(record.model))
        seen = completion.message.tokens if completion and is_seen else None
        output = grant.request.max_output if seen is None else seen
        assumed = conversation.prompt_cache.usage(trace, record.sent_at, output)
        record = replace(record, assumed=assumed, is_worst_case=seen is None)
    cost = completion.cost if completion else None
    if cost is None:
        cost = price(conversation.models.listed(record.model), record.charged, record.cache)
        cost = None if cost is None else cost + SEARCH_FEE * record.searches
    record = replace(record, cost=cost)
    await conversation.record_request(replace(trace, record=record), *then, *grant.doubt(record))
