"""Reads a stream from Anthropic's Messages API."""

import json
from collections import defaultdict
from collections.abc import Iterator

from agent.history.messages import Json, ToolCall
from agent.history.request import Usage
from agent.providers.base import HostedSearch, ThinkingDelta
from agent.providers.bodies.portable import arguments_object
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.readers.base import Delta, ReportedError, Stop, StreamReader
from agent.providers.readers.searches import anthropic_search
from agent.providers.readers.usage import counts_in
from agent.text.unicode import mended

_STOPS: dict[str, Stop] = {
    "max_tokens": "max_tokens",
    "model_context_window_exceeded": "max_tokens",
    "refusal": "refusal",
}
_GROWING_FIELD = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class MessagesReader(StreamReader):
    def __init__(self, model: str, max_output: int, names: ToolNames) -> None:
        super().__init__(model, max_output, names)
        self._blocks: dict[int, Json] = {}
        self._pieces: defaultdict[tuple[int, str], list[str]] = defaultdict(list)  # by block and field
        self._counts: dict[str, int] = {}
        self._reason: str | None = None
        self._citations: list[Json] = []

    def read(self, event: Json) -> Iterator[Delta]:
        match event.get("type"):
            case "content_block_delta" if field := _GROWING_FIELD.get(event["delta"]["type"]):
                yield from self._grow(event["index"], field, event["delta"][field])
            case "content_block_delta" if citation := event["delta"].get("citation"):
                self._citations.append(citation)
            case "content_block_start":
                block = self._blocks[event["index"]] = event["content_block"]
                for field in ("text", "thinking", "signature"):
                    yield from self._grow(event["index"], field, block.get(field))
            case "message_start":
                self._count(event["message"].get("usage"))
            case "message_delta":
                self._reason = event["delta"].get("stop_reason") or self._reason
                self._count(event.get("usage"))
            case "message_stop" if self._reason == "schema_enforcement_failed":
                raise ReportedError("The model could not write a valid tool call.")
            case "message_stop" if self._reason:
                self.stop = _STOPS.get(self._reason, "complete")

    def _grow(self, index: int, field: str, piece: str | None) -> Iterator[Delta]:
        if not piece:
            return
        self._pieces[index, field].append(piece)
        if field == "text":
            yield self._say(piece)
        elif field == "thinking":
            yield ThinkingDelta(mended(piece))

    def _count(self, usage: Json | None) -> None:
        """Later figures replace earlier ones, and `input_tokens` leaves the cache out."""
        self._counts |= {name: 0 for name, value in (usage or {}).items() if value == 0} | counts_in(usage)
        self._counts |= counts_in((usage or {}).get("server_tool_use"))
        cached = self._counts.get("cache_read_input_tokens", 0)
        written = self._counts.get("cache_creation_input_tokens", 0)
        if whole := self._counts.get("input_tokens", 0) + cached + written:
            output, thinking = (self._counts.get(name, 0) for name in ("output_tokens", "thinking_tokens"))
            self._usage = Usage(whole, output, cached, written, thinking)

    def _search(self) -> HostedSearch:
        billed = self._counts.get("web_search_requests")
        return anthropic_search(self._blocks.values(), self._citations, billed)

    def _whole(self, index: int, field: str) -> str:
        return "".join(self._pieces[index, field])

    def _call(self, index: int) -> ToolCall:
        block = self._blocks[index]
        arguments = self._whole(index, "partial_json") or json.dumps(block.get("input") or {})
        return ToolCall(block.get("id") or "", block["name"], arguments)

    def _calls(self) -> list[ToolCall]:
        return [self._call(index) for index, block in self._blocks.items() if block["type"] == "tool_use"]

    def _native(self) -> list[Json]:
        for index, block in self._blocks.items():
            if block["type"] == "tool_use":
                block["input"] = arguments_object(self._call(index))
            elif block["type"] == "text":
                block["text"] = self._whole(index, "text")
            elif block["type"] == "thinking":
                block |= {field: self._whole(index, field) for field in ("thinking", "signature")}
                if not block["signature"]:  # as from llama.cpp
                    return []
        return list(self._blocks.values())
