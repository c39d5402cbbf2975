"""Decides whether a tool that may change something is run."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from agent.errors import ToolError
from agent.history.messages import Json

NOT_RUN = "Not run:"  # starts the result of every call that never reached its server
Decision = Literal["once", "always", "no"]


@dataclass(frozen=True, slots=True)
class Proposal:
    name: str
    description: str
    arguments: Json  # exactly what the server would get
    is_repeat: bool = False  # an earlier attempt at this turn may have run the tool already


class Consent:
    def __init__(self, allowed: Iterable[str]) -> None:
        self.allowed = frozenset(allowed)  # by --allow-tool
        self.granted: set[str] = set()  # by "always" in the chat, which does not reach research workers
        self.ask: Callable[[Proposal], Awaitable[Decision]] | None = None  # set where there is a user to ask
        self._asking = asyncio.Lock()

    async def require(self, proposal: Proposal, *, may_ask: bool) -> None:
        if proposal.name in self.allowed and not proposal.is_repeat:
            return
        if self.ask is None or not may_ask:
            raise ToolError(f"{NOT_RUN} {_refusal(proposal)}")
        async with self._asking:  # one question at a time, and its answer may cover those that wait
            is_granted = proposal.name in self.granted and not proposal.is_repeat
            decision = "once" if is_granted else await self.ask(proposal)
        if decision == "always":
            self.granted.add(proposal.name)
        elif decision != "once":
            raise ToolError(f"{NOT_RUN} the user declined this call. Do not try it another way.")


def _refusal(proposal: Proposal) -> str:
    if proposal.is_repeat:
        return f"an earlier attempt at this turn may have run {proposal.name} already. Check what it did."
    return f"{proposal.name} may change things. The user can permit it with --allow-tool {proposal.name}."
