"""The body of a request to Anthropic's Messages API."""

from dataclasses import dataclass

from agent.history.messages import AssistantMessage, Json, ToolOutput, UserMessage
from agent.history.request import Request
from agent.providers.bodies.portable import (
    CallIds,
    arguments_object,
    is_blank,
    is_silent,
    native_blocks,
    never_blank,
)
from agent.providers.bodies.schemas import object_schema, with_plain_names
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.names import version

BINDING_BETA = "thinking-binding-controls-2026-08-01"
# Every policy edits history, which unbinds the thinking after the edit: have it dropped, not rejected.
_THINKING = {
    "type": "adaptive",
    "display": "summarized",
    "block_binding": {"prefix_mismatch_behavior": "drop_block"},
}
# Later versions run code over the results, which costs more than a list of hits is worth.
_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 1}
CACHE_CONTROL = {"5m": {"type": "ephemeral"}, "1h": {"type": "ephemeral", "ttl": "1h"}}
_MESSAGE_BREAKPOINTS = 3  # of four; the instructions have the other
_LOOKBACK = 20  # how many blocks the server searches for a cache entry, from each breakpoint


@dataclass(frozen=True, slots=True)
class Abilities:
    """What the models endpoint said. Where it said nothing, the model's name decides."""

    adaptive_thinking: bool | None = None
    max_output: int | None = None


def messages_body(request: Request, name: str, abilities: Abilities | None = None) -> Json:
    abilities = abilities or Abilities()
    names = ToolNames(request.tools)
    messages, ends = _messages(request, CallIds(names))
    system = [] if is_blank(request.instructions) else [_text(request.instructions)]
    tools = [
        {
            "name": names.sent(tool.name),
            "description": tool.description,
            "input_schema": with_plain_names(object_schema(tool.parameters)),
        }
        for tool in request.tools
    ]
    max_tokens = min(request.max_output, abilities.max_output or request.max_output)
    body: Json = {"model": name, "max_tokens": max_tokens, "stream": True, "messages": messages}
    if system:
        body["system"] = system
    if tools:
        body["tools"] = tools
        if not request.tools_allowed:
            body["tool_choice"] = {"type": "none"}
    if request.searches_web:
        body["tools"] = [_WEB_SEARCH]
    adaptive = abilities.adaptive_thinking
    if adaptive or (adaptive is None and version("claude", name) >= (4, 6)):
        body["thinking"] = _THINKING
    if request.effort_level:
        body["output_config"] = {"effort": request.effort_level}
    if request.cache != "off":
        # Messages cached under another tool_choice would be paid for and never read.
        marked = [] if "tool_choice" in body else _breakpoints(request, messages, ends)
        for block in (*(system or tools)[-1:], *marked):
            block["cache_control"] = CACHE_CONTROL[request.cache]
    return body


def _messages(request: Request, ids: CallIds) -> tuple[list[Json], dict[int, Json]]:
    """Also gives the block that each user message and tool output became, by its index."""
    messages: list[Json] = []
    ends: dict[int, Json] = {}
    for index, message in enumerate(request.messages):
        if isinstance(message, AssistantMessage):
            if is_silent(message):
                continue
            role, blocks = "assistant", _reply(message, ids)
        else:
            ends[index] = _input(message, ids, request)
            role, blocks = "user", [ends[index]]
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += blocks
        else:
            messages.append({"role": role, "content": blocks})
    return messages, ends


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _reply(message: AssistantMessage, ids: CallIds) -> list[Json]:
    calls = ids.rename(message)
    if native := native_blocks(message, "messages", calls):
        return [block for block in native if block["type"] != "text" or not is_blank(block["text"])]
    uses = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_object(call)}
        for call in calls
    ]
    return uses if is_blank(message.text) else [_text(message.text), *uses]


def _input(message: UserMessage | ToolOutput, ids: CallIds, request: Request) -> Json:
    text = never_blank(message.text)
    if isinstance(message, UserMessage):
        return _text(text)
    block: Json = {"type": "tool_result", "tool_use_id": ids.answering(message.call_id), "content": text}
    if message.images:
        sources = (
            {"type": "base64", "media_type": each.media_type, "data": request.image_data[each.blob.hash]}
            for each in message.images
        )
        block["content"] = [_text(text), *({"type": "image", "source": source} for source in sources)]
    return block | {"is_error": True} if message.is_error else block


def _breakpoints(request: Request, messages: list[Json], ends: dict[int, Json]) -> list[Json]:
    blocks = [messages[-1]["content"][-1], *(ends[index] for index in request.breakpoints if index in ends)]
    if len(messages) > 2 and sum(len(message["content"]) for message in messages[-2:]) >= _LOOKBACK:
        blocks.append(messages[-3]["content"][-1])  # a wide step has put the last request's tail out of reach
    return blocks[:_MESSAGE_BREAKPOINTS]
