from dataclasses import replace

import pytest

from agent.accounting.framing import framing_for
from agent.history.messages import AssistantMessage, ToolCall, ToolOutput, ToolSchema, UserMessage
from agent.history.request import Composition, Request

FETCH = ToolSchema(
    "fetch_page", "Reads a page.", {"type": "object", "properties": {"url": {"type": "string"}}}
)
MODELS = [
    "anthropic:claude-haiku-4-5",
    "anthropic:claude-sonnet-5-6",
    "openai:gpt-6.2-sol",
    "compat:gpt-4o",
    "local",
]


@pytest.mark.parametrize("model", MODELS)
def test_a_request_is_the_sum_of_its_parts(model):
    framing = framing_for(model)
    question, output = UserMessage("Why?"), ToolOutput("a", "Because. " * 50)
    reply = AssistantMessage("", (ToolCall("a", "fetch_page", "{}"),))
    assert framing.compose(Request("Be brief.", (FETCH,), (question, reply, output))) == Composition(
        framing.instructions("Be brief."),
        framing.schemas((FETCH,)),
        framing.message(question) + framing.message(reply),
        framing.message(output),
    )
    assert framing.schemas(()) == 0


@pytest.mark.parametrize(
    ("model", "known"),
    [
        ("anthropic:claude-sonnet-5-6", "anthropic:claude-sonnet-5"),
        ("anthropic:something-new", "anthropic:claude-sonnet-5"),
        ("anthropic:claude-opus-5-6", "anthropic:claude-opus-5"),
        ("anthropic:claude-sonnet-4-20250514", "anthropic:claude-sonnet-4-0"),
        ("compat:anthropic/Claude-Sonnet-4.5", "anthropic:claude-sonnet-4-5-20250929"),
        ("openai:gpt-6.2-sol", "openai:gpt-5"),
        ("compat:gpt-6-luna", "compat:gpt-5"),
        ("ollama:qwen3:8b", "local"),
    ],
)
def test_a_name_gets_its_family_or_else_the_newest(model, known):
    family = framing_for(known)
    assert replace(framing_for(model), image_rule=family.image_rule) == family  # images have their own table


def test_families_and_apis_differ():
    claude = [f"anthropic:claude-opus-{version}" for version in ("4-1", "4-5", "4-6", "4-7", "5")]
    models = [*claude, "openai:gpt-4o", "compat:gpt-4o", "openai:gpt-5", "compat:gpt-5", "compat:o3", "local"]
    assert len(set(map(framing_for, models))) == len(models)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("text", ["字" * 1_000, " " * 1_000_000], ids=["dense", "sparse"])
def test_a_message_follows_its_stored_count_whatever_its_length(model, text):
    assert 1_000 < framing_for(model).message(UserMessage(text, tokens=1_000)) < 1_800
