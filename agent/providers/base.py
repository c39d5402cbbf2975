"""What the loop needs from a model API."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from typing import Literal, Protocol

from agent.errors import SatchelError
from agent.history.messages import AssistantMessage
from agent.history.request import Request, Usage


@dataclass(frozen=True, slots=True)
class TextDelta:
    text: str


@dataclass(frozen=True, slots=True)
class ThinkingDelta:
    text: str


@dataclass(frozen=True, slots=True)
class HostedSearch:
    """What came of the provider's own web search."""

    count: int = 0  # each has a fee
    pages: tuple[tuple[str, str, str], ...] = ()  # a title, an address and a snippet
    fault: str = ""


@dataclass(frozen=True, slots=True)
class Completion:
    """The last event of a stream that ended properly. It never holds a tool call that was cut off."""

    message: AssistantMessage
    stop: Literal["complete", "max_tokens", "refusal"]
    usage: Usage | None
    cost: float | None = None  # dollars, where the server states its charge
    search: HostedSearch = field(default_factory=HostedSearch)
    hides_nothing: bool = False  # the message is all of the output, even if a model of that name can think


StreamEvent = TextDelta | ThinkingDelta | Completion

Fault = Literal[
    "transient",  # rate limit, overload, a broken connection, a stream that ended early: retry
    "overflow",  # too large for the model: tighten and retry
    "reasoning",  # replayed thinking was rejected: strip it and retry
    "images",  # the model takes none: leave them out and retry
    "effort",  # the level of effort was rejected: retry with another, or none
    "fatal",  # a bad key, an unknown model, a spent quota: retrying is futile
]


class ProviderError(SatchelError):
    def __init__(
        self,
        fault: Fault,
        cause: str,
        remedy: str = "",
        *,
        retry_after: float | None = None,
        limit: int | None = None,
        limit_is_rate: bool = False,
        complaint: str = "",
        is_rate_limit: bool = False,
    ) -> None:
        super().__init__(cause, remedy)
        self.fault = fault
        self.retry_after = retry_after  # seconds, if the server said
        self.limit = limit  # the tokens that the server would accept, if an overflow error said
        self.limit_is_rate = limit_is_rate  # the account's tokens a minute, rather than the model's window
        self.complaint = complaint  # the server's own words against the request's form, to learn from
        self.is_rate_limit = is_rate_limit  # so the account's other requests should wait too
        self.is_stated = False  # by the server, rather than a connection that broke
        self.may_be_billed = False  # the server had accepted the request


@dataclass(frozen=True, slots=True)
class ServerFacts:
    """What a server says of the model that it runs."""

    window: int | None = None
    drops_tools: bool = False  # its chat template leaves the tools out
    efforts: tuple[str, ...] | None = None
    takes_images: bool | None = None


class Provider(Protocol):
    def stream(self, request: Request) -> AsyncGenerator[StreamEvent, None]:
        """Deltas, then one Completion; or raises ProviderError. Never retries or sleeps by itself."""

    async def facts(self) -> ServerFacts:
        """Asks the server, which may load the model first. Never raises: what it hides stays unknown."""

    async def aclose(self) -> None: ...
