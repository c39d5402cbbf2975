"""What the three readers share: gathering text, and turning it into a reply that is safe to log."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from agent.history.messages import AssistantMessage, Json, Native, ToolCall
from agent.history.request import Usage
from agent.providers.base import Completion, TextDelta, ThinkingDelta

Delta = TextDelta | ThinkingDelta
Stop = Literal["complete", "max_tokens", "refusal"]


class ReportedError(Exception):
    """The server reported a failure as an ordinary event, so the SDK did not raise it."""

    def __init__(self, body: object) -> None:
        self.body = body


class Reader(ABC):
    def __init__(self, model: str) -> None:
        self.stop: Stop | None = None  # set by the terminal event
        self._model = model
        self._usage: Usage | None = None
        self._text: list[str] = []

    @abstractmethod
    def read(self, event: Json) -> Iterator[Delta]: ...

    @abstractmethod
    def _calls(self) -> list[ToolCall]: ...

    @abstractmethod
    def _native(self) -> Sequence[Json]:
        """What must go back verbatim; nothing if the server would refuse it."""

    def completion(self) -> Completion:
        """Counts tokens: keep it off the UI loop."""
        assert self.stop is not None
        text = mend("".join(self._text))
        if self.stop != "complete":  # the step is unfinished, so none of its calls may run
            return Completion(AssistantMessage(text), self.stop, self._usage)
        written = self._calls()
        calls = _distinct(written)
        blocks = self._native() if [call.id for call in calls] == [call.id for call in written] else ()
        native = Native(self._model, tuple(json.loads(_mended_json(blocks)))) if blocks else None
        return Completion(AssistantMessage(text, calls, native), self.stop, self._usage)

    def _say(self, text: str) -> TextDelta:
        self._text.append(text)
        return TextDelta(mend(text))


def mend(text: str) -> str:
    """JSON can carry half of a surrogate pair, which nothing can print or store. Halves that meet rejoin."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def openai_usage(usage: Json | None, prompt: str, output: str) -> Usage | None:
    """Both of OpenAI's APIs count alike, under different names. Some servers send zeros for "unknown"."""
    if not usage or not usage.get(prompt):
        return None
    details = usage.get(f"{prompt}_details") or {}
    cached, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    return Usage(usage[prompt], usage.get(output) or 0, cached, written)


def _mended_json(value: Any) -> str:
    return mend(json.dumps(value, ensure_ascii=False))


def _distinct(calls: list[ToolCall]) -> tuple[ToolCall, ...]:
    """Local servers leave ids out, or repeat them."""
    by_id: dict[str, ToolCall] = {}
    for number, call in enumerate(calls, 1):
        call_id = mend(call.id) or f"call_{number}"
        while call_id in by_id:
            call_id += f"_{number}"
        arguments = mend(call.arguments)
        if "\\ud" in arguments.lower() and (parsed := call.parsed()):
            arguments = _mended_json(parsed)  # a half pair can hide in an escape
        by_id[call_id] = ToolCall(call_id, mend(call.name), arguments or "{}")
    return tuple(by_id.values())
