"""Every request to a model goes through `send`: the cap, visible retries, the price, and the record."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field, replace

from agent.accounting.allowance import Allowance
from agent.accounting.prices import price
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Retrying
from agent.history.entries import Entry
from agent.history.manifests import Trace
from agent.history.request import Request, Usage
from agent.history.runs import Reservation
from agent.history.turns import Turn
from agent.providers.base import Completion, ProviderError, TextDelta, ThinkingDelta
from agent.sending.caps import allowance
from agent.sending.silence import Silence
from agent.text.tokens import count

FIRST_BACKOFF = 1.0  # seconds; it doubles with each attempt


@dataclass(frozen=True, slots=True)
class Outgoing:
    request: Request
    trace: Trace
    attempts: int
    max_wait: float  # seconds; a server that asks for more is given up on
    # Under a cap, the reply is shortened to leave `kept_back` unspent, but never below `least_output`.
    least_output: int
    kept_back: float = 0
    ended_turn: Turn | None = field(default=None, kw_only=True)  # whose cap it is still under
    on_leaving: Callable[[], None] = lambda: None
    hear: Callable[[TextDelta | ThinkingDelta], None] = lambda delta: None
    entries: Callable[[Completion], Sequence[Entry]] = lambda completion: ()  # stored with the record


async def send(conversation: Conversation, outgoing: Outgoing) -> Completion:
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
        await asyncio.sleep(wait)
    return await _attempt(conversation, outgoing)


async def _attempt(conversation: Conversation, outgoing: Outgoing) -> Completion:
    record, models = outgoing.trace.record, conversation.models
    provider = await models.provider(record.model)
    request, funds = await _reserve(conversation, outgoing)
    sent_at, streamed, silence = time.time(), list[str](), Silence(conversation, record.model)

    async def bill(billed: Usage | None, output: int, *entries: Entry) -> None:
        """A request with no bill, because it was stopped or the server sent none, is priced as expected."""
        usage = billed or conversation.prompt_cache.usage(outgoing.trace, sent_at, output)
        cost = price(models.listed(record.model), usage, record.cache)
        priced = replace(record, usage=billed, cost=cost, sent_at=sent_at)
        doubt = [funds.doubt(priced, output, request.max_output)] if funds and not billed else []
        await conversation.record_request(replace(outgoing.trace, record=priced), *entries, *doubt)

    def hear(delta: TextDelta | ThinkingDelta) -> None:
        streamed.append(delta.text)
        silence.end()
        outgoing.hear(delta)

    outgoing.on_leaving()
    try:
        async with silence, aclosing(provider.stream(request)) as events:
            async for event in events:
                if isinstance(event, Completion):
                    break
                hear(event)
            else:
                raise ProviderError("transient", "The stream ended early.")
    except BaseException as error:
        if isinstance(error, ProviderError) and error.fault == "overflow":
            models.learn_from(error, record)
        if streamed:  # the provider began to answer, so it will bill this request
            await bill(None, count("".join(streamed)))
        elif funds and isinstance(error, ProviderError):
            await conversation.record(Reservation(0))
        raise
    await bill(event.usage, event.message.tokens, *outgoing.entries(event))
    return event


async def _reserve(conversation: Conversation, outgoing: Outgoing) -> tuple[Request, Allowance | None]:
    """The request with a reply that the cap is sure to pay for, and the cap if there is one."""
    request, record = outgoing.request, outgoing.trace.record
    if (funds := allowance(conversation, outgoing.ended_turn)) is None:
        return request, None
    model, estimate = record.model, record.estimate.total
    output = funds.output_within(funds.left - outgoing.kept_back, model, estimate, request.max_output)
    if output < (least := min(outgoing.least_output, request.max_output)):
        raise funds.refusal(funds.most(model, estimate, least) + outgoing.kept_back)
    await conversation.record(Reservation(funds.most(model, estimate, output), funds.cap.unit))
    return replace(request, max_output=output), funds
