"""What a fake server can be told to answer. A plain string is short for `Reply(text)`."""

import json
from dataclasses import dataclass, field
from typing import Literal

Ending = Literal[
    "complete",
    "max_tokens",
    "refusal",
    "cut_call",  # max_tokens, half way through the last call's arguments
    # These stop after the last delta, where the terminal event would follow:
    "hang",  # until the client goes away
    "silent",  # a clean end of the stream
    "broken",  # the connection drops
    "error",  # an "overloaded" event
]


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict | str = field(default_factory=dict)  # a string is sent as it is, malformed or not
    id: str | None = None  # by default, a fresh one

    @property
    def text(self):
        return self.arguments if isinstance(self.arguments, str) else json.dumps(self.arguments)


@dataclass(frozen=True)
class Reply:
    """Its calls are left out where the request forbids tools."""

    text: str = ""
    calls: tuple[Call, ...] | list[Call] = ()
    thinking: str = ""
    unseen: int = 0  # tokens of thinking that are billed and not streamed; a quarter of them at low effort
    ending: Ending = "complete"
    chunk: int = 16  # characters in a delta
    delay: float = 0  # seconds before each event
    usage: bool = True
    input_tokens: int | None = None  # reported in place of the true count
    cost: float | None = None  # as OpenRouter states it

    def pieces(self, text):
        return [text[at : at + self.chunk] for at in range(0, len(text), self.chunk)]


@dataclass(frozen=True)
class HttpError:
    """Sent in the error format of whichever API was called."""

    status: int
    message: str = "The server had an error."
    headers: dict = field(default_factory=dict)
    code: str | None = None
    fields: dict = field(default_factory=dict)  # more members of the error object

    def body(self, api):
        if api == "anthropic":
            error = {"type": _ANTHROPIC_TYPES.get(self.status, "api_error"), "message": self.message}
            details = {"details": {"error_code": self.code}} if self.code else {}
            return {"type": "error", "error": error | details | self.fields, "request_id": "req_fake"}
        kind = "invalid_request_error" if self.status < 429 else "server_error"
        return {
            "error": {"message": self.message, "type": kind, "param": None, "code": self.code} | self.fields
        }


@dataclass(frozen=True)
class Raw:
    """A response body as it is, such as a recording."""

    body: bytes
    status: int = 200
    content_type: str = "text/event-stream"


def rate_limit(seconds):
    return HttpError(429, "Rate limit reached.", {"Retry-After": str(seconds)})


SPENT_QUOTA = HttpError(429, "You exceeded your current quota.", code="insufficient_quota")
_ANTHROPIC_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
