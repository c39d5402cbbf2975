"""One reading of the Messages, Responses and Chat Completions forms, which real logs mix freely."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from agent.errors import SatchelError
from agent.history.messages import ToolCall, ToolSchema
from agent.importing.node import Node
from agent.providers.services import Api

Role = Literal["system", "user", "assistant", "tool"]
_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "tool": "tool",
    "function": "tool",
}
_THINKING = ("thinking", "redacted_thinking", "reasoning")
_OUTPUT_BLOCKS = (
    *("text", "image", "image_url", "document", "search_result"),
    *("input_text", "output_text", "input_image", "input_file"),
)


@dataclass(frozen=True, slots=True)
class Said:
    """One message. Each result within an Anthropic user message is a message of its own."""

    role: Role
    text: str = ""
    calls: tuple[ToolCall, ...] = ()  # with ids as written, so perhaps empty or repeated
    thinking: tuple[str, ...] = ()  # each block's readable text, which is empty if it is encrypted
    call_id: Node = Node(None)  # noqa: RUF009 (frozen, so it can be shared)
    is_error: bool = False


@dataclass(frozen=True, slots=True)
class Captured:
    api: Api
    model: str | None
    instructions: str  # with the system messages that open the conversation
    tools: tuple[ToolSchema, ...]
    messages: tuple[Said, ...]


def parse(document: object) -> Captured:
    """Reads a request body, a log that holds `messages`, or a bare list of messages."""
    body = Node({"messages": document} if isinstance(document, list) else document)
    listed = body["messages"] or body["input"]
    if not listed:
        raise SatchelError(
            "The JSON has no `messages` or `input`.",
            "Give a request body or a log in OpenAI's or Anthropic's form.",
        )
    if listed.place == "input" and isinstance(listed.value, str):
        said = [Said("user", listed.value)]
    else:
        said = list(_read_items(listed))
    opening = next((index for index, each in enumerate(said) if each.role != "system"), len(said))
    instructions = [_text(body["system"]), _text(body["instructions"]), *(s.text for s in said[:opening])]
    return Captured(
        _api(body),
        body["model"].text().strip() or None,
        "\n\n".join(filter(None, instructions)),
        tuple(map(_read_tool, (body["tools"] or body["functions"]).each())),
        tuple(said[opening:]),
    )


def _api(body: Node) -> Api:
    if not body["messages"]:
        return "responses"
    blocks = (block for message in body["messages"].each() for block in _blocks(message["content"]))
    is_anthropic = (
        "claude" in body["model"].text().lower()
        or body["system"]
        or any(tool["input_schema"] for tool in body["tools"].each())
        or any(block["type"].value in ("tool_use", "tool_result") for block in blocks)
    )
    return "messages" if is_anthropic else "chat"


def _read_tool(tool: Node) -> ToolSchema:
    tool = tool["function"] or tool
    is_hosted = tool["type"].text() not in ("", "function") and not tool["name"]
    name = tool["type" if is_hosted else "name"]
    parameters = tool["parameters"] or tool["input_schema"]
    return ToolSchema(name.required_text(), tool["description"].text(), parameters.fields())


def _read_items(items: Node) -> Iterator[Said]:
    """Responses lists the parts of one reply as separate items, which are put together again here."""
    reply = None
    for item in items.each():
        kind = item["type"].text()
        if item["role"] or kind in ("", "message", *_ROLES):
            said = list(_read_message(item))
        elif kind in ("function_call_output", "custom_tool_call_output"):
            said = [Said("tool", _output(item["output"]), call_id=item["call_id"])]
        else:
            reply = _with_item(reply or Said("assistant"), item)
            continue
        if reply and not (reply.text or reply.calls) and said[-1].role == "assistant":
            said[-1] = replace(said[-1], thinking=reply.thinking)
        elif reply:
            yield reply
        reply = said.pop() if said[-1].role == "assistant" else None
        yield from said
    if reply:
        yield reply


def _with_item(reply: Said, item: Node) -> Said:
    kind = item["type"].text()
    if kind in ("function_call", "custom_tool_call"):
        return replace(reply, calls=(*reply.calls, _read_call(item)))
    if kind in _THINKING:
        return replace(reply, thinking=(*reply.thinking, ""))
    return replace(reply, text=f"{reply.text}\n[{kind}]".lstrip())


def _read_message(message: Node) -> Iterator[Said]:
    role = _ROLES.get(message["role"].required_text().strip().lower())
    if role is None:
        raise message["role"].fault("should be system, developer, user, assistant or tool")
    content = message["content"]
    if role == "tool":
        failed = message["is_error"].value is True or message["status"].value == "error"
        yield Said(role, _output(content), call_id=message["tool_call_id"], is_error=failed)
        return
    calls = [*message["tool_calls"].each(), *filter(None, [message["function_call"]])]
    results, thinking, texts = [], [], []
    for block in _blocks(content):
        kind = block["type"].text()
        if kind == "tool_use":
            calls.append(block)
        elif kind == "tool_result":
            failed = block["is_error"].value is True
            results.append(
                Said("tool", _output(block["content"]), call_id=block["tool_use_id"], is_error=failed)
            )
        elif kind in _THINKING:
            thinking.append(block["thinking"].text())
        else:
            texts.append(_block_text(block))
    if calls and role != "assistant":
        raise calls[0].fault("is a tool call outside an assistant message")
    yield from results
    if texts or not results:
        text = "\n".join(texts) or message["refusal"].text()
        yield Said(role, text, tuple(map(_read_call, calls)), tuple(thinking))


def _read_call(call: Node) -> ToolCall:
    function = call["function"] or call["custom"] or call
    arguments = function["arguments"] or function["input"] or function["args"]
    call_id = call["call_id"] or call["id"]
    return ToolCall(
        call_id.json_text() if call_id else "",
        function["name"].required_text(),
        arguments.json_text() if arguments else "{}",
    )


def _blocks(content: Node) -> list[Node]:
    parts = [content] if isinstance(content.value, str | dict) else content.each()
    return [Node({"text": part.value}, part.place) if isinstance(part.value, str) else part for part in parts]


def _block_text(block: Node) -> str:
    """Images, audio and files become a placeholder: their bytes are not billed as text."""
    kind = block["type"].text()
    if kind == "document" and block["source"]["type"].value == "text":
        return block["source"]["data"].text()
    if kind == "search_result":
        return f"{block['title'].text()}\n{block['source'].text()}\n{_text(block['content'])}"
    if (text := block["refusal"] or block["text"]) or kind in ("", "text"):
        return text.required_text()
    return "[image]" if "image" in kind else f"[{kind}]"


def _text(content: Node) -> str:
    return "\n".join(map(_block_text, _blocks(content)))


def _output(content: Node) -> str:
    """A tool's result. Many logs keep what the tool returned, in place of content blocks."""
    parts = content.value if isinstance(content.value, list) else [content.value]
    is_blocks = all(isinstance(part, dict) and part.get("type") in _OUTPUT_BLOCKS for part in parts)
    return _text(content) if is_blocks or not content else content.json_text()
