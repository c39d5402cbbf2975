"""What the real services reject, in their own words. Each check raises `Rejected`, and needs no server."""

import json
import re
from itertools import pairwise

from tests.fakes.prompt import blocks_of, parts
from tests.fakes.replies import HttpError
from tests.fakes.signatures import is_corrupt, without_unbound

BINDING_BETA = "thinking-binding-controls-2026-08-01"
_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_OLDER_CLAUDE = re.compile(r"claude-(3|[a-z]+-4(-[0-5]\b|-\d{8}|$))")
_CHAT_FIELDS = {"model", "messages", "stream", "stream_options", "tools", "tool_choice"}
_CHAT_FIELDS |= {"max_tokens", "max_completion_tokens", "reasoning_effort", "reasoning"}


class Rejected(Exception):
    def __init__(self, message, status=400, code=None, reply=None, **fields):
        super().__init__(message)
        self.error = reply or HttpError(status, message, code=code, fields=fields)


def check(api, body, betas=BINDING_BETA):
    """`api` is anthropic, responses or chat; `betas` is the `anthropic-beta` header."""
    if api == "anthropic":
        check_anthropic(body, betas)
    else:
        {"responses": check_responses, "chat": check_chat}[api](body)


def thinks_adaptively(model):
    return model.startswith("claude-") and not _OLDER_CLAUDE.match(model)


def efforts_of(api, flavour, model):
    if api == "anthropic":
        return ("low", "medium", "high", "xhigh", "max") if thinks_adaptively(model) else ()
    if api == "responses":
        return () if model.startswith("gpt-4") else ("low", "medium", "high", "xhigh", "max")
    return {
        "openrouter": ("none", "minimal", "low", "medium", "high", "xhigh"),
        "mistral": ("none", "high"),
        "deepseek": ("low", "medium", "high", "max"),
        "ollama": ("none", "low", "medium", "high", "max"),
    }.get(flavour, ("low", "medium", "high"))


def check_effort(effort, levels):
    _require(effort is None or effort in levels, f"Unsupported value for 'reasoning.effort': '{effort}'.")


def _require(condition, message, status=400, code=None):
    if not condition:
        raise Rejected(message, status, code)


def _require_name(name):
    _require(_NAME.fullmatch(name), "name: String should match pattern '^[a-zA-Z0-9_-]{1,64}$'")


def check_anthropic(body, betas=BINDING_BETA):
    _require(body.get("max_tokens", 0) > 0, "max_tokens: Field required")
    _require(body["messages"], "messages: at least one message is required")
    for name in ("temperature", "top_p", "top_k"):
        _require(name not in body, f"`{name}` is deprecated for this model.")
    _require(
        body["messages"][-1]["role"] == "user",
        "This model does not support assistant message prefill. "
        "The conversation must end with a user message.",
    )
    for tool in body.get("tools", ()):
        _require_name(tool["name"])
        is_hosted = re.fullmatch("web_search_(20250305|20260209|20260318)", tool.get("type", ""))
        _require(is_hosted or "input_schema" in tool, "tools.0.custom.input_schema: Field required")
    _check_anthropic_pairs(body["messages"])
    blocks = blocks_of("anthropic", body)
    for block in blocks:
        if block.kind in ("system", "user", "assistant"):
            _require(block.text, "messages: text content blocks must be non-empty")
            _require(block.text.strip(), "messages: text content blocks must contain non-whitespace text")
    ids = [block.label for block in blocks if block.kind == "call"]
    _require(len(set(ids)) == len(ids), "messages: `tool_use` ids must be unique")
    marks = sum(bool(block.ttl) for block in blocks) + ("cache_control" in body)
    _require(marks <= 4, f"A maximum of 4 blocks with cache_control may be provided. Found {marks}.")
    _check_thinking(body, blocks, betas)


def _check_anthropic_pairs(messages):
    waiting = []
    for index, message in enumerate(messages):
        content, place = parts(message["content"]), f"messages.{index}"
        _require(content, f"{place}: all messages must have non-empty content")
        results = [block for block in content if block["type"] == "tool_result"]
        for result in results:
            call_id = result["tool_use_id"]
            _require(
                call_id in waiting,
                f"{place}: unexpected `tool_use_id` found in `tool_result` blocks: {call_id}.",
            )
            _require(
                result.get("content") or not result.get("is_error"),
                f"{place}: content cannot be empty if `is_error` is true",
            )
            waiting.remove(call_id)
        _require(
            not waiting,
            f"{place}: `tool_use` ids were found without `tool_result` blocks immediately after: {waiting}.",
        )
        _require(
            content[: len(results)] == results,
            f"{place}: Did not find {len(results)} `tool_result` block(s) at the beginning of this message.",
        )
        for block in content:
            if block["type"] == "tool_use":
                _require(
                    re.fullmatch(r"[a-zA-Z0-9_-]+", block["id"]),
                    f"{place}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'",
                )
                _require(
                    isinstance(block["input"], dict),
                    f"{place}.tool_use.input: Input should be a valid dictionary",
                )
                _require_name(block["name"])
                waiting.append(block["id"])


def _check_thinking(body, blocks, betas):
    thinking, is_adaptive = body.get("thinking", {}), thinks_adaptively(body["model"])
    _require(
        is_adaptive or thinking.get("type") != "adaptive", "adaptive thinking is not supported on this model"
    )
    binding = thinking.get("block_binding")
    _require(
        not binding or BINDING_BETA in betas,
        "thinking.adaptive.block_binding: Extra inputs are not permitted",
    )
    invalid = "Invalid `signature` in `thinking` block"
    _require(not any(is_corrupt(block) for block in blocks if block.kind == "thinking"), invalid)
    if is_adaptive and binding != {"prefix_mismatch_behavior": "drop_block"}:
        _require(
            without_unbound(blocks) == blocks, f"{invalid}. The block is bound to a different conversation."
        )


def encrypt(item_id):
    return f"sealed:{item_id}"


def check_responses(body):
    _require(
        body.get("max_output_tokens", 16) >= 16, "Invalid 'max_output_tokens': integer below minimum value."
    )
    _require(len(body.get("prompt_cache_key", "")) <= 64, "Invalid 'prompt_cache_key': string too long.")
    for tool in body.get("tools", ()):
        if tool["type"] == "web_search":
            _require(body.get("reasoning", {}).get("effort") != "minimal", "web_search needs more effort.")
            continue
        _require_name(tool["name"])
        optional = set(tool["parameters"].get("properties", ())) - set(tool["parameters"].get("required", ()))
        _require(
            not (optional and tool.get("strict", True)),
            f"Invalid schema for function '{tool['name']}': 'required' must include every key in properties.",
            code="invalid_function_parameters",
        )
    seen, waiting = set(), set()
    for item in body["input"]:
        call_id = item.get("call_id")
        if item.get("type") == "function_call":
            _require(0 < len(call_id) <= 64, "Invalid 'call_id': expected a string with length 1 to 64.")
            _require(call_id not in seen, f"Duplicate item found with id {call_id}.")
            _require_name(item["name"])
            seen.add(call_id)
            waiting.add(call_id)
        elif item.get("type") == "function_call_output":
            _require(
                call_id in waiting, f"No tool call found for function call output with call_id {call_id}."
            )
            waiting.remove(call_id)
    _require(not waiting, f"No tool output found for function call {min(waiting, default='')}.")
    _check_reasoning(body["input"])


def _check_reasoning(items):
    """The items that followed reasoning have ids that end in its id."""
    reasoning = set()
    for item, following in pairwise([*items, {}]):
        item_id = item.get("id", "")
        if item.get("type") == "reasoning":
            _require(
                item.get("encrypted_content"),
                f"Item with id '{item_id}' not found. Items are not persisted when `store` is set to false.",
                status=404,
            )
            _require(
                item["encrypted_content"] == encrypt(item_id),
                f"The encrypted content for item {item_id} could not be verified.",
                code="invalid_encrypted_content",
            )
            _require(
                following.get("id", "").endswith(item_id),
                f"Item '{item_id}' of type 'reasoning' was provided without its required following item.",
            )
            reasoning.add(item_id)
        elif needed := re.search(r"rs_\w+", item_id):
            _require(
                needed[0] in reasoning,
                f"Item '{item_id}' was provided without its required 'reasoning' item: '{needed[0]}'.",
            )


def check_chat(body):
    """As strict as OpenAI and a demanding chat template together."""
    unknown = set(body) - _CHAT_FIELDS
    _require(not unknown, f"Unrecognized request argument supplied: {', '.join(unknown)}")
    _require(
        body.get("tools") or "tool_choice" not in body,
        "'tool_choice' is only allowed when 'tools' are specified.",
    )
    for tool in body.get("tools", ()):
        _require_name(tool["function"]["name"])
    seen, waiting, previous = set(), set(), "system"
    unanswered = (
        "An assistant message with 'tool_calls' must be followed by tool messages "
        "responding to each 'tool_call_id'."
    )
    for message in body["messages"]:
        role = message["role"]
        if role == "tool":
            _require(
                message["tool_call_id"] in waiting,
                "messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.",
            )
            waiting.remove(message["tool_call_id"])
        else:
            _require(not waiting, unanswered)
            _require(
                message.get("content") or message.get("tool_calls"),
                "A message must have either content or tool_calls.",
            )
            has_images = isinstance(message.get("content"), list) and previous == "tool"
            _require(
                has_images
                or previous
                in {"user": ("system", "assistant"), "assistant": ("user", "tool")}.get(role, ("system",)),
                "Conversation roles must alternate user/assistant/user/assistant/...",
            )
        for call in message.get("tool_calls", ()):
            _require(
                0 < len(call["id"]) <= 40,
                "Invalid 'tool_calls.id': expected a string with maximum length 40.",
            )
            _require(call["id"] not in seen, f"Duplicate tool call id {call['id']}.")
            _require_name(call["function"]["name"])
            _require(
                _is_object(call["function"]["arguments"]), "Failed to parse tool call arguments as JSON", 500
            )
            seen.add(call["id"])
            waiting.add(call["id"])
        previous = role
    _require(not waiting, unanswered)


def _is_object(text):
    try:
        return isinstance(json.loads(text, parse_constant=int), dict)  # int() refuses NaN and Infinity
    except ValueError:
        return False


def check_size(api, flavour, tokens, max_output, window):
    if api == "chat" and flavour in ("vllm", "openrouter", "deepseek"):
        _require(
            tokens + max_output <= window,
            f"This model's maximum context length is {window} tokens. "
            f"However, you requested {tokens + max_output} tokens.",
        )
    elif api == "anthropic":
        _require(tokens <= window, f"prompt is too long: {tokens} tokens > {window} maximum")
    elif api == "responses":
        _require(
            tokens <= window,
            "Your input exceeds the context window of this model. Please adjust your input and try again.",
            code="context_length_exceeded",
        )
    elif flavour == "llama.cpp" and tokens > window:
        raise Rejected(
            f"request ({tokens} tokens) exceeds the available context size ({window} tokens)",
            code=400,
            type="exceed_context_size_error",
            n_prompt_tokens=tokens,
            n_ctx=window,
        )
