"""The provider's search costs money, so `auto` uses it only once the user has said yes."""

import asyncio
from typing import Protocol

from agent.errors import ToolError
from agent.text.money import dollars
from agent.tools.consent import Consent, Proposal
from agent.tools.search.hits import Hit
from agent.tools.search.service import Service


class PaidSearch(Protocol):
    @property
    def model(self) -> str:
        """Empty where the provider has no search."""

    def price(self) -> float: ...

    async def ask(self, query: str) -> list[Hit]: ...


class NotOffered(ToolError):
    """No failure: the service was not asked."""


class SearchOffer:
    """It is made once, and the answer holds for every conversation and worker until Satchel is closed."""

    def __init__(self, consent: Consent) -> None:
        self._consent = consent
        self._is_accepted: bool | None = None
        self._asking = asyncio.Lock()

    def service(self, search: PaidSearch) -> Service:
        async def ask(query: str) -> list[Hit]:
            if not search.model:
                raise NotOffered
            if self._consent.ask is None:
                raise NotOffered("The user can pay for the model provider's search, with --search provider.")
            async with self._asking:
                if self._is_accepted is None:
                    proposal = await asyncio.to_thread(_proposal, search, query)
                    self._is_accepted = await self._consent.ask(proposal) != "no"
            if not self._is_accepted:
                raise NotOffered
            return await search.ask(query)

        return Service("provider", ask)


def _proposal(search: PaidSearch, query: str) -> Proposal:
    reasons = (
        f"The free search failed. {search.model} can search instead, with the key that you already have.",
        f"A search costs about {dollars(search.price())}: a fee of one cent, and its tokens. That counts "
        "in the cost and under the cap.",
        "This is asked once. --search provider always uses it.",
    )
    always = "Yes, whenever the free search fails"
    return Proposal("search", "Pay for search?", reasons, {"query": query}, always, "", has_once=False)
