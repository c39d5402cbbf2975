"""What every request to a model goes through: the spending cap, visible retries, and pricing."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from agent.accounting.prices import price
from agent.conversation import Conversation
from agent.entries import RequestRecord
from agent.errors import SatchelError
from agent.events import Retrying
from agent.providers.base import Completion, ProviderError
from agent.request import Usage

FIRST_BACKOFF = 1.0  # seconds; it doubles with each attempt


def check_cost(conversation: Conversation, record: RequestRecord, expected: Usage) -> None:
    """Raises before a request whose input would take the conversation past --max-cost."""
    cap = conversation.settings.max_cost
    if cap is None:
        return
    cost = price(record.model, expected, record.cache)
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
    conversation: Conversation, attempt: Callable[[], Awaitable[Completion]], attempts: int, max_wait: float
) -> Completion:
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


def priced(record: RequestRecord, billed: Usage | None, expected: Usage) -> RequestRecord:
    """A request with no bill, because it was stopped or the server sent none, is priced as expected."""
    cost = price(record.model, billed or expected, record.cache)
    return replace(record, usage=billed, cost=cost, sent_at=record.sent_at or time.time())
