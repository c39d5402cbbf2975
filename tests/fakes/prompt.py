"""A request body from any of the three APIs as one list of blocks, in the order that a model reads them."""

import hashlib
import json
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from agent.text.tokens import count

_FRAMING = 4  # tokens around each block
_HIDDEN_TOOL_PROMPT = 354  # Anthropic's
_count = lru_cache(maxsize=20_000)(count)  # a conversation sends the same texts again and again


@dataclass(frozen=True)
class Block:
    kind: str  # schema, system, user, tool; or, from the model: assistant, call, thinking
    text: str
    label: str = ""  # a call id or a signature: part of the prefix, but not billed
    ttl: str | None = None  # set on a cache breakpoint
    hidden: int = 0

    @property
    def tokens(self):
        return _count(self.text) + _FRAMING + self.hidden

    @property
    def role(self):
        return "assistant" if self.kind in ("call", "thinking") else self.kind


def blocks_of(api, body):
    return list({"anthropic": _anthropic, "responses": _responses, "chat": _chat}[api](body))


def dialogue(blocks):
    """(role, text) pairs: user, assistant and tool. A reply is one pair, without its calls and thinking."""
    pairs = []
    for role, run in groupby(blocks, lambda block: block.role):
        if role == "assistant":
            pairs.append((role, "".join(block.text for block in run if block.kind == role)))
        elif role in ("user", "tool"):
            pairs += [(role, block.text) for block in run]
    return pairs


def chain(prefix, block):
    """The digest of a prefix, one block longer."""
    return hashlib.sha1(f"{prefix}\0{block.kind}\0{block.label}\0{block.text}".encode()).hexdigest()


def parts(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _joined(content):
    return "".join(part.get("text", "") for part in parts(content))


def _schema(tool, **more):
    parameters = tool.get("input_schema", tool.get("parameters"))
    return Block(
        "schema", f"{tool.get('name')} {tool.get('description', '')} {json.dumps(parameters)}", **more
    )


def _anthropic_ttl(block):
    return block["cache_control"].get("ttl", "5m") if "cache_control" in block else None


def _anthropic(body):
    for index, tool in enumerate(body.get("tools", ())):
        yield _schema(tool, ttl=_anthropic_ttl(tool), hidden=0 if index else _HIDDEN_TOOL_PROMPT)
    for message in ({"role": "system", "content": body.get("system")}, *body["messages"]):
        for block in parts(message["content"]):
            ttl = _anthropic_ttl(block)
            match block["type"]:
                case "text":
                    yield Block(message["role"], block["text"], ttl=ttl)
                case "tool_use":
                    arguments = json.dumps(block["input"], sort_keys=True, ensure_ascii=False)
                    yield Block("call", f"{block['name']} {arguments}", block["id"], ttl)
                case "tool_result":
                    yield Block("tool", _joined(block.get("content")), block["tool_use_id"], ttl)
                case "thinking":
                    yield Block("thinking", block["thinking"], block["signature"])


def _responses(body):
    yield from map(_schema, body.get("tools", ()))
    if body.get("instructions"):
        yield Block("system", body["instructions"])
    for item in body["input"]:
        match item.get("type", "message"):
            case "message":
                role = "system" if item["role"] == "developer" else item["role"]
                for part in parts(item["content"]):
                    yield Block(
                        role, part.get("text", ""), ttl="30m" if "prompt_cache_breakpoint" in part else None
                    )
            case "function_call":
                yield Block("call", f"{item['name']} {item['arguments']}", item["call_id"])
            case "function_call_output":
                yield Block("tool", _joined(item["output"]), item["call_id"])
            case "reasoning":
                yield Block("thinking", _joined(item["summary"]), item["id"])


def _chat(body):
    yield from (_schema(tool["function"]) for tool in body.get("tools", ()))
    for message in body["messages"]:
        if content := message.get("content"):
            ttl = _anthropic_ttl(parts(content)[-1])
            yield Block(message["role"], _joined(content), message.get("tool_call_id", ""), ttl)
        for call in message.get("tool_calls", ()):
            yield Block("call", "{name} {arguments}".format(**call["function"]), call["id"])
