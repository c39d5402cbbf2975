"""Reads a Chat Completions stream, in the dialects of compatible servers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from agent.history.messages import Json, ToolCall
from agent.providers.base import ThinkingDelta
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.readers.base import Delta, ReportedError, Stop, StreamReader
from agent.providers.readers.chat_calls import CallFragments
from agent.providers.readers.think_tags import ThinkTags, without_unopened_thought
from agent.providers.readers.usage import counts_in, stated_cost, usage_from
from agent.text.unicode import mended

# Gateways pass on the finish reasons of whichever API is behind them.
_CUT = re.compile(r"length|max_(output_)?tokens|context_window|continuation|compaction|pause_turn")
_REFUSED = re.compile(
    r"content_filter|refusal|safety|recitation|prohibited|blocklist|spii|sensitive|guardrail|toxic|escalation"
)
_FAILED = re.compile(
    r"error|abort|insufficient_system|malformed|(unexpected|too_many)_tool_call|missing_thought"
)
_THOUGHT_FIELDS = ("reasoning_content", "reasoning", "reasoning_text", "thinking")
_THOUGHT_PARTS = ("thinking", "reasoning", "reasoning_text", "redacted_thinking")
_BLOCK_FIELDS = ("reasoning_details", "thinking_blocks")  # OpenRouter's and LiteLLM's signed thinking
_OPAQUE_FIELDS = ("extra_content", "reasoning_opaque")
_GROWING = ("text", "summary", "thinking")


class ChatReader(StreamReader):
    def __init__(self, model: str, max_output: int, names: ToolNames) -> None:
        super().__init__(model, max_output, names)
        self._tags = ThinkTags()
        self._fragments = CallFragments(names)
        self._thoughts: defaultdict[str, list[str]] = defaultdict(list)  # by the field that they came in
        self._sealed: Json = {}
        self._counts: dict[str, int] = {}
        self._has_deltas = False
        self._ends_in_usage = False
        self._refused = False

    def read(self, event: Json) -> Iterator[Delta]:
        choice = (event.get("choices") or [{}])[0] or {}
        for holder in (choice, event.get("x_groq") or {}, event):
            if holder.get("usage") and (counts := counts_in(holder["usage"])):
                self._counts |= counts
                self._usage, self._cost = usage_from(self._counts), stated_cost(holder["usage"])
        self._ends_in_usage = bool(self._usage) and not choice
        # A server that does not stream sends `message`. One that does may repeat there what it has sent.
        self._has_deltas = self._has_deltas or bool(choice.get("delta"))
        delta = choice.get("delta" if self._has_deltas else "message") or {}
        is_plain = len(delta) == 1 and isinstance(delta.get("content"), str)  # as nearly all are
        yield from self._split(delta["content"]) if is_plain else self._read_delta(delta)
        reason = str(choice.get("finish_reason") or "").lower()
        if reason not in ("", "null", "none") and self.stop in (None, "complete"):
            self.stop = self._stop_for(reason, choice)

    def end(self, is_announced: bool) -> Iterator[Delta]:
        """With no finish reason, `[DONE]` or a closing count of tokens shows that the reply is whole."""
        yield from self._split("", is_last=True)
        has_reply = self._text or self._thoughts or self._usage or self._calls()
        if self.stop is None and has_reply and (is_announced or self._ends_in_usage):
            self.stop = self._stop_for("length" if self._used_all_room() else "stop", {})

    def _stop_for(self, reason: str, choice: Json) -> Stop:
        if self._refused or _REFUSED.search(reason):
            return "refusal"
        if _FAILED.search(reason):
            raise ReportedError(choice.get("error") or f"The server gave up on the reply ({reason}).")
        return "max_tokens" if _CUT.search(reason) else "complete"

    def _read_delta(self, delta: Json) -> Iterator[Delta]:
        name = next((name for name in _THOUGHT_FIELDS if delta.get(name)), "")
        if name and isinstance(delta[name], str):
            self._thoughts[name].append(delta[name])
        if thought := _text_of(delta.get(name or "reasoning_details")):
            yield ThinkingDelta(mended(thought))
        for part in _listed(delta.get("content")):
            if isinstance(part, dict) and (part.get("type") in _THOUGHT_PARTS or part.get("thought") is True):
                yield ThinkingDelta(mended(_text_of(part)))
            else:
                yield from self._split(_text_of(part))
        if refusal := _text_of(delta.get("refusal")):
            self._refused = True
            yield self._say(refusal)
        for name in _BLOCK_FIELDS:
            for fragment in _listed(delta.get(name)):
                _add_fragment(self._sealed.setdefault(name, []), fragment)
        self._sealed |= {name: delta[name] for name in _OPAQUE_FIELDS if delta.get(name)}
        for fragment in _listed(delta.get("tool_calls") or delta.get("function_call")):
            self._fragments.add(fragment)

    def _split(self, chunk: str, *, is_last: bool = False) -> Iterator[Delta]:
        for is_thought, text in self._tags.split(chunk, is_last=is_last):
            if is_thought:
                yield ThinkingDelta(mended(text))
            elif text := text.lstrip("\n") if self._thoughts and not self._text else text:
                yield self._say(text)  # without the gap that a template leaves after its thinking

    def _answer(self) -> str:
        return without_unopened_thought(super()._answer())

    def _calls(self) -> list[ToolCall]:
        return self._fragments.calls()

    def _native(self) -> list[Json]:
        thoughts = {name: "".join(pieces) for name, pieces in self._thoughts.items()}
        if "reasoning_details" in self._sealed:
            thoughts.pop("reasoning", None)  # the same words again
        fields = thoughts | self._sealed | {"tool_calls": self._fragments.signatures()}
        return [{name: value} for name, value in fields.items() if value]


def _listed(value: Any) -> list[Any]:
    return [each for each in (value if isinstance(value, list) else [value]) if each]


def _text_of(value: Any) -> str:
    """The words in a string, in a part, or in a list of parts."""
    if isinstance(value, list):
        return "".join(map(_text_of, value))
    if isinstance(value, dict):
        return _text_of(next(filter(None, map(value.get, (*_GROWING, "reasoning", "content"))), ""))
    return "" if value is None else str(value)  # Workers AI sends a token of digits as a number


def _add_fragment(blocks: list[Json], fragment: Any) -> None:
    """One block is streamed in fragments, the last of which may hold only its signature."""
    if not isinstance(fragment, dict):
        return
    last = blocks[-1] if blocks else {}
    is_same_block = all(last.get(name) == fragment.get(name) for name in ("type", "index"))
    if not last or not is_same_block or "data" in fragment or last.get("signature"):
        blocks.append(fragment)
        return
    for name, value in fragment.items():
        if value:
            last[name] = _text_of([last.get(name), value]) if name in _GROWING else value
