"""How each named service departs from plain Chat Completions: what it rejects, and how it streams.

`check` raises `Rejected`. `restyle` rewrites the chunks of a plain stream: its deltas, then its ending.
"""

import hashlib
import json
import re

from tests.fakes.prompt import parts
from tests.fakes.replies import Raw
from tests.fakes.rules import Rejected

_PLAIN_FIELDS = {"role", "content", "tool_calls", "tool_call_id"}
_UNSIGNED = "skip_thought_signature_validator"


class Dialect:
    def check(self, body, tokens, fake):
        pass

    def restyle(self, deltas, ending, usage):
        return deltas, ending


class Gemini(Dialect):
    def check(self, body, tokens, fake):
        if odd := re.search(
            r'"(\$ref|\$defs|\$schema|const|additionalProperties)"', json.dumps(body.get("tools"))
        ):
            self._reject(
                f"Invalid JSON payload received. Unknown name {odd[0]} at 'tools[0].function_declarations'"
            )
        for message in _this_turn(body):
            for call in message.get("tool_calls", ())[:1]:
                signature = call.get("extra_content", {}).get("google", {}).get("thought_signature")
                if not signature:
                    self._reject("Function call is missing a thought_signature in functionCall parts.")
                if signature not in (_UNSIGNED, _seal(call["function"]["arguments"])):
                    self._reject("Corrupted thought signature.")
        if tokens > fake.window:
            self._reject(
                f"The input token count ({tokens}) "
                f"exceeds the maximum number of tokens allowed ({fake.window})."
            )

    def restyle(self, deltas, ending, usage):
        """Thinking is hidden, and counted only in the total. Calls come whole, with no index."""
        calls = _whole_calls(deltas)
        for call in calls[:1]:
            call["extra_content"] = {"google": {"thought_signature": _seal(call["function"]["arguments"])}}
        deltas = [delta for delta in deltas if "content" in delta] + [
            {"tool_calls": [call]} for call in calls
        ]
        if ending["choices"][0]["finish_reason"] == "tool_calls":
            ending["choices"][0]["finish_reason"] = "stop"
        ending["usage"] = usage | {"completion_tokens": 1, "completion_tokens_details": None}
        return deltas, ending

    def _reject(self, message):
        _reject(400, [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}])


class OpenRouter(Dialect):
    def check(self, body, tokens, fake):
        marks = sum("cache_control" in part for each in body["messages"] for part in parts(each["content"]))
        if marks > 4:
            self._reject(f"A maximum of 4 blocks with cache_control may be provided. Found {marks}.")
        for message in body["messages"]:
            for block in message.get("reasoning_details", ()):
                if block.get("signature") != _seal(block["text"]):
                    self._reject("Invalid `signature` in `thinking` block")

    def restyle(self, deltas, ending, usage):
        block, restyled = {"type": "reasoning.text", "index": 0}, []
        for delta in deltas:
            text = delta.get("reasoning_content")
            restyled.append(
                {"reasoning": text, "reasoning_details": [block | {"text": text}]} if text else delta
            )
        if thought := "".join(delta.get("reasoning_content", "") for delta in deltas):
            restyled.append({"reasoning_details": [block | {"signature": _seal(thought)}]})
        return restyled, ending | {"usage": usage}

    def _reject(self, message):
        upstream = json.dumps({"error": {"type": "invalid_request_error", "message": message}})
        _reject(
            400, {"error": {"code": 400, "message": "Provider returned error", "metadata": {"raw": upstream}}}
        )


class Groq(Dialect):
    def check(self, body, tokens, fake):
        if odd := _odd_fields(body):
            raise Rejected(f"'messages.1' : for 'role:assistant' : property '{odd[0]}' is unsupported")
        requested = tokens + body.get("max_tokens", 0)
        if requested > (fake.tokens_per_minute or requested):
            raise Rejected(
                f"Request too large for model `{body['model']}` on tokens per minute (TPM): Limit "
                f"{fake.tokens_per_minute}, Requested {requested}, "
                "please reduce your message size and try again.",
                413,
                "rate_limit_exceeded",
            )

    def restyle(self, deltas, ending, usage):
        deltas = [
            {"reasoning": each["reasoning_content"]} if "reasoning_content" in each else each
            for each in deltas
        ]
        return deltas, ending | {"x_groq": {"usage": usage}}


class Mistral(Dialect):
    def check(self, body, tokens, fake):
        for name in (*_odd_fields(body), *({"stream_options", "max_completion_tokens"} & set(body))):
            detail = {
                "type": "extra_forbidden",
                "loc": ["body", name],
                "msg": "Extra inputs are not permitted",
            }
            _reject(
                422, {"object": "error", "message": {"detail": [detail]}, "type": "invalid_request_error"}
            )
        for message in body["messages"]:
            for call in message.get("tool_calls", ()):
                if not re.fullmatch(r"[a-zA-Z0-9]{9}", call["id"]):
                    raise Rejected(
                        f"Tool call id was {call['id']} but must be a-z, A-Z, 0-9, with a length of 9."
                    )
        if tokens > fake.window:
            raise Rejected(
                f"Prompt contains {tokens} tokens, "
                f"too large for model with {fake.window} maximum context length"
            )

    def restyle(self, deltas, ending, usage):
        restyled = []
        for delta in deltas:
            if thought := delta.get("reasoning_content"):
                restyled.append({"content": [{"type": "thinking", "thinking": parts(thought)}]})
            elif text := delta.get("content"):
                restyled.append({"content": parts(text)})
        calls = [call | {"id": _seal(call["id"])[:9], "index": 0} for call in _whole_calls(deltas)]
        return [*restyled, {"content": "", "tool_calls": calls or None}], ending | {"usage": usage}


class DeepSeek(Dialect):
    def check(self, body, tokens, fake):
        replies = [message for message in body["messages"] if message["role"] == "assistant"]
        if body.get("tools") and not all(message.get("reasoning_content") for message in replies):
            raise Rejected("The `reasoning_content` in the thinking mode must be passed back to the API.")
        if body.get("max_tokens", 1) > fake.most_output:
            raise Rejected(
                f"Invalid max_tokens value, the valid range of max_tokens is [1, {fake.most_output}]"
            )

    def restyle(self, deltas, ending, usage):
        hits = usage.pop("prompt_tokens_details")["cached_tokens"]
        deltas = [{"content": None, "reasoning_content": None} | delta for delta in deltas]
        return deltas, ending | {"usage": usage | {"prompt_cache_hit_tokens": hits}}


class LmStudio(Dialect):
    def check(self, body, tokens, fake):
        for tool in body.get("tools", ()):
            if "properties" not in tool["function"]["parameters"]:
                raise Rejected("Required at tools[0].function.parameters.properties")
        if tokens > fake.window:
            message = (
                "The number of tokens to keep from the initial prompt is greater than the context length "
                f"(n_keep: {tokens}>= n_ctx: {fake.window})."
            )
            raise Rejected(
                message, reply=Raw(f"event: error\ndata: {json.dumps({'message': message})}\n\n".encode())
            )

    def restyle(self, deltas, ending, usage):
        thought = "".join(delta.get("reasoning_content", "") for delta in deltas)
        tagged = [{"content": text} for text in ("<th", "ink>", thought, "</think>", "\n\n") if thought]
        return tagged + [delta for delta in deltas if "reasoning_content" not in delta], ending | {
            "usage": usage
        }


DIALECTS = {
    "gemini": Gemini(),
    "openrouter": OpenRouter(),
    "groq": Groq(),
    "mistral": Mistral(),
    "deepseek": DeepSeek(),
    "lmstudio": LmStudio(),
}


def _reject(status, body):
    raise Rejected(json.dumps(body), reply=Raw(json.dumps(body).encode(), status, "application/json"))


def _seal(text):
    return hashlib.sha1(text.encode(errors="replace")).hexdigest()


def _this_turn(body):
    messages = body["messages"]
    return messages[max(at for at, message in enumerate(messages) if message["role"] == "user") :]


def _odd_fields(body):
    return sorted({name for message in body["messages"] for name in message} - _PLAIN_FIELDS)


def _whole_calls(deltas):
    calls = []
    for fragment in (fragment for delta in deltas for fragment in delta.get("tool_calls", ())):
        if "id" in fragment:
            calls.append({"id": fragment["id"], "type": "function", "function": dict(fragment["function"])})
        else:
            calls[-1]["function"]["arguments"] += fragment["function"]["arguments"]
    return calls
