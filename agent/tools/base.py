"""What the loop needs from a tool."""

from dataclasses import dataclass
from typing import Protocol

from agent.messages import Json, ToolSchema


@dataclass(frozen=True, slots=True)
class Source:
    url: str  # a web address, or the path of a document within the --docs folder
    title: str = ""
    read: bool = True  # False for a hit that was only listed in search results


@dataclass(frozen=True, slots=True)
class Findings:
    text: str
    sources: tuple[Source, ...] = ()


class ToolError(Exception):
    """A failure that the model is told about, so that it can try something else."""


class Tool(Protocol):
    @property
    def schema(self) -> ToolSchema: ...

    async def run(self, arguments: Json) -> Findings:
        """Gets arguments already checked against the schema. Stops when cancelled; never blocks the loop."""
