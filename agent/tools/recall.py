"""Brings back what a policy left out of the request: any stored result, or any earlier words."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from typing import Protocol

from agent.errors import ToolError
from agent.evidence.layout import Shelved, lay_out, read_on
from agent.evidence.origin import RECALL, describe
from agent.history.entries import Result
from agent.history.log import Log
from agent.history.messages import Json, ToolSchema
from agent.history.turns import Outcome, Turn
from agent.tools.base import Findings

_HITS = 30


class PassageIndex(Protocol):
    async def search(self, query: str, positions: Collection[int], most: int) -> list[tuple[int, int]]:
        """The best passages of the entries at those positions, each as (position, start offset)."""


class Recall:
    schema = ToolSchema(
        RECALL,
        "Search earlier results and messages of this conversation, or read one result from an offset.",
        {
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "Words to find"},
                "id": {"type": "string", "description": "One result, such as r3"},
                "offset": {"type": "integer", "description": "With id: read on from here"},
            },
        },
    )

    def __init__(self, log: Log, index: PassageIndex, limit: Callable[[], int]) -> None:
        self._log = log
        self._index = index
        self._limit = limit

    async def run(self, arguments: Json) -> Findings:
        query, offset = (arguments.get("query") or "").strip(), arguments.get("offset")
        result_id = (arguments.get("id") or "").strip().lower()
        if result_id:
            return Findings(await self._within(self._outcome(result_id), query, offset))
        if not query:
            raise ToolError("Give a query to search for, or the id of a result to read.")
        found = await self._search(query, self._searchable())
        return Findings(found or "Nothing stored in this conversation matches. Try other words.")

    async def _within(self, outcome: Outcome, query: str, offset: int | None) -> str:
        if query and offset is None:
            found = await self._search(query, {outcome.position: outcome.result})
            return (
                found or f"Nothing in {outcome.result.id} matches. Try other words, or offset 0 to read it."
            )
        limit = self._limit()
        return await asyncio.to_thread(
            lambda: read_on(_shelve(outcome.result, limit), int(offset or 0), limit)
        )

    async def _search(self, query: str, stored: dict[int, Result | Shelved]) -> str:
        hits, limit = await self._index.search(query, stored.keys(), _HITS), self._limit()

        def render() -> str:
            texts = {position: _shelve(stored[position], limit) for position in dict(hits)}
            return lay_out(((texts[position], start) for position, start in hits), query, limit)[0]

        return await asyncio.to_thread(render)

    def _searchable(self) -> dict[int, Result | Shelved]:
        stored: dict[int, Result | Shelved] = {each.position: each.result for each in self._outcomes()}
        for turn in self._turns():
            if turn is not self._log.open_turn:
                stored[turn.position] = Shelved(f"turn {turn.number}, the user", "", turn.question.text)
                for step in turn.steps:
                    stored[step.position] = Shelved(f"turn {turn.number}, you", "", step.reply.message.text)
        return stored

    def _outcome(self, result_id: str) -> Outcome:
        available = {outcome.result.id: outcome for outcome in self._outcomes()}
        if result_id in available:
            return available[result_id]
        if result_id in self._log.outcomes and self._log.outcomes[result_id].result.call.name != RECALL:
            raise ToolError(f"The user removed {result_id}.")
        latest = ", ".join(list(available)[-10:]) or "none"
        raise ToolError(f"There is no source {result_id[:40]!r}. The latest ids: {latest}. Or leave out id.")

    def _outcomes(self) -> list[Outcome]:
        outcomes = (outcome for turn in self._turns() for outcome in turn.outcomes)
        return [each for each in outcomes if each.steering != "drop" and each.result.call.name != RECALL]

    def _turns(self) -> Sequence[Turn]:
        return [turn for turn in self._log.turns if turn.steering != "drop"]


def _shelve(stored: Result | Shelved, limit: int) -> Shelved:
    if isinstance(stored, Shelved):
        return stored
    return Shelved(stored.id, describe(stored, min(limit // 8, 40)), stored.text)
