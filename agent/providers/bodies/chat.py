"""The body of a Chat Completions request, plain enough for any compatible server and its chat template."""

import re

from agent.history.messages import AssistantMessage, Json, ToolSchema, UserMessage
from agent.history.request import Request
from agent.providers.bodies.portable import (
    CallIds,
    arguments_text,
    is_blank,
    is_silent,
    never_blank,
    tool_name,
)
from agent.providers.names import is_openai_reasoner, split

_UNIVERSAL_ID = re.compile(r"[a-zA-Z0-9]{9}")
_ANY_ID = re.compile(r".+")
_NO_ANSWER = "(no answer)"


def chat_body(request: Request, model: str) -> Json:
    """`model` is whole, such as `ollama:qwen3:8b`."""
    provider, name = split(model)
    body: Json = {
        "model": name or provider,
        "max_completion_tokens" if is_openai_reasoner(name) else "max_tokens": request.max_output,
        "stream": True,
        "stream_options": {"include_usage": True},
        "messages": _messages(request, model),
    }
    # Ollama ignores tool_choice, so there the only way to forbid tools is to leave them out.
    if request.tools and (request.tools_allowed or provider != "ollama"):
        body["tools"] = [_tool(tool) for tool in request.tools]
        if not request.tools_allowed:
            body["tool_choice"] = "none"
    return body


def _tool(tool: ToolSchema) -> Json:
    function = {"name": tool_name(tool.name), "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _messages(request: Request, model: str) -> list[Json]:
    """Many templates demand that user and assistant alternate, and refuse a user straight after a tool."""
    sent: list[Json] = []
    if not is_blank(request.instructions):
        sent.append({"role": "system", "content": request.instructions})
    ids = CallIds()
    for message in request.messages:
        follows_tool = bool(sent) and sent[-1]["role"] == "tool"
        if isinstance(message, UserMessage):
            if follows_tool:
                sent.append({"role": "assistant", "content": _NO_ANSWER})
            _join(sent, {"role": "user", "content": never_blank(message.text)})
        elif not isinstance(message, AssistantMessage):
            call_id = ids.answering(message.call_id)
            sent.append({"role": "tool", "tool_call_id": call_id, "content": never_blank(message.text)})
        elif not is_silent(message):
            _join(sent, _reply(message, ids, model, follows_tool))
    return sent


def _join(sent: list[Json], message: Json) -> None:
    if sent and sent[-1]["role"] == message["role"]:
        message["content"] = "\n\n".join(filter(None, (sent.pop()["content"], message["content"])))
    sent.append(message)


def _reply(message: AssistantMessage, ids: CallIds, model: str, follows_tool: bool) -> Json:
    reply: Json = {"role": "assistant", "content": None if is_blank(message.text) else message.text}
    # Reasoning fields are not standard: only the model that wrote them gets them, in turns that use tools.
    own = message.native.blocks if message.native and message.native.model == model else ()
    if message.calls or follows_tool:
        if "deepseek" in model.lower():  # it insists on the field, even where another model took the step
            reply["reasoning_content"] = ""
        for fields in own:
            reply |= fields
    if message.calls:
        reply["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": arguments_text(call)},
            }
            for call in ids.rename(message, _ANY_ID if own else _UNIVERSAL_ID)  # reasoning may cite its ids
        ]
    return reply
