import pytest

from agent.accounting.framing import framing_for
from agent.history.messages import AssistantMessage, ToolCall, ToolOutput, ToolSchema, UserMessage
from agent.history.request import Request
from agent.importing.request import inspect_body
from tests.benchmarks.estimates import median_and_p90, recordings
from tests.shared_data import needs_shared_data

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
FUNCTION = {"name": "weather", "description": "Looks it up.", "parameters": SCHEMA}
CALL = {"name": "weather", "arguments": '{"city": "Zürich"}'}
QUESTION = {"role": "user", "content": "Rain?"}
REQUEST = Request(
    "Be brief.",
    (ToolSchema(**FUNCTION),),
    (
        UserMessage("Rain?"),
        AssistantMessage("One moment.", (ToolCall("a", **CALL),)),
        ToolOutput("a", "Dry."),
    ),
)


def anthropic_body(*thinking):
    use = {"type": "tool_use", "id": "a", "name": "weather", "input": {"city": "Zürich"}}
    return {
        "model": "claude-sonnet-5-6",
        "system": [{"type": "text", "text": "Be brief."}],
        "tools": [{"name": "weather", "description": "Looks it up.", "input_schema": SCHEMA}],
        "messages": [
            QUESTION,
            {"role": "assistant", "content": [*thinking, {"type": "text", "text": "One moment."}, use]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "Dry."}]},
        ],
    }


def responses_body(*reasoning):
    return {
        "model": "gpt-6.2-sol",
        "instructions": "Be brief.",
        "tools": [{"type": "function", **FUNCTION}],
        "input": [
            QUESTION,
            *reasoning,
            {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": "One moment."}],
            },
            {"type": "function_call", "call_id": "a", **CALL},
            {"type": "function_call_output", "call_id": "a", "output": "Dry."},
        ],
    }


def chat_body():
    return {
        "model": "gpt-4o",
        "tools": [{"type": "function", "function": FUNCTION}],
        "messages": [
            {"role": "developer", "content": "Be brief."},
            QUESTION,
            {"role": "assistant", "content": "One moment.", "tool_calls": [{"id": "a", "function": CALL}]},
            {"role": "tool", "tool_call_id": "a", "content": "Dry."},
        ],
    }


@pytest.mark.parametrize(
    ("provider", "body"),
    [("anthropic", anthropic_body()), ("openai", responses_body()), ("compat", chat_body())],
)
def test_a_body_weighs_what_the_request_behind_it_does(provider, body):
    assert inspect_body(body) == (body["model"], framing_for(f"{provider}:{body['model']}").compose(REQUEST))


def test_the_api_is_told_from_the_shape_when_no_model_is_named():
    assert inspect_body({**anthropic_body(), "model": None}) == (None, inspect_body(anthropic_body())[1])


def test_signatures_and_encrypted_content_are_not_text():
    def estimates(secret):
        return (
            inspect_body(anthropic_body({"type": "thinking", "thinking": "Hm.", "signature": secret})),
            inspect_body(anthropic_body({"type": "redacted_thinking", "data": secret})),
            inspect_body(responses_body({"type": "reasoning", "encrypted_content": secret})),
        )

    assert estimates("Zx9" * 10_000) == estimates("Z")


def test_replayed_thinking_is_history():
    thinking = {"type": "thinking", "thinking": "Let me see. " * 50}
    assert inspect_body(anthropic_body(thinking))[1].history > inspect_body(anthropic_body())[1].history + 200


@pytest.mark.parametrize(
    ("body", "option"),
    [
        (chat_body(), {"response_format": {"json_schema": {"name": "answer", "schema": SCHEMA}}}),
        (responses_body(), {"text": {"format": {"name": "answer", "schema": SCHEMA}}}),
        (anthropic_body(), {"output_config": {"format": {"schema": SCHEMA}}}),
        (anthropic_body(), {"tool_choice": {"type": "any"}}),
    ],
)
def test_an_output_format_or_a_forced_tool_adds_to_the_schemas(body, option):
    assert inspect_body(body | option)[1].schemas > inspect_body(body)[1].schemas


@needs_shared_data
@pytest.mark.parametrize(
    ("api", "most_median", "most_p90"),
    [("anthropic", 0.05, 0.15), ("openai-responses", 0.02, 0.1), ("openai-chat", 0.02, 0.1)],
)
def test_estimates_match_recorded_bills(api, most_median, most_p90):
    median, p90 = median_and_p90(recordings(api))
    assert median <= most_median
    assert p90 <= most_p90
