"""Sets aside the most that a request can cost, for as long as it is on its way."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from agent.conversation import Conversation
from agent.history.entries import RequestRecord
from agent.history.request import Request
from agent.history.runs import Reservation
from agent.history.turns import Turn
from agent.spending.account import Account, Need, OutOfMoney


@dataclass(frozen=True, slots=True)
class Grant:
    request: Request  # as the cap allows it
    account: Account | None = None  # none without a cap
    id: str = ""  # of its reservation

    def release(self) -> list[Reservation]:
        return [Reservation(0, id=self.id)] if self.account else []

    def doubt(self, record: RequestRecord) -> list[Reservation]:
        """What stays reserved for good, because no bill came."""
        if self.account is None or record.usage:
            return []
        amount = self.account.doubt(record, self.request.max_output)
        return [Reservation(amount, self.account.cap.unit, self.id)]


@asynccontextmanager
async def reserved(
    conversation: Conversation, request: Request, record: RequestRecord, need: Need, ended: Turn | None
) -> AsyncIterator[Grant]:
    """A request that would be cut down waits for those on their way, whose bills free what they reserved."""
    leaving = conversation.reservations
    async with conversation.reserving:
        while (grant := _granted(conversation, request, record, need, ended)) is None:
            await asyncio.wait(leaving, return_when=asyncio.FIRST_COMPLETED)
        if account := grant.account:
            most = account.most(record.model, record.estimate.total, grant.request.max_output)
            await conversation.record(Reservation(most + account.fees(record), account.cap.unit, grant.id))
        leaving.add(settled := asyncio.Future[None]())
    try:
        yield grant
    finally:
        leaving.remove(settled)
        settled.set_result(None)


def _granted(
    conversation: Conversation, request: Request, record: RequestRecord, need: Need, ended: Turn | None
) -> Grant | None:
    if (account := Account.of(conversation, ended)) is None:
        return Grant(request)
    try:
        allowed = account.grant(request, record, need)
    except OutOfMoney:
        if conversation.reservations:
            return None
        raise
    if allowed is not request and conversation.reservations:
        return None
    return Grant(allowed, account, secrets.token_hex(4))
