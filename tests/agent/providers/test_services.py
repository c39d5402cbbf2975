"""Whole conversations with each named service, under its own prefix and through `compat:`."""

import json
from dataclasses import replace

import pytest

from agent.events import Retrying
from agent.evidence.attachments import attach_call
from agent.history.messages import AssistantMessage, ToolCall
from agent.providers.bodies.chat import chat_body
from agent.providers.services import SERVICES, Habits
from agent.steering.actions import choose
from tests.agent.providers.talk import CLAUDE, GPT, answered, completion, failure, request
from tests.fakes.dialects import DIALECTS
from tests.fakes.rules import Rejected
from tests.fakes.server import Call, Reply
from tests.fakes.web import Reply as Page
from tests.support import ask, conversing, prose

FOREIGN_STEP = AssistantMessage("", (ToolCall("toolu_01.x", "search", "{}"),))


def model_of(prefix):
    return (*SERVICES[prefix].suggested, f"{prefix}:fake")[0]


@pytest.fixture
def researcher(server, web):
    """It reads two pages for each question, and answers with the start of the last."""
    web.routes["/page"] = Page(prose("otter", 12).encode(), "text/plain")

    def model(received):
        role, text = received.messages[-1]
        if role == "tool":
            return Reply(f"It says: {' '.join(text.split())[:200]}", thinking="That will do.")
        calls = [Call("fetch_page", {"url": web.url(f"/page?n={len(server.received)}{n}")}) for n in (1, 2)]
        return Reply(calls=calls, thinking="I should read first.")

    server.script = model


@pytest.mark.parametrize("prefix", DIALECTS)
async def test_ten_turns_with_tools_are_never_rejected(server, researcher, prefix):
    server.flavour = prefix
    async with conversing(server, model=model_of(prefix), base_url_model=model_of(prefix)) as chat:
        for number in range(10):
            choose(chat, policy=("all", "stub", "evidence")[number // 4])
            await ask(chat, f"How many otters were at station {number}?")
    assert server.rejections == []
    assert [turn.answer.startswith("It says") and "1000 items" in turn.answer for turn in chat.log.turns] == [
        True
    ] * 10
    records = [record for _, record in chat.log.requests]
    assert [replace(record.usage, thinking=0) for record in records] == [
        received.usage for received in server.received
    ]
    assert len(records) == 20
    assert all(record.cost is not None for record in records)


@pytest.mark.parametrize("flavour", DIALECTS)
async def test_a_nameless_server_teaches_its_habits_once(server, researcher, flavour):
    """The first turn is another provider's, so its steps have neither signatures nor reasoning."""
    server.flavour = flavour
    async with conversing(server, model=GPT) as chat:
        await ask(chat, "How many otters?")
        choose(chat, model="compat:alias")
        await ask(chat, "And now?")
        lessons = len(server.rejections)
        events = await ask(chat, "And now?")
    assert lessons <= 1
    assert not any(isinstance(event, Retrying) for event in events)
    assert all("1000 items" in turn.answer for turn in chat.log.turns)


@pytest.mark.parametrize("flavour", ["gemini", "mistral", "deepseek"])
def test_a_plain_request_is_rejected(server, flavour):
    body = chat_body(request("Hello", *answered(FOREIGN_STEP)), "compat:alias", Habits())
    with pytest.raises(Rejected):
        DIALECTS[flavour].check(body, 1, server)


@pytest.mark.parametrize("prefix", [*DIALECTS, "anthropic", "openai", "ollama"])
@pytest.mark.parametrize("tools_allowed", [True, False])
@pytest.mark.parametrize("ending", [(), ("Answer now.",), ("Be brief.", "Answer now.")])
async def test_an_attachment_and_an_interjection_are_accepted(
    server, provider_for, prefix, tools_allowed, ending
):
    """An attached file is logged as the call of a tool that is never offered."""
    server.flavour = prefix
    attached = AssistantMessage("", (attach_call("a.txt"),))
    asked = request("Read this.", *answered(attached, "Otters."), *ending, tools_allowed=tools_allowed)
    await completion(provider_for(model_of(prefix)), asked)
    read = server.received[0].messages
    assert ("tool", "Otters.") in read
    assert read[-1][1].endswith((*ending[-1:], "Otters.")[0])


async def test_geminis_own_signature_goes_back_with_its_call(server, provider_for):
    server.flavour, server.script = "gemini", [Reply(calls=[Call("search"), Call("search", {"query": "a"})])]
    provider = provider_for("compat:alias")
    step = (await completion(provider)).message
    await completion(provider, request("Hello", *answered(step)))
    first, second = server.received[1].body["messages"][2]["tool_calls"]
    assert "skip" not in first["extra_content"]["google"]["thought_signature"]
    assert "extra_content" not in second


async def test_groqs_free_plan_still_gets_the_tool_results(server, researcher):
    server.flavour, server.tokens_per_minute = "groq", 8_000
    async with conversing(server, model=model_of("groq"), base_url_model=model_of("groq")) as chat:
        await ask(chat, "How many otters?")
        await ask(chat, "And now?")
    assert len(server.rejections) == 1
    assert server.received[-1].body["max_tokens"] == 2_000
    assert all("1000 items" in turn.answer for turn in chat.log.turns)


async def test_a_limit_on_the_answer_is_learned(server, provider_for):
    server.flavour, server.most_output = "deepseek", 4_096
    provider, asked = provider_for(model_of("deepseek")), request(max_output=8_000)
    assert (await failure(provider, asked)).retry_after == 0
    await completion(provider, asked)
    assert server.received[-1].body["max_tokens"] == 4_096


@pytest.mark.parametrize("prefix", ["gemini", "openrouter", "mistral", "deepseek", "lmstudio"])
async def test_overflow_gives_the_window(server, provider_for, prefix):
    server.flavour, server.window = prefix, 50
    error = await failure(provider_for(model_of(prefix)), request("word " * 100))
    assert (error.fault, error.limit) == ("overflow", 50)


@pytest.mark.parametrize(("cache", "is_cached"), [("5m", True), ("off", False)])
@pytest.mark.parametrize("model", [model_of("openrouter"), f"compat:{CLAUDE.replace(':', '/')}"])
async def test_claude_behind_a_gateway_is_asked_to_cache(server, provider_for, model, cache, is_cached):
    server.flavour = "openrouter"
    asked = request(prose("otter", 100), cache=cache)
    await completion(provider_for(model), asked)
    assert ((await completion(provider_for(model), asked)).usage.cached > 1_000) == is_cached
    assert ("cache_control" in json.dumps(server.received[0].body)) == is_cached


@pytest.mark.parametrize("model", ["ollama:qwen3", "ollama:gpt-oss:120b-cloud"])
async def test_ollama_takes_a_long_first_question(server, model):
    server.flavour, server.window = "ollama", 32_768
    async with conversing(server, model=model, base_url_model=model) as chat:
        await ask(chat, "word " * 5_000)
    assert chat.log.turns[0].answer == "Done."
