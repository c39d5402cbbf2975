"""A reply as each API streams it. Each function gives the events up to the last delta, then the ending."""

import json
from functools import partial

from tests.fakes.dialects import DIALECTS
from tests.fakes.rules import encrypt
from tests.fakes.signatures import sign

_CUT_SHORT = ("max_tokens", "cut_call")


def frames(received, reply, number, flavour=""):
    """The server-sent events, encoded. `number` makes the ids unique."""
    calls = [
        (f"call_{number}x{index}" if call.id is None else call.id, call.name, call.text)
        for index, call in enumerate(reply.calls)
    ]
    if reply.ending == "cut_call":
        call_id, name, arguments = calls.pop()
        calls.append((call_id, name, arguments[: len(arguments) // 2]))
    chat = partial(_chat, dialect=DIALECTS.get(flavour))
    write = {"anthropic": _anthropic, "responses": _responses, "chat": chat}[received.api]
    events, ending = write(received, reply, calls, number)
    if reply.ending == "error":
        kind = "overloaded_error" if received.api == "anthropic" else "server_error"
        error = {"code": kind, "message": "Overloaded"}
        events.append(
            {"type": "error"} | (error if received.api == "responses" else {"error": error | {"type": kind}})
        )
    elif reply.ending not in ("hang", "silent", "broken"):
        events += ending
    return [_encode(received.api, event) for event in events]


def _encode(api, event):
    name = "" if api == "chat" else f"event: {event['type']}\n"
    return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()


def _anthropic(received, reply, calls, number):
    blocks = []  # each: how it starts, and its deltas
    if reply.thinking:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in reply.pieces(reply.thinking)]
        deltas.append({"type": "signature_delta", "signature": sign(received.blocks, reply.thinking)})
        blocks.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
    if reply.text:
        deltas = [{"type": "text_delta", "text": piece} for piece in reply.pieces(reply.text)]
        blocks.append(({"type": "text", "text": ""}, deltas))
    for call_id, name, arguments in calls:
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in reply.pieces(arguments)]
        blocks.append(({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas))
    usage = received.usage
    counts = {
        "input_tokens": usage.input - usage.cached - usage.cache_written,
        "cache_read_input_tokens": usage.cached,
        "cache_creation_input_tokens": usage.cache_written,
        "output_tokens": 1,
    }
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    events = [{"type": "message_start", "message": message | {"usage": counts if reply.usage else None}}]
    for index, (start, deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    reason = {"max_tokens": "max_tokens", "cut_call": "max_tokens", "refusal": "refusal"}.get(reply.ending)
    last = {
        "type": "message_delta",
        "delta": {"stop_reason": reason or ("tool_use" if calls else "end_turn")},
        "usage": {"output_tokens": usage.output, "output_tokens_details": {"thinking_tokens": usage.thinking}}
        if reply.usage
        else None,
    }
    return events, [last, {"type": "message_stop"}]


def _responses(received, reply, calls, number):
    items = []  # each: the finished item, the name of its deltas, and their text
    reasoning_id = f"rs_{number}" if reply.thinking else ""
    if reply.thinking:
        summary = [{"type": "summary_text", "text": reply.thinking}]
        item = {"type": "reasoning", "id": reasoning_id, "summary": summary}
        items.append(
            (item | {"encrypted_content": encrypt(reasoning_id)}, "reasoning_summary_text", reply.thinking)
        )
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        item = {
            "type": "message",
            "id": f"msg_{number}{reasoning_id}",
            "role": "assistant",
            "content": content,
        }
        items.append((item | {"phase": "commentary" if calls else "final_answer"}, "output_text", reply.text))
    for index, (call_id, name, arguments) in enumerate(calls):
        item = {
            "type": "function_call",
            "id": f"fc_{number}x{index}{reasoning_id}",
            "call_id": call_id,
            "name": name,
        }
        items.append((item | {"arguments": arguments}, "function_call_arguments", arguments))
    response = {"id": f"resp_{number}", "object": "response"}
    events = [{"type": "response.created", "response": response}]
    for index, (item, kind, text) in enumerate(items):
        place = {"output_index": index, "item_id": item["id"]}
        events.append(
            {"type": "response.output_item.added", "item": {"type": item["type"], "id": item["id"]}} | place
        )
        events += [{"type": f"response.{kind}.delta", "delta": piece} | place for piece in reply.pieces(text)]
        events.append({"type": "response.output_item.done", "item": item} | place)
    reason = (
        "max_output_tokens" if reply.ending in _CUT_SHORT else reply.ending == "refusal" and "content_filter"
    )
    response = response | {
        "output": [item for item, _, _ in items],
        "incomplete_details": {"reason": reason} if reason else None,
        "usage": _openai_usage(received.usage, "input_tokens", "output_tokens") if reply.usage else None,
    }
    return events, [{"type": "response.incomplete" if reason else "response.completed", "response": response}]


def _chat(received, reply, calls, number, dialect):
    def chunk(delta, reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": reason}
        return {"id": f"chatcmpl-{number}", "object": "chat.completion.chunk", "choices": [choice]}

    deltas = [{"role": "assistant", "content": ""}]
    deltas += [{"reasoning_content": piece} for piece in reply.pieces(reply.thinking)]
    deltas += [{"content": piece} for piece in reply.pieces(reply.text)]
    for index, (call_id, name, arguments) in enumerate(calls):
        fragments = [{"id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}]
        fragments += [{"function": {"arguments": piece}} for piece in reply.pieces(arguments)]
        deltas += [{"tool_calls": [{"index": index} | fragment]} for fragment in fragments]
    reason = "length" if reply.ending in _CUT_SHORT else reply.ending == "refusal" and "content_filter"
    ending = [chunk({}, reason or ("tool_calls" if calls else "stop"))]
    usage = _openai_usage(received.usage, "prompt_tokens", "completion_tokens")
    if reply.cost is not None:
        usage["cost"] = reply.cost
    if dialect:
        usage["total_tokens"] = received.usage.input + received.usage.output
        deltas, ending[0] = dialect.restyle(deltas, ending[0], usage)
    elif reply.usage and received.body.get("stream_options", {}).get("include_usage"):
        ending.append({"choices": [], "usage": usage})
    return list(map(chunk, deltas)), [*ending, "[DONE]"]


def _openai_usage(usage, prompt, output):
    details = {"cached_tokens": usage.cached, "cache_write_tokens": usage.cache_written}
    return {
        prompt: usage.input,
        f"{prompt}_details": details,
        output: usage.output,
        f"{output}_details": {"reasoning_tokens": usage.thinking},
    }
