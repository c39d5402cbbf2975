"""One search service, with its failures told apart from an empty result."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from agent.errors import ToolError
from agent.network.api import expecting
from agent.tools.search.hits import Hit, compact


class Degraded(ToolError):
    """The search mostly failed. Its few hits are worth showing only if no other service has any."""

    def __init__(self, cause: str, hits: list[Hit]) -> None:
        super().__init__(cause)
        self.hits = compact(hits)


@dataclass(frozen=True, slots=True)
class Service:
    name: str
    ask: Callable[[str], Awaitable[list[Hit]]]

    async def search(self, query: str) -> list[Hit]:
        """An empty list means that nothing matches. Anything else that goes wrong is a ToolError."""
        with expecting("a list of results"):
            return compact(await self.ask(query))
