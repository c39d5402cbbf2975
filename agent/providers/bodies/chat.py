"""The body of a Chat Completions request, plain enough for any compatible server and its chat template."""

import re

from agent.history.messages import AssistantMessage, Json, ToolOutput, ToolSchema, UserMessage
from agent.history.request import Request
from agent.providers.bodies.anthropic import CACHE_CONTROL
from agent.providers.bodies.portable import (
    CallIds,
    arguments_text,
    data_url,
    is_blank,
    is_silent,
    never_blank,
)
from agent.providers.bodies.schemas import object_schema, plain_schema
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.habits import expected_habits
from agent.providers.names import split
from agent.providers.services import Habits

_UNIVERSAL_ID = re.compile(r"[a-zA-Z0-9]{9}")
_ANY_ID = re.compile(r".+")
_MOST_MARKS = 4
_IMAGES_FOLLOW = "(the images follow)"
_NO_ANSWER = "(no answer)"
# What Gemini documents for a call that it did not make itself.
_UNSIGNED = {"extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}}


def chat_body(request: Request, model: str, habits: Habits | None = None) -> Json:
    """`model` is whole, such as `ollama:qwen3:8b`."""
    provider, name = split(model)
    habits, names = habits or expected_habits(model), ToolNames(request.tools)
    body: Json = {
        "model": name or provider,
        habits.output_limit: min(request.max_output, habits.most_output or request.max_output),
        "stream": True,
        "messages": _messages(request, CallIds(names), model, habits),
    }
    if habits.asks_for_usage:
        body["stream_options"] = {"include_usage": True}
    if level := request.effort_level:
        body |= {"reasoning": {"effort": level}} if habits.nests_effort else {"reasoning_effort": level}
    # Where tool_choice is not obeyed, the only way to forbid tools is to leave them out.
    if request.tools and (request.tools_allowed or habits.obeys_tool_choice):
        body["tools"] = [_tool(tool, names, habits) for tool in request.tools]
        if not request.tools_allowed:
            body["tool_choice"] = "none"
    return body


def _tool(tool: ToolSchema, names: ToolNames, habits: Habits) -> Json:
    schema = object_schema(tool.parameters)
    parameters = plain_schema(schema) if habits.wants_plain_schemas else schema
    function = {"name": names.sent(tool.name), "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def _messages(request: Request, ids: CallIds, model: str, habits: Habits) -> list[Json]:
    """Many templates demand that user and assistant alternate, and refuse a user straight after a tool."""
    sent: list[Json] = (
        [] if is_blank(request.instructions) else [{"role": "system", "content": request.instructions}]
    )
    images: list[Json] = []  # of the step whose results are being added
    cached = set(range(len(sent)))  # the messages that end a prefix worth caching
    for index, message in enumerate(request.messages):
        follows_tool = bool(sent) and sent[-1]["role"] == "tool"
        if isinstance(message, UserMessage):
            if follows_tool:
                sent.append(_reply(AssistantMessage(_NO_ANSWER, tokens=0), ids, model, habits, follows_tool))
            _join(sent, {"role": "user", "content": never_blank(message.text)})
        elif not isinstance(message, AssistantMessage):
            call_id = ids.answering(message.call_id)
            sent.append({"role": "tool", "tool_call_id": call_id, "content": never_blank(message.text)})
            images += _image_parts(message, request, model)
            if images and not any(
                isinstance(each, ToolOutput) for each in request.messages[index + 1 : index + 2]
            ):
                if habits.needs_reply_before_images:
                    sent.append(_reply(AssistantMessage(_IMAGES_FOLLOW, tokens=0), ids, model, habits, True))
                sent.append({"role": "user", "content": images})  # a tool's message can hold only text
                images = []
        elif not is_silent(message):
            _join(sent, _reply(message, ids, model, habits, follows_tool))
        if index in request.breakpoints:
            cached.add(len(sent) - 1)
    if habits.takes_cache_marks and request.cache != "off":
        for at in {*sorted(cached)[: _MOST_MARKS - 1], len(sent) - 1}:
            _mark(sent[at], CACHE_CONTROL[request.cache])
    return sent


def _image_parts(output: ToolOutput, request: Request, model: str) -> list[Json]:
    detail = {"detail": "high"} if "gpt-" in model else {}
    images = [
        {"type": "image_url", "image_url": {"url": data_url(each, request), **detail}}
        for each in output.images
    ]
    return [{"type": "text", "text": f"From the tool: {output.text[:300]}"}, *images] if images else []


def _mark(message: Json, control: object) -> None:
    if isinstance(message["content"], list):
        message["content"][-1]["cache_control"] = control
    elif message["content"]:
        message["content"] = [{"type": "text", "text": message["content"], "cache_control": control}]


def _join(sent: list[Json], message: Json) -> None:
    if sent and sent[-1]["role"] == message["role"] and isinstance(sent[-1]["content"], list):
        message["content"] = [*sent.pop()["content"], {"type": "text", "text": message["content"]}]
    elif sent and sent[-1]["role"] == message["role"]:
        message["content"] = "\n\n".join(filter(None, (sent.pop()["content"], message["content"])))
    sent.append(message)


def _reply(message: AssistantMessage, ids: CallIds, model: str, habits: Habits, follows_tool: bool) -> Json:
    reply: Json = {"role": "assistant", "content": None if is_blank(message.text) else message.text}
    # Reasoning fields are not standard: only the model that wrote them gets them, in turns that use tools.
    blocks = message.native.blocks if message.native and message.native.model == model else ()
    own = {name: value for fields in blocks for name, value in fields.items()}
    signatures = own.pop("tool_calls", [_UNSIGNED] if habits.demands_signatures else [])
    if habits.demands_reasoning:
        reply["reasoning_content"] = " "  # the least that DeepSeek accepts
    if habits.takes_reasoning_back and (message.calls or follows_tool or habits.demands_reasoning):
        reply |= own
    if message.calls:
        calls = ids.rename(message, _ANY_ID if blocks else _UNIVERSAL_ID)  # reasoning may cite its ids
        reply["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": arguments_text(call)},
            }
            for call in calls
        ]
        for sent, signed in zip(reply["tool_calls"], signatures, strict=False):
            sent |= signed
    return reply
