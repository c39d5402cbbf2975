"""Real services' traffic, through the real SDKs. What to expect is read from the recording itself."""

import json
import re

import pytest

from agent.providers.base import TextDelta, ThinkingDelta
from tests.agent.providers.talk import CLAUDE, COMPAT, GPT, events, failure, joined
from tests.fakes.server import Raw
from tests.shared_data import DATA, needs_shared_data

pytestmark = needs_shared_data
STREAMS = DATA / "streams"
INDEX = json.loads((STREAMS / "index.json").read_text()) if STREAMS.is_dir() else []
MODELS = {"anthropic": CLAUDE, "openai-responses": GPT, "openai-chat": COMPAT}
STOPS = {"max-tokens": "max_tokens", "reasoning-tokens": "max_tokens", "refusal": "refusal"}
ERRORS = {  # the fault, the limit, and words of the message
    "400-prefill": ("fatal", None, "prefill"),
    "400-prompt-too-long": ("overflow", 200_000, "too large"),
    "400-context-length": ("overflow", None, "too large"),
    "400-bad-schema": ("fatal", None, "Invalid schema"),
    "400-orphan-reasoning": ("reasoning", None, "earlier reasoning"),
    "400-unknown-model": ("fatal", None, "does not offer"),
    "400-unsupported-parameter": ("fatal", None, "Unsupported parameter"),
    "401-bad-key": ("fatal", None, "_API_KEY"),
    "404-unknown-model": ("fatal", None, "does not offer"),
    "429-rate-limit": ("transient", None, "limiting the rate"),
    "429-request-too-large": ("overflow", 30_000, "too large"),
    "event-quota": ("fatal", None, "no quota left"),
}


def found(value, name):
    """Every member called `name`, at any depth, in order."""
    if isinstance(value, dict) and value.get(name) is not None:
        yield value[name]
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from found(inner, name)


def recorded(api, frames):
    """The text, the tools called, and their arguments end to end."""
    if api == "anthropic":
        names = found(list(found(frames, "content_block")), "name")
        return "".join(found(frames, "text")), list(names), "".join(found(frames, "partial_json"))
    if api == "openai-responses":
        frames = frames[-1]["response"]["output"]
        parts = list(found(frames, "content"))
        text = [*found(parts, "text"), *found(parts, "refusal")]
    else:
        text = [*found(frames, "content"), *found(frames, "refusal")]
    return "".join(text), list(found(frames, "name")), "".join(found(frames, "arguments"))


def billed(api, frames):
    usage = {name: value for each in found(frames, "usage") for name, value in each.items()}
    if api == "anthropic":
        cache = usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"]
        return usage["input_tokens"] + sum(cache), usage["output_tokens"], *cache
    output = usage.get("output_tokens", usage.get("completion_tokens"))
    return usage and (usage["total_tokens"] - output, output, next(found(usage, "cached_tokens")), 0)


@pytest.mark.parametrize("file", [each["file"] for each in INDEX if "/error-" not in each["file"]])
async def test_a_recorded_stream_gives_its_text_calls_and_usage(server, provider_for, file):
    api, name = file.removesuffix(".sse").split("/")
    body = (STREAMS / file).read_bytes()
    frames = [json.loads(line) for line in re.findall(rb"(?m)^data: (\{.*)", body)]
    text, tools, arguments = recorded(api, frames)
    server.script = [Raw(body)]

    stream = await events(provider_for(MODELS[api]))

    message, usage = stream[-1].message, stream[-1].usage
    assert joined(stream, TextDelta) == message.text == text
    assert [call.name for call in message.calls] == tools
    assert "".join(call.arguments for call in message.calls).replace("{}", "") == arguments.replace("{}", "")
    assert all(call.parsed() is not None for call in message.calls)
    assert stream[-1].stop == STOPS.get(name, "complete")
    counts = usage and (usage.input, usage.output, usage.cached, usage.cache_written)
    assert counts == (billed(api, frames) or None)
    assert bool(joined(stream, ThinkingDelta)) == (
        name in ("thinking", "thinking-then-tool", "reasoning-summary")
    )
    finished = [each["item"] for each in frames if each.get("type") == "response.output_item.done"]
    for field in ("signature", "data", "encrypted_content"):
        sealed = "".join(found(finished or frames, field))
        assert "".join(found(list(message.native.blocks) if message.native else [], field)) == sealed


@pytest.mark.parametrize(
    "entry", [each for each in INDEX if "/error-" in each["file"]], ids=lambda each: each["file"]
)
async def test_a_recorded_error_is_classified(server, provider_for, entry):
    api, name, kind = re.fullmatch(r"(.+)/error-(.+)\.(\w+)", entry["file"]).groups()
    content_type = "application/json" if kind == "json" else "text/event-stream"
    server.script = [Raw((STREAMS / entry["file"]).read_bytes(), entry["status"], content_type)]
    fault, limit, words = ERRORS[name]

    error = await failure(provider_for(MODELS[api]))

    assert (error.fault, error.limit) == (fault, limit)
    assert words in str(error)
    assert error.remedy
