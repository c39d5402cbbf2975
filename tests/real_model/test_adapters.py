"""The three adapters against llama.cpp's real server. The model is too small to be judged on what it says."""

import asyncio
from dataclasses import replace

import pytest
import pytest_asyncio

from agent.history.messages import AssistantMessage, ToolCall, ToolOutput, ToolSchema, UserMessage
from agent.history.request import Request
from agent.providers.base import Completion, ProviderError, ServerFacts, TextDelta
from agent.providers.connect import connect
from agent.providers.local.server import LocalServer
from agent.providers.local.weights import obtain
from tests.agent.providers.local.orphan import outlives_its_parent

pytestmark = [pytest.mark.real_model, pytest.mark.asyncio(loop_scope="module")]

WINDOW = 2048
SEARCH = ToolSchema(
    "search_docs",
    "Search the user's documents.",
    {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
)
QUESTION = Request("Answer briefly.", (), (UserMessage("What is the capital of France?"),), max_output=24)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def weights(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SATCHEL_HOME", str(tmp_path_factory.mktemp("home")))
        return await obtain("HuggingFaceTB/SmolLM2-135M-Instruct", lambda progress: None)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def server(weights):
    server = await LocalServer.start(weights, WINDOW)
    yield server
    await server.stop()


@pytest_asyncio.fixture(params=["anthropic", "openai", "compat"], loop_scope="module")
async def provider(request, server):
    provider = connect(f"{request.param}:x", server.base_url, server.api_key)
    yield provider
    await provider.aclose()


async def complete(provider, request):
    *deltas, completion = [event async for event in provider.stream(request)]
    assert isinstance(completion, Completion)
    assert "".join(d.text for d in deltas if isinstance(d, TextDelta)) == completion.message.text
    return completion


async def test_text_streams_with_usage(provider):
    completion = await complete(provider, QUESTION)
    assert "Paris" in completion.message.text
    assert 15 < completion.usage.input < 60
    assert 0 < completion.usage.output <= QUESTION.max_output


async def test_a_repeated_prompt_is_cached_and_still_counted_whole(provider):
    first, second = await complete(provider, QUESTION), await complete(provider, QUESTION)
    assert second.usage.input == first.usage.input
    assert second.usage.cached > first.usage.input / 2


async def test_a_reply_that_is_cut_off_says_so(provider):
    """The Responses API allows no fewer than 16 tokens, so the answer must be longer than that."""
    story = (UserMessage("Write a long story about a lighthouse keeper."),)
    completion = await complete(provider, Request("", (), story, max_output=16))
    assert (completion.stop, completion.usage.output) == ("max_tokens", 16)


async def test_a_tool_call_and_its_result_reach_the_model(provider):
    async def prompt_tokens(query, result):
        call = ToolCall("call_1", "search_docs", f'{{"query": "{query}"}}')
        history = (*QUESTION.messages, AssistantMessage("", (call,)), ToolOutput("call_1", result))
        request = replace(QUESTION, tools=(SEARCH,), messages=history, max_output=1)
        return (await complete(provider, request)).usage.input

    hundred_tokens = " the" * 100
    short = await prompt_tokens("capital", "Paris")
    assert await prompt_tokens(f"capital{hundred_tokens}", "Paris") == short + 100
    assert await prompt_tokens("capital", f"Paris{hundred_tokens}") == short + 100


async def test_a_prompt_past_the_window_is_an_overflow(provider):
    with pytest.raises(ProviderError) as caught:
        await complete(provider, replace(QUESTION, messages=(UserMessage("word " * 2 * WINDOW),)))
    assert (caught.value.fault, caught.value.limit) == ("overflow", WINDOW)


async def test_facts_give_the_real_window(provider):
    assert await provider.facts() == ServerFacts(window=WINDOW, drops_tools=False, takes_images=False)


async def test_the_server_dies_with_its_parent(weights):
    assert not await asyncio.to_thread(outlives_its_parent, weights.path)
