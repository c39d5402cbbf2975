"""What the loop needs from a tool."""

from dataclasses import dataclass
from typing import Protocol

from agent.history.messages import Json, ToolSchema
from agent.history.sources import Source


@dataclass(frozen=True, slots=True)
class Findings:
    text: str
    sources: tuple[Source, ...] = ()
    is_wanted_whole: bool = False  # the model asked for all of it, so it gets no excerpt


class Tool(Protocol):
    @property
    def schema(self) -> ToolSchema: ...

    async def run(self, arguments: Json) -> Findings:
        """Gets arguments already checked against the schema. Stops when cancelled; never blocks the loop."""
