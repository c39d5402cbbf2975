"""Reads a Chat Completions stream, with the habits of compatible servers."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from agent.history.messages import Json, ToolCall
from agent.providers.base import ThinkingDelta
from agent.providers.readers.base import Delta, Reader, ReportedError, Stop, mend, openai_usage
from agent.providers.readers.think_tags import ThinkTags

_STOPS: dict[str, Stop] = {"length": "max_tokens", "model_length": "max_tokens", "content_filter": "refusal"}
_FAILED = ("error", "abort", "insufficient_system_resource")


@dataclass(slots=True)
class _Draft:
    """A call that is still arriving."""

    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)

    @property
    def call(self) -> ToolCall:
        return ToolCall(self.id, self.name, "".join(self.pieces))

    def is_ended_by(self, call_id: str, name: str) -> bool:
        """Some servers give every call the same index, and even the same id; some repeat the name."""
        if not name or not self.name:
            return False
        is_whole = bool(self.pieces) and self.call.parsed() is not None
        return is_whole or name != self.name or call_id not in ("", self.id)


class ChatReader(Reader):
    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._tags = ThinkTags()
        self._drafts: list[_Draft] = []
        self._open: dict[int | None, _Draft] = {}  # by index
        self._reasoning: list[str] = []
        self._details: list[Json] = []
        self._refused = False

    def read(self, event: Json) -> Iterator[Delta]:
        self._usage = openai_usage(event.get("usage"), "prompt_tokens", "completion_tokens") or self._usage
        for choice in event.get("choices") or ():
            delta, reason = choice.get("delta") or {}, choice.get("finish_reason")
            if reason in _FAILED:
                raise ReportedError(choice.get("error") or "The server gave up on the reply.")
            if thought := delta.get("reasoning_content"):
                self._reasoning.append(thought)
            if thought := thought or delta.get("reasoning"):
                yield ThinkingDelta(mend(thought))
            for is_thought, text in self._tags.split(delta.get("content") or "", is_last=bool(reason)):
                yield ThinkingDelta(mend(text)) if is_thought else self._say(text)
            if refusal := delta.get("refusal"):
                self._refused = True
                yield self._say(refusal)
            for fragment in delta.get("reasoning_details") or ():
                self._add_detail(fragment)
            for fragment in delta.get("tool_calls") or ():
                self._add_to_call(fragment)
            if reason and self.stop in (None, "complete"):
                self.stop = "refusal" if self._refused else _STOPS.get(reason, "complete")

    def _add_to_call(self, fragment: Json) -> None:
        function, index = fragment.get("function") or {}, fragment.get("index")
        call_id, name = str(fragment.get("id") or ""), function.get("name") or ""
        draft = self._open.get(index)
        if draft is None or draft.is_ended_by(call_id, name):
            draft = self._open[index] = _Draft()
            self._drafts.append(draft)
        draft.id, draft.name = draft.id or call_id, draft.name or name
        if arguments := function.get("arguments"):
            draft.pieces.append(arguments if isinstance(arguments, str) else json.dumps(arguments))

    def _add_detail(self, fragment: Json) -> None:
        """OpenRouter streams one block in fragments, the last of which may hold only its signature."""
        last = self._details[-1] if self._details else {}
        is_same_block = all(last.get(name) == fragment.get(name) for name in ("type", "index"))
        if not last or not is_same_block or "data" in fragment or last.get("signature"):
            self._details.append(fragment)
            return
        for name, value in fragment.items():
            if value:
                last[name] = (last.get(name) or "") + value if name in ("text", "summary") else value

    def _calls(self) -> list[ToolCall]:
        return [draft.call for draft in self._drafts if draft.name or draft.pieces]

    def _native(self) -> list[Json]:
        fields = {"reasoning_content": "".join(self._reasoning), "reasoning_details": self._details}
        return [{name: value} for name, value in fields.items() if value]
