"""Decides whether a call is run that may change something, or send something out, and asks if it must."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from agent.errors import NotRun
from agent.history.messages import Json

Decision = Literal["once", "always", "no"]


@dataclass(frozen=True, slots=True)
class Proposal:
    name: str  # what "always" covers: a tool, or a site
    question: str
    reasons: tuple[str, ...]
    arguments: Json  # exactly what would be sent
    always: str  # that choice, in words
    refusal: str  # for the model, where nobody can be asked
    is_repeat: bool = False  # an earlier attempt at this turn may have run the tool already
    has_once: bool = True  # not so for a question that is never asked again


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
            raise NotRun(proposal.refusal)
        async with self._asking:  # one question at a time, and its answer may cover those that wait
            is_granted = proposal.name in self.granted and not proposal.is_repeat
            decision = "once" if is_granted else await self.ask(proposal)
        if decision == "always":
            self.granted.add(proposal.name)
        elif decision != "once":
            raise NotRun("the user declined this call. Do not try it another way: go on without it.")
