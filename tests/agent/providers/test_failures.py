import time
from email.utils import formatdate

import pytest

from agent.providers.connect import connect
from agent.providers.endpoint import locate
from agent.providers.failures import refusal
from tests.agent.providers.talk import CLAUDE, COMPAT, GPT, every_api, failure, request
from tests.fakes.server import SPENT_QUOTA, Call, FakeServer, HttpError, Raw, Reply, rate_limit


def classify(status, body, headers=None):
    return refusal(locate(COMPAT, "http://me:secret@localhost:1", "the-key"), status, body, headers or {})


@every_api
@pytest.mark.parametrize("ending", ["silent", "broken", "error"])
async def test_a_stream_without_its_terminal_event_is_transient(server, provider_for, model, ending):
    server.script = [Reply("Half", [Call("search")], ending=ending)]
    assert (await failure(provider_for(model))).fault == "transient"
    assert len(server.received) == 1


@every_api
async def test_a_rate_limit_says_how_long_and_is_not_retried_here(server, provider_for, model):
    server.script = [rate_limit(3600), SPENT_QUOTA]
    error = await failure(provider_for(model))
    assert (error.fault, error.retry_after, len(server.received)) == ("transient", 3600, 1)
    assert (await failure(provider_for(model))).fault == "fatal"


@pytest.mark.parametrize(
    ("model", "flavour", "limit"),
    [(CLAUDE, "", 50), (GPT, "", None), (COMPAT, "llama.cpp", 50), (COMPAT, "vllm", 50)],
)
async def test_overflow_gives_the_limit(server, provider_for, model, flavour, limit):
    server.window, server.flavour = 50, flavour
    error = await failure(provider_for(model), request("word " * 100))
    assert (error.fault, error.limit) == ("overflow", limit)


@pytest.mark.parametrize(
    ("status", "error", "fault", "limit"),
    [
        (413, "<html>Too large</html>", "overflow", None),
        (200, {"code": "context_length_exceeded", "message": "Too much."}, "overflow", None),
        (
            200,
            {"code": 400, "message": "This endpoint's maximum context length is 131,072 tokens"},
            "overflow",
            131_072,
        ),
        (
            400,
            "input length and `max_tokens` exceed context limit: 190000 + 16000 > 200000",
            "overflow",
            200_000,
        ),
        (429, {"details": {"error_code": "enforced_spend_limit_reached"}}, "fatal", None),
        (400, "Your credit balance is too low", "fatal", None),
        (
            404,
            "Item with id 'rs_1' not found. Items are not persisted when `store` is set to false.",
            "reasoning",
            None,
        ),
        (200, {"type": "invalid_request_error", "message": "No."}, "fatal", None),
        (529, {"type": "overloaded_error"}, "transient", None),
        (502, None, "transient", None),
        (400, "Please reduce the length. Current length is 9000 while limit is 8192", "overflow", 8_192),
        (400, "Input too long: 9000 input tokens, limit is 8192 for this model", "overflow", 8_192),
        (
            400,
            "The input (9000 tokens) is longer than the model's context length (8192 tokens).",
            "overflow",
            8_192,
        ),
        (422, "`inputs` tokens + `max_new_tokens` must be <= 8192. Given: 9000", "overflow", 8_192),
        (429, "You exceeded your current quota. Please retry in 12.5s.", "transient", None),
        (498, "Over capacity.", "transient", None),
    ],
)
def test_errors_are_classified(status, error, fault, limit):
    found = classify(status, {"error": error})
    assert (found.fault, found.limit) == (fault, limit)


@pytest.mark.parametrize(
    ("status", "error", "remedy"),
    [
        (200, {"code": "invalid_prompt", "message": "It was flagged."}, "Reword"),
        (200, {"code": "cyber_policy", "message": "This request was flagged."}, "Reword"),
        (400, {"code": "content_filter", "message": "The response was filtered."}, "Reword"),
        (500, "Your request was rejected as a result of our safety system.", "Reword"),
        (400, "Function tools with reasoning are not supported. Use /v1/responses.", "--model openai:fake"),
        (400, "fake does not support tools", "tool calling"),
        (400, "API key not valid. Please pass a valid API key.", "SATCHEL_API_KEY"),
    ],
)
def test_a_lasting_refusal_is_not_retried_and_has_its_remedy(status, error, remedy):
    found = classify(status, {"error": error})
    assert found.fault == "fatal"
    assert remedy in found.remedy


def test_every_form_of_retry_after_is_read():
    def wait(name, value):
        return classify(429, "Slow down", {name: value}).retry_after

    assert wait("retry-after-ms", "1500") == 1.5
    assert wait("retry-after", formatdate(time.time() + 600, usegmt=True)) == pytest.approx(600, abs=30)
    assert [wait("retry-after", value) for value in ("soon", "nan", "-1")] == [None] * 3


@pytest.mark.parametrize("status", [400, 401, 403, 500])
def test_no_secret_is_quoted(status):
    message = str(classify(status, "Bad header: Bearer the-key"))
    assert "the-key" not in message
    assert "secret" not in message


@pytest.mark.parametrize("model", ["anthropic:claude-sonet-5", "openai:gpt-6-proo", "ollama:lama"])
async def test_an_unknown_model_has_a_remedy(server, provider_for, model):
    server.compat_models = ["llama"]
    error = await failure(provider_for(model))
    assert error.fault == "fatal"
    assert "--model" in error.remedy or "ollama pull lama" in error.remedy


@every_api
async def test_what_is_not_a_model_server_is_explained(server, provider_for, model):
    server.script = [
        Raw(b"<html>", content_type="text/html"),
        Raw(b"event: a\ndata: {oops\n\n"),
        Raw(b"event: a\ndata: 1\n\n"),
    ]
    assert "base URL" in (await failure(provider_for(model))).remedy
    assert "could not be read" in (await failure(provider_for(model))).cause
    assert "could not be read" in (await failure(provider_for(model))).cause


async def test_a_redirect_is_not_followed(server, provider_for):
    with FakeServer() as other:
        server.script = [HttpError(307, headers={"Location": f"{other.base_url}/chat/completions"})]
        assert (await failure(provider_for(COMPAT))).fault == "fatal"
        assert other.received == []


async def test_a_stopped_server_is_named():
    with FakeServer() as stopped:
        provider = connect("ollama:llama", stopped.url)
    error = await failure(provider)
    assert (await provider.facts()).window is None
    await provider.aclose()
    assert stopped.url.removeprefix("http://") in error.cause
    assert "ollama serve" in error.remedy
