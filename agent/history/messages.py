"""The messages of a request, in no provider's form.

Each carries `tokens`, the `o200k_base` count of its content, so that a body is counted once and stored with
its count. Leave it out and it is counted on the spot.
"""

import json
from dataclasses import dataclass
from typing import Any

from agent.history.blobs import Image
from agent.history.packing import packable
from agent.text.tokens import count

UNCOUNTED = -1
Json = dict[str, Any]


def count_once(holder: Any, *texts: str) -> None:
    """Fills in a frozen dataclass's `tokens`, unless it was given."""
    if holder.tokens == UNCOUNTED:
        object.__setattr__(holder, "tokens", sum(map(count, texts)))


@dataclass(frozen=True, slots=True)
class ToolSchema:
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str  # unique within its message; adapters map it to what their API accepts
    name: str
    arguments: str  # JSON text as the model wrote it, so perhaps malformed

    def parsed(self) -> Json | None:
        """The arguments, or None if they are not a JSON object."""
        try:
            value = json.loads(self.arguments or "{}")
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None


@dataclass(frozen=True, slots=True)
class Native:
    """A reply as its API sent it. Signed thinking and encrypted reasoning must go back verbatim."""

    model: str  # such as "anthropic:claude-sonnet-5-6"
    blocks: tuple[Json, ...]


@dataclass(frozen=True, slots=True)
class UserMessage:
    text: str
    tokens: int = UNCOUNTED

    def __post_init__(self) -> None:
        count_once(self, self.text)


@dataclass(frozen=True, slots=True)
class AssistantMessage:
    text: str
    calls: tuple[ToolCall, ...] = ()
    native: Native | None = None
    tokens: int = UNCOUNTED  # the text, and each call's name and arguments

    def __post_init__(self) -> None:
        count_once(self, self.text, *(part for call in self.calls for part in (call.name, call.arguments)))


@packable
@dataclass(frozen=True)
class ToolOutput:
    call_id: str
    text: str
    is_error: bool = False
    tokens: int = UNCOUNTED  # of the text alone: an image's depend on the model
    images: tuple[Image, ...] = ()

    def __post_init__(self) -> None:
        if self.tokens == UNCOUNTED:  # or reading the text would unpack it for nothing
            count_once(self, self.text)


Message = UserMessage | AssistantMessage | ToolOutput
