import copy
import json
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.history.messages import AssistantMessage, Native, ToolCall, ToolOutput, UserMessage
from agent.providers.bodies.anthropic import Abilities, messages_body
from agent.providers.bodies.chat import chat_body
from agent.providers.bodies.responses import responses_body
from tests.agent.providers.talk import CLAUDE, COMPAT, answered, request
from tests.fakes.prompt import blocks_of
from tests.fakes.rules import check

BODIES = {
    "anthropic": lambda asked: messages_body(asked, "claude-sonnet-5-6"),
    "responses": lambda asked: responses_body(asked, "gpt-6.2-sol"),
    "chat": lambda asked: chat_body(asked, COMPAT),
}
texts = st.sampled_from(["", " \n", "\u3000", "Words."])
calls = st.builds(
    ToolCall,
    st.sampled_from(["", "a", "functions.search:0", "x" * 80, "abcdefghi", "é"]),
    st.sampled_from(["search", "", "mcp.server/tool", "n" * 90]),
    st.sampled_from(["", " ", "{}", '{"a": NaN}', '{"a": 1e999}', "[1]", '{"query": "cut']),
)
steps = st.builds(
    AssistantMessage, texts, st.lists(calls, max_size=3, unique_by=lambda call: call.id).map(tuple)
)
groups = st.builds(lambda text: [UserMessage(text)], texts) | st.builds(answered, steps, texts)


def flat(history):
    return ["First", *(message for group in history for message in group)]


@settings(max_examples=150)
@given(st.lists(groups, max_size=8), texts, st.booleans(), st.sampled_from(["off", "5m", "1h"]))
def test_any_history_is_valid_for_every_api(history, instructions, tools_allowed, cache):
    messages = [*flat(history), "Last"]
    options = {"tools_allowed": tools_allowed, "cache": cache, "breakpoints": (0, len(messages) - 1)}
    asked = request(*messages, instructions=instructions, **options)
    for api, body in BODIES.items():
        check(api, json.loads(json.dumps(body(asked), allow_nan=False)))


@given(st.lists(groups, max_size=6), st.lists(groups, max_size=3))
def test_call_ids_stay_the_same_as_a_request_grows(history, more):
    for api, body in BODIES.items():
        before, after = (
            [block.label for block in blocks_of(api, body(request(*flat(each), "Last"))) if block.label]
            for each in (history, history + more)
        )
        assert after[: len(before)] == before


def test_foreign_ids_suit_the_strictest_compatible_server():
    step = AssistantMessage("", (ToolCall("toolu_01ABC", "search", "{}"),))
    sent = chat_body(request("Hi", *answered(step)), COMPAT)["messages"][-1]
    assert re.fullmatch("[a-zA-Z0-9]{9}", sent["tool_call_id"])


def test_native_blocks_go_back_verbatim_and_are_left_untouched():
    blocks = (
        {"type": "redacted_thinking", "data": "opaque"},
        {"type": "text", "text": "\n\n"},
        {"type": "tool_use", "id": "t", "name": "search", "input": {}, "caller": {"type": "direct"}},
    )
    step = AssistantMessage("\n\n", (ToolCall("t", "search", "{}"),), Native(CLAUDE, copy.deepcopy(blocks)))
    body = messages_body(request("Hi", step, ToolOutput("t", "No.", True), cache="5m"), "claude-opus-5-6")
    assert body["messages"][1]["content"] == [blocks[0], blocks[2]]
    assert body["messages"][2]["content"][0]["is_error"]
    assert step.native.blocks == blocks


@pytest.mark.parametrize(
    ("name", "thinks"),
    [
        ("claude-fable-5", True),
        ("claude-sonnet-4-6", True),
        ("claude-haiku-4-5-20251001", False),
        ("claude-sonnet-4-20250514", False),
        ("claude-3-5-sonnet-20240620", False),
        ("smollm2", False),
    ],
)
def test_adaptive_thinking_is_asked_only_of_models_that_have_it(name, thinks):
    assert ("thinking" in messages_body(request(), name)) == thinks


def test_what_the_server_said_of_a_model_beats_its_name():
    body = messages_body(request(), "claude-fable-5", Abilities(adaptive_thinking=False, max_output=4096))
    assert (body["max_tokens"], "thinking" in body) == (4096, False)


def test_ollama_gets_no_tools_when_they_are_forbidden():
    assert not {"tools", "tool_choice"} & set(chat_body(request(tools_allowed=False), "ollama:qwen3:8b"))


def test_older_openai_models_get_no_newer_parameters():
    body = json.dumps(responses_body(request(cache="1h", breakpoints=(0,)), "gpt-4o"))
    assert not re.search("reasoning|prompt_cache_(options|breakpoint)", body)


def test_reasoning_content_goes_only_to_its_author_or_to_a_model_that_insists():
    step = AssistantMessage("", (ToolCall("t", "search", "{}"),))
    own = replace(step, native=Native(COMPAT, ({"reasoning_content": "Hm."},)))
    sent = [
        chat_body(request("Hi", *answered(own)), model)["messages"][2].get("reasoning_content")
        for model in (COMPAT, "compat:mistral-large", "compat:deepseek-chat")
    ]
    assert sent == ["Hm.", None, " "]
