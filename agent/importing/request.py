"""The composition of a request body that was captured from any of the three APIs."""

import json
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from io import BytesIO

from agent.accounting.framing import Framing, framing_for
from agent.accounting.schema_text import without_validation
from agent.history.messages import AssistantMessage, Message, ToolOutput, UserMessage
from agent.history.request import Composition, Request
from agent.importing.node import Node
from agent.importing.parsing import Captured, Said, parse
from agent.providers.services import ANTHROPIC, COMPAT, OPENAI

_SPEAKERS = {service.api: service for service in (ANTHROPIC, OPENAI, COMPAT)}
_THINKING_BUDGET_PROMPT = 29
_PRO_MODE_PROMPT = 1_530
# Encrypted reasoning cannot be counted, so an item of it is taken to be of a typical size.
_SEALED_REASONING = 50


def inspect_body(body: object) -> tuple[str | None, Composition]:
    """The model's name as the body has it, and the estimate."""
    captured = parse(body)
    framing = framing_for(f"{_SPEAKERS[captured.api].prefix}:{captured.model or ''}")
    options = Node(body if isinstance(body, dict) else None)
    messages = tuple(map(_message, captured.messages))
    parts = framing.compose(Request(captured.instructions, captured.tools, messages))
    images = sum(framing.image_rule.tokens(*size) for size in _image_sizes(body))
    return captured.model, replace(
        parts,
        instructions=parts.instructions + _thinking_prompt(options, framing),
        schemas=parts.schemas
        + _forced_tool(options, captured, framing)
        + _output_format(options, captured, framing),
        history=parts.history + _replayed_thinking(captured.messages, framing) + images,
        images=images,
    )


def _image_sizes(value: object) -> Iterator[tuple[int, int]]:
    """Of those that the body holds. One that it gives only by address cannot be measured."""
    match value:
        case {"type": "base64", "media_type": str(kind), "data": str(data)}:
            yield from _image_sizes(f"data:{kind};base64,{data}")
        case str() if value.startswith("data:image/"):
            from PIL import Image

            with suppress(OSError, ValueError, Image.DecompressionBombError):
                yield Image.open(BytesIO(b64decode(value.partition(",")[2]))).size
        case dict() | list():
            for each in value.values() if isinstance(value, dict) else value:
                yield from _image_sizes(each)


def _message(said: Said) -> Message:
    if said.role == "tool":
        return ToolOutput("", said.text)
    return AssistantMessage(said.text, said.calls) if said.role == "assistant" else UserMessage(said.text)


def _thinking_prompt(options: Node, framing: Framing) -> int:
    if options["reasoning"]["mode"].value == "pro":
        return _PRO_MODE_PROMPT
    prompts = {"enabled": _THINKING_BUDGET_PROMPT, "adaptive": framing.adaptive_thinking_prompt}
    return prompts.get(options["thinking"]["type"].text(), 0)


def _forced_tool(options: Node, captured: Captured, framing: Framing) -> int:
    choice = options["tool_choice"]
    kind = choice.value if isinstance(choice.value, str) else choice["type"].value
    # Chat Completions enforces `required` without a word to the model.
    is_told = kind in ("any", "tool", "function") or (kind == "required" and captured.api == "responses")
    return framing.forced_tool_prompt if is_told and captured.tools else 0


def _output_format(options: Node, captured: Captured, framing: Framing) -> int:
    wanted = (
        options["response_format"]["json_schema"]
        or options["text"]["format"]
        or options["output_config"]["format"]
        or options["output_format"]
    )
    if not (schema := wanted["schema"]):
        return 0
    if captured.api == "messages":
        return framing.format_prompt + framing.text(schema.json_text())
    shown = json.dumps(without_validation(schema.value), ensure_ascii=False, separators=(",", ":"))
    return framing.format_prompt + framing.text(
        f"{wanted['name'].text()}\n{wanted['description'].text()}\n{shown}"
    )


def _replayed_thinking(messages: tuple[Said, ...], framing: Framing) -> int:
    """Most models are billed only for the thinking since the user last spoke."""
    spoke = max((index for index, said in enumerate(messages) if said.role == "user"), default=0)
    kept = messages if framing.keeps_old_thinking else messages[spoke:]
    return sum(framing.text(text) if text else _SEALED_REASONING for said in kept for text in said.thinking)
