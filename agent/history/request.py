"""One request to a model, and the two ways of measuring it: estimated before, billed after."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from agent.history.messages import Message, ToolSchema
from agent.settings import CacheLifetime, Effort


@dataclass(frozen=True, slots=True)
class Request:
    """Starts with a user message, ends with a user message or a tool output, and answers every call at once.

    Two user messages may be neighbours: a summary before a question, or a question that got no answer.
    """

    instructions: str
    tools: tuple[ToolSchema, ...]
    messages: tuple[Message, ...]
    max_output: int = 16_000
    tools_allowed: bool = True  # False for the last step of a turn, which must answer
    cache: CacheLifetime = "off"
    # At most two indexes of user messages that end a prefix which later turns will send unchanged.
    # Adapters add the breakpoints after the instructions and at the tail.
    breakpoints: tuple[int, ...] = ()
    cache_key: str = ""
    effort: Effort = "default"
    effort_level: str = ""  # the service's own word for it, which `send` fills in
    image_data: Mapping[str, str] = field(default_factory=dict)  # base64 by hash, which `send` fills in too
    searches_web: bool = False  # once, with the provider's own tool


@dataclass(frozen=True, slots=True)
class Composition:
    """An estimate of a request's tokens. History is the dialogue, tool calls and summary."""

    instructions: int = 0
    schemas: int = 0
    history: int = 0
    tool_results: int = 0
    images: int = 0  # these are among the tokens of the four parts

    @property
    def parts(self) -> tuple[int, int, int, int]:
        return self.instructions, self.schemas, self.history, self.tool_results

    @property
    def total(self) -> int:
        return sum(self.parts)


@dataclass(frozen=True, slots=True)
class Usage:
    """What the provider billed. `input` is the whole prompt: it includes `cached` and `cache_written`."""

    input: int
    output: int
    cached: int = 0
    cache_written: int = 0
    thinking: int = 0  # of the output, where the bill tells it apart
