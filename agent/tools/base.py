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


@dataclass(frozen=True, slots=True)
class Traits:
    """What a tool is. Nothing else tells tools apart by their names."""

    advice: str = ""  # its line of the instructions
    reach: str = ""  # what it lets Satchel read, for the first screen
    is_safe_to_repeat: bool = False  # it only reads, so an interrupted call can be made again unasked
    is_evidence: bool = True  # not so if it only repeats other results
    is_shared: bool = False  # what one worker has got is not got again for another
    view_arguments: tuple[str, ...] = ()  # they change how much of a result is shown, and not what is got


class Tool(Protocol):
    @property
    def schema(self) -> ToolSchema: ...

    @property
    def traits(self) -> Traits: ...

    async def run(self, arguments: Json) -> Findings:
        """Gets arguments already checked against the schema. Stops when cancelled; never blocks the loop."""
