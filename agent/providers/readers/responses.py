"""Reads a stream from OpenAI's Responses API."""

from collections.abc import Iterator

from agent.history.messages import Json, ToolCall
from agent.providers.base import HostedSearch, ThinkingDelta
from agent.providers.bodies.portable import arguments_text, is_blank
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.readers.base import Delta, ReportedError, StreamReader
from agent.providers.readers.searches import openai_search
from agent.providers.readers.usage import counts_in, usage_from
from agent.text.unicode import mended


class ResponsesReader(StreamReader):
    def __init__(self, model: str, max_output: int, names: ToolNames) -> None:
        super().__init__(model, max_output, names)
        self._items: list[Json] = []
        self._refused = False

    def read(self, event: Json) -> Iterator[Delta]:
        match event.get("type"):
            case "response.output_text.delta" if event["delta"]:
                yield self._say(event["delta"])
            case "response.refusal.delta":
                self._refused = True
                yield self._say(event["delta"])
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                yield ThinkingDelta(mended(event["delta"] or ""))
            case "response.reasoning_summary_part.added" if event.get("summary_index"):
                yield ThinkingDelta("\n\n")
            case "response.output_item.added" if self._text and event["item"]["type"] == "message":
                yield self._say("\n\n")  # commentary, then the answer
            case "response.output_item.done":  # the `.added` copy can be partial
                self._items.append(event["item"])
            case "response.completed" | "response.incomplete":
                self._finish(event["response"], is_whole=event["type"] == "response.completed")
            case "response.failed":
                raise ReportedError(event["response"].get("error"))

    def _finish(self, response: Json, *, is_whole: bool) -> None:
        self._usage = usage_from(counts_in(response.get("usage")))
        if self._used_all_room():
            is_whole = False  # llama.cpp calls such a reply completed
        if self._refused or (response.get("incomplete_details") or {}).get("reason") == "content_filter":
            self.stop = "refusal"
        elif is_whole and all(item.get("status") != "incomplete" for item in self._items):
            self.stop = "complete"
        else:
            self.stop = "max_tokens"

    def _search(self) -> HostedSearch:
        return openai_search(self._items)

    def _calls(self) -> list[ToolCall]:
        return [_call(item) for item in self._items if item["type"] == "function_call"]

    def _native(self) -> list[Json]:
        if not self._items or self._items[-1]["type"] == "reasoning" or any(map(_is_hollow, self._items)):
            return []
        return [
            item | {"arguments": arguments_text(_call(item))} if item["type"] == "function_call" else item
            for item in self._items
        ]


def _call(item: Json) -> ToolCall:
    return ToolCall(item.get("call_id") or "", item["name"], item.get("arguments") or "")


def _is_hollow(item: Json) -> bool:
    if item["type"] == "reasoning":
        return not item.get("encrypted_content")
    return item["type"] == "message" and all(is_blank(part.get("text", "")) for part in item["content"])
