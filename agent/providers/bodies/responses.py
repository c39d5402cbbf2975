"""The body of a request to OpenAI's Responses API."""

from agent.history.messages import AssistantMessage, Json, ToolSchema, UserMessage
from agent.history.request import Request
from agent.providers.bodies.portable import (
    CallIds,
    arguments_text,
    data_url,
    is_blank,
    is_silent,
    native_blocks,
    never_blank,
)
from agent.providers.bodies.schemas import object_schema
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.names import is_openai_reasoner, version

# The server marks the tail by itself, unless the mode is explicit. Its lifetimes are 30m and 12h.
_CACHE_OPTIONS = {"off": {"mode": "explicit"}, "5m": {"ttl": "30m"}, "1h": {"ttl": "12h"}}
_WEB_SEARCH = {
    "tools": [{"type": "web_search", "user_location": {"type": "approximate"}}],  # or it assumes the US
    "max_tool_calls": 1,
    "include": ["web_search_call.results", "web_search_call.action.sources"],
}
_LEAST_OUTPUT = 16
_LONGEST_CACHE_KEY = 64


def responses_body(request: Request, name: str, *, summaries: bool = True) -> Json:
    """`summaries` asks for the reasoning as text, which not every account may have."""
    has_breakpoints = version("gpt", name) >= (5, 6)
    marks = has_breakpoints and request.cache != "off"
    reasons = is_openai_reasoner(name)
    names = ToolNames(request.tools)
    items = _items(request, CallIds(names), request.breakpoints if marks else (), reasons)
    body: Json = {
        "model": name,
        "max_output_tokens": max(request.max_output, _LEAST_OUTPUT),
        "stream": True,
        "store": False,
        "input": items,
    }
    if not is_blank(request.instructions):
        if marks:  # the `instructions` field cannot carry a breakpoint
            items.insert(0, _input("developer", request.instructions, is_breakpoint=True))
        else:
            body["instructions"] = request.instructions
    if request.tools:
        body["tools"] = [_tool(tool, names) for tool in request.tools]
        if not request.tools_allowed:
            body["tool_choice"] = "none"
    if request.searches_web:
        body |= _WEB_SEARCH
    if reasons and summaries:
        body["reasoning"] = {"summary": "auto"}
    if request.effort_level:
        body.setdefault("reasoning", {})["effort"] = request.effort_level
    if has_breakpoints:
        body["prompt_cache_options"] = _CACHE_OPTIONS[request.cache]
    if request.cache != "off" and request.cache_key:
        body["prompt_cache_key"] = request.cache_key[:_LONGEST_CACHE_KEY]
    return body


def _tool(tool: ToolSchema, names: ToolNames) -> Json:
    return {
        "type": "function",
        "name": names.sent(tool.name),
        "description": tool.description,
        "parameters": object_schema(tool.parameters),
        "strict": False,  # a strict schema may have no optional argument
    }


def _items(request: Request, ids: CallIds, breakpoints: tuple[int, ...], reasons: bool) -> list[Json]:
    items: list[Json] = []
    for index, message in enumerate(request.messages):
        if isinstance(message, UserMessage):
            items.append(_input("user", never_blank(message.text), is_breakpoint=index in breakpoints))
        elif not isinstance(message, AssistantMessage):
            call_id, output = ids.answering(message.call_id), never_blank(message.text)
            # `auto` would mean the original size, at several times the tokens.
            images = [
                {"type": "input_image", "image_url": data_url(each, request), "detail": "high"}
                for each in message.images
            ]
            parts = [{"type": "input_text", "text": output}, *images]
            items.append(
                {"type": "function_call_output", "call_id": call_id, "output": parts if images else output}
            )
        elif not is_silent(message):
            items += _reply(message, ids, reasons)
    return items


def _input(role: str, text: str, *, is_breakpoint: bool) -> Json:
    part: Json = {"type": "input_text", "text": text}
    if is_breakpoint:
        part["prompt_cache_breakpoint"] = {"mode": "explicit"}
    return {"type": "message", "role": role, "content": [part]}


def _reply(message: AssistantMessage, ids: CallIds, reasons: bool) -> list[Json]:
    """A step's items go back whole, or else with no reasoning and no item id."""
    calls = ids.rename(message)
    if reasons and (native := native_blocks(message, "responses", calls)):
        return list(native)
    items: list[Json] = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments_text(call)}
        for call in calls
    ]
    if not is_blank(message.text):
        part = {"type": "output_text", "text": message.text, "annotations": []}
        items.insert(0, {"type": "message", "role": "assistant", "content": [part]})
    return items
