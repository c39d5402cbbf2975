"""What every request to a model goes through: the spending cap, visible retries, and pricing."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import replace
from typing import TypeVar

from agent.accounting.prices import price
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Retrying
from agent.history.entries import RequestRecord
from agent.history.request import Request, Usage
from agent.providers.base import Completion, Provider, ProviderError, TextDelta, ThinkingDelta

FIRST_BACKOFF = 1.0  # seconds; it doubles with each attempt
_Answer = TypeVar("_Answer")


def check_cost(conversation: Conversation, record: RequestRecord, expected: Usage) -> None:
    """Raises before a request whose input would take the conversation past --max-cost."""
    cap = conversation.settings.max_cost
    if cap is None:
        return
    cost = price(conversation.models.listed(record.model), expected, record.cache)
    if cost is None:
        raise SatchelError(
            f"The price of {record.model} is unknown, so --max-cost cannot be kept.",
            "Leave out --max-cost, or choose another model.",
        )
    spent = sum(earlier.cost or 0 for _, earlier in conversation.log.requests)
    if spent + cost > cap:
        raise SatchelError(
            f"Stopped before a request of about ${cost:.4f}: with ${spent:.4f} spent in this conversation, "
            f"it would pass --max-cost ${cap:g}.",
            "Raise --max-cost, or start a new conversation.",
        )


async def retrying(
    conversation: Conversation, attempt: Callable[[], Awaitable[_Answer]], attempts: int, max_wait: float
) -> _Answer:
    for number in range(1, attempts):
        try:
            return await attempt()
        except ProviderError as error:
            if error.fault != "transient":
                raise
            wait = FIRST_BACKOFF * 2 ** (number - 1) if error.retry_after is None else error.retry_after
            if wait > max_wait:
                raise SatchelError(
                    error.cause, f"The server asks for a wait of {wait:,.0f} s; try again then."
                ) from error
            conversation.emit(Retrying(error.cause, wait, number + 1, attempts))
        await asyncio.sleep(wait)
    return await attempt()


async def complete(
    provider: Provider, request: Request, hear: Callable[[TextDelta | ThinkingDelta], None]
) -> Completion:
    async with aclosing(provider.stream(request)) as events:
        async for event in events:
            if isinstance(event, Completion):
                return event
            hear(event)
    raise ProviderError("transient", "The stream ended early.")


def priced(
    conversation: Conversation, record: RequestRecord, billed: Usage | None, expected: Usage
) -> RequestRecord:
    """A request with no bill, because it was stopped or the server sent none, is priced as expected."""
    cost = price(conversation.models.listed(record.model), billed or expected, record.cache)
    return replace(record, usage=billed, cost=cost, sent_at=record.sent_at or time.time())
