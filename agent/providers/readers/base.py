"""What the three readers share: gathering text, and turning it into a reply that is safe to log."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from agent.history.messages import AssistantMessage, Json, Native, ToolCall
from agent.history.request import Usage
from agent.providers.base import Completion, HostedSearch, TextDelta, ThinkingDelta
from agent.providers.bodies.tool_names import ToolNames
from agent.text.unicode import mended

Delta = TextDelta | ThinkingDelta
Stop = Literal["complete", "max_tokens", "refusal"]


class ReportedError(Exception):
    """The server reported a failure inside its stream."""

    def __init__(self, body: object) -> None:
        self.body = body


class StreamReader(ABC):
    def __init__(self, model: str, max_output: int, names: ToolNames) -> None:
        self.stop: Stop | None = None  # set by the terminal event
        self.is_accepted = self.has_events = False
        self._model = model
        self._max_output = max_output
        self._names = names
        self._usage: Usage | None = None
        self._cost: float | None = None
        self._text: list[str] = []

    @property
    def has_begun(self) -> bool:
        return bool(self._text)

    @abstractmethod
    def read(self, event: Json) -> Iterator[Delta]: ...

    @abstractmethod
    def _calls(self) -> list[ToolCall]: ...

    @abstractmethod
    def _native(self) -> Sequence[Json]:
        """What must go back verbatim; nothing if the server would refuse it."""

    def end(self, is_announced: bool) -> Iterator[Delta]:
        """The stream is over, with `[DONE]` or without. Gives any text that was held back."""
        yield from ()

    def completion(self) -> Completion:
        """Counts tokens: keep it off the UI loop."""
        assert self.stop is not None
        if self.stop != "complete":  # the step is unfinished, so none of its calls may run
            return self._completion(AssistantMessage(self._answer()), self.stop)
        calls = _distinct([replace(call, name=self._names.original(call.name)) for call in self._calls()])
        blocks = json.loads(_mended_json(self._native()), parse_constant=lambda not_json: None)
        native = Native(self._model, tuple(blocks)) if blocks else None
        return self._completion(AssistantMessage(self._answer(), calls, native), self.stop)

    def _completion(self, message: AssistantMessage, stop: Stop) -> Completion:
        return Completion(message, stop, self._usage, self._cost, self._search())

    def _search(self) -> HostedSearch:
        return HostedSearch()

    def _answer(self) -> str:
        return mended("".join(self._text))

    def _used_all_room(self) -> bool:
        return self._usage is not None and self._usage.output >= self._max_output

    def _say(self, text: str) -> TextDelta:
        self._text.append(text)
        return TextDelta(mended(text))


def _mended_json(value: Any) -> str:
    return mended(json.dumps(value, ensure_ascii=False))


def _distinct(calls: list[ToolCall]) -> tuple[ToolCall, ...]:
    """Local servers leave ids out, or repeat them."""
    by_id: dict[str, ToolCall] = {}
    for number, call in enumerate(calls, 1):
        call_id = mended(call.id) or f"call_{number}"
        while call_id in by_id:
            call_id += f"_{number}"
        arguments = mended(call.arguments)
        if "\\ud" in arguments.lower() and (parsed := call.parsed()):
            arguments = _mended_json(parsed)  # a half pair can hide in an escape
        by_id[call_id] = ToolCall(call_id, mended(call.name), arguments or "{}")
    return tuple(by_id.values())
