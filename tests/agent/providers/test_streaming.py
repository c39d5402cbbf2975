import asyncio
import json

import pytest

from agent.history.messages import AssistantMessage, ToolCall, ToolOutput
from agent.providers.base import TextDelta, ThinkingDelta
from tests.agent.providers.talk import (
    CLAUDE,
    COMPAT,
    GPT,
    answered,
    completion,
    events,
    every_api,
    failure,
    joined,
    request,
)
from tests.fakes.server import Call, HttpError, Reply

STEP = Reply(
    "Looking.", [Call("search", {"query": "één"}), Call("search", {"query": "two"})], "Let me think."
)


@every_api
async def test_a_tool_round_replays_its_thinking_and_sends_results_unchanged(server, provider_for, model):
    server.script = [STEP, "The answer."]
    result = '  <b>"é"</b>\r\n\x1b[0m <|endoftext|> \n'

    stream = await events(provider_for(model))
    step = stream[-1].message
    last = await completion(provider_for(model), request("Hello", *answered(step, result)))

    assert (joined(stream, ThinkingDelta), joined(stream, TextDelta)) == ("Let me think.", "Looking.")
    assert [call.parsed() for call in step.calls] == [{"query": "één"}, {"query": "two"}]
    sent = server.received[-1]
    assert sent.messages == [("user", "Hello"), ("assistant", "Looking."), ("tool", result), ("tool", result)]
    assert "Let me think." in json.dumps(sent.body)
    assert (last.message.text, last.usage) == ("The answer.", sent.usage)


async def test_a_conversation_moves_between_providers_without_their_reasoning(server, provider_for):
    history = []
    for model in (
        CLAUDE,
        GPT,
        COMPAT,
        "ollama:qwen3:8b",
        CLAUDE,
        "anthropic:claude-haiku-4-5",
        GPT,
        "openai:gpt-4o",
    ):
        provider = provider_for(model)
        server.script = [Reply(calls=[Call("search", id="same")], thinking=f"By {model}"), "Answer."]
        history.append("Question")
        history += answered((await completion(provider, request(*history))).message)
        history.append((await completion(provider, request(*history))).message)
        thinkers = [
            each for each in (CLAUDE, GPT, COMPAT) if f"By {each}" in json.dumps(server.received[-1].body)
        ]
        assert all(each.partition(":")[0] == model.partition(":")[0] for each in thinkers)
    assert server.rejections == []


async def test_thinking_after_an_edit_is_dropped_not_rejected(server, provider_for):
    server.script = [STEP, Reply("Answer.", thinking="Read it.")]
    provider = provider_for(CLAUDE)
    step = (await completion(provider)).message
    answer = (await completion(provider, request("Hello", *answered(step)))).message

    await completion(provider, request("Hello", *answered(step, "[stub]"), answer, "More"))

    assert [block.text for block in server.received[-1].blocks if block.kind == "thinking"] == [
        "Let me think."
    ]


@pytest.mark.parametrize(("model", "field"), [(CLAUDE, "signature"), (GPT, "encrypted_content")])
async def test_corrupt_reasoning_is_a_reasoning_fault_that_stripping_cures(
    server, provider_for, model, field
):
    server.script = [STEP]
    step = (await completion(provider_for(model))).message
    step.native.blocks[0][field] = "corrupt"

    error = await failure(provider_for(model), request("Hello", *answered(step)))
    cured = await completion(
        provider_for(model), request("Hello", *answered(AssistantMessage(step.text, step.calls)))
    )

    assert (error.fault, cured.stop) == ("reasoning", "complete")


@every_api
async def test_a_cut_call_is_never_returned(server, provider_for, model):
    server.script = [Reply("So", [Call("search", {"query": "a long query"})], "Hm.", ending="cut_call")]
    last = await completion(provider_for(model))
    assert (last.stop, last.message) == ("max_tokens", AssistantMessage("So"))


@every_api
async def test_malformed_arguments_are_reported_and_can_be_replayed(server, provider_for, model):
    server.script = [Reply(calls=[Call("search", "{'query': oops")], thinking="Hm.")]
    step = (await completion(provider_for(model))).message
    await completion(provider_for(model), request("Hello", *answered(step)))
    assert step.calls[0].arguments == "{'query': oops"
    assert "{'query': oops" in json.dumps(server.received[-1].body)


@every_api
async def test_missing_usage_is_unknown(server, provider_for, model):
    server.script = [Reply("Hi", usage=False)]
    assert (await completion(provider_for(model))).usage is None


@every_api
async def test_the_last_step_keeps_its_tools_but_may_not_use_them(server, provider_for, model):
    await completion(provider_for(model), request(tools_allowed=False))
    assert (server.received[0].tools, server.received[0].tools_allowed) == (["search"], False)


@every_api
async def test_lone_surrogates_pass_in_both_directions(server, provider_for, model):
    server.script = [Reply("a\ud83db", [Call("search", {"query": "\udc00"})])]
    asked = request(
        "\ud800", AssistantMessage("", (ToolCall("\ud800", "search", "{}"),)), ToolOutput("\ud800", "\udfff")
    )
    stream = await events(provider_for(model), asked)
    assert joined(stream, TextDelta) == stream[-1].message.text == "a\ufffdb"
    assert stream[-1].message.calls[0].parsed() == {"query": "\ufffd"}


@every_api
@pytest.mark.parametrize("how", ["cancel", "close"])
async def test_stopping_closes_the_connection(server, provider_for, model, how):
    server.script = [Reply("Start", ending="hang")]
    stream = provider_for(model).stream(request())
    assert await anext(stream) == TextDelta("Start")
    if how == "close":
        await stream.aclose()
    else:
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(stream), 0.02)
    assert await asyncio.to_thread(server.received[0].abandoned.wait, 5)


async def test_an_account_without_reasoning_summaries_stops_asking_for_them(server, provider_for):
    server.script = [HttpError(400, "Your organization must be verified to generate reasoning summaries.")]
    assert (await failure(provider_for(GPT))).fault == "transient"
    await completion(provider_for(GPT))
    assert ["reasoning" in each.body for each in server.received] == [True, False]


async def test_a_reply_that_used_all_its_room_is_cut_whatever_the_server_calls_it(server, provider_for):
    server.script = [Reply("word " * 20, [Call("search", '{"query": "cut')])]
    last = await completion(provider_for(GPT), request(max_output=20))
    assert (last.stop, last.message.calls) == ("max_tokens", ())
