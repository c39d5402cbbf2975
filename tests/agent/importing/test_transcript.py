import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import SatchelError
from agent.history.log import Log
from agent.history.sources import Source
from agent.importing.request import inspect_body
from agent.importing.transcript import entries_from
from tests.shared_data import DATA, needs_shared_data


def user(content="Why?"):
    return {"role": "user", "content": content}


def calling(*ids, name="look", **arguments):
    calls = [{"id": each, "function": {"name": name, "arguments": json.dumps(arguments)}} for each in ids]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def tool(call_id, content="Found."):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def results(*messages):
    return [outcome.result for outcome in Log(entries_from(list(messages))).outcomes.values()]


def test_an_anthropic_log_keeps_text_after_results_and_marks_images():
    image = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
    failure = {"type": "tool_result", "tool_use_id": "a", "content": [image], "is_error": True}
    messages = [
        user(["See this.", image]),
        {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "look", "input": {}}]},
        user([failure, {"type": "text", "text": "Go on."}]),
    ]
    log = Log(entries_from({"model": "claude-sonnet-4-5", "system": "Be brief.", "messages": messages}))
    assert (log.setup.instructions, log.choices.model) == ("Be brief.", "anthropic:claude-sonnet-4-5")
    assert [turn.question.text for turn in log.turns] == ["See this.\n[image]", "Go on."]
    assert [(each.result.text, each.result.is_error) for each in log.turns[0].outcomes] == [("[image]", True)]


@pytest.mark.parametrize(
    ("name", "spec"),
    [("gpt-4o", "openai:gpt-4o"), ("qwen3", "compat:qwen3"), ("ollama:qwen3", "ollama:qwen3"), (None, "")],
)
def test_the_model_becomes_a_spec(name, spec):
    assert Log(entries_from({"model": name, "messages": [user()]})).choices.model == spec


def test_a_greeting_first_gets_a_turn_of_its_own():
    log = Log(entries_from([{"role": "Assistant", "content": "Hello!"}, user()]))
    assert [turn.answer for turn in log.turns] == ["Hello!", ""]


@pytest.mark.parametrize("call_id", ["same", "", None, 7])
def test_repeated_and_missing_call_ids_pair_in_order(call_id):
    first, second = results(user(), calling(call_id, call_id), tool(call_id, "1"), tool(call_id, "2"))
    assert (first.id, first.text, second.id, second.text) == ("r1", "1", "r2", "2")
    assert first.call.id != second.call.id


def test_calls_in_neighbouring_messages_are_one_reply():
    (turn,) = Log(entries_from([user(), calling("a"), calling("b"), tool("b"), tool("a")])).turns
    assert [[each.result.call.id for each in step.outcomes] for step in turn.steps] == [["a", "b"]]


def test_a_result_stays_with_its_call_when_the_user_speaks_between():
    log = Log(entries_from([user(), calling("a"), user("Hurry."), tool("a")]))
    assert [len(turn.outcomes) for turn in log.turns] == [1, 0]


def test_a_log_may_end_on_an_unanswered_call():
    (turn,) = Log(entries_from([user(), calling("a")])).turns
    assert (len(turn.steps[0].reply.message.calls), turn.outcomes, turn.end) == (1, [], None)


def test_a_call_that_the_log_passes_over_gets_an_error_result():
    found = results(user(), calling("a", "b"), tool("b"), user(), calling("c"), tool("c"))
    assert sorted((each.id, each.call.id, each.is_error) for each in found) == [
        ("r1", "a", True),
        ("r2", "b", False),
        ("r3", "c", False),
    ]


def test_a_result_that_is_data_becomes_json():
    assert results(user(), calling("a"), tool("a", [{"type": "bus"}]))[0].text == '[{"type": "bus"}]'


def test_an_address_as_an_argument_is_a_read_source():
    call = calling("a", params={"urls": ["https://a.example/x"]})
    assert results(user(), call, tool("a", "See https://b.example"))[0].sources == (
        Source("https://a.example/x"),
    )


def test_addresses_in_a_search_result_are_unread():
    text = "1. [Bath](https://a.example/Bath_(city)), and https://b.example/y.\\nMore"
    assert results(user(), calling("a", name="web_search"), tool("a", text))[0].sources == (
        Source("https://a.example/Bath_(city)", "Bath", read=False),
        Source("https://b.example/y", read=False),
    )


@pytest.mark.parametrize(
    ("text", "failed"),
    [
        ("Error: 403", True),
        ('{"content": [], "isError": true}', True),
        ('{"error": "gone"}', True),
        ('{"error": null}', False),
        ("Error bars are…", False),
    ],
)
def test_a_failure_is_told_from_its_text_and_read_nothing(text, failed):
    (result,) = results(user(), calling("a", url="https://a.example"), tool("a", text))
    assert (result.is_error, not result.sources) == (failed, failed)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([user(), calling("a"), tool("b")], "messages[2].tool_call_id is 'b', which matches no"),
        ([user(), calling("a"), tool("a"), tool("a")], "messages[3].tool_call_id"),
        ([user(), {"content": "Hm."}], "messages[1].role should be text, but is missing"),
        ([{"role": "narrator"}], "messages[0].role should be system"),
        ([user(4)], "messages[0].content should be a list, but is a number"),
        ([user([{"type": "text"}])], "messages[0].content[0].text"),
        ([user(), calling("a", name=None)], "messages[1].tool_calls[0].function.name"),
        ({"messages": "Hello"}, "messages should be a list"),
        ({"messages": []}, "no user or assistant messages"),
        ({"turns": []}, "no `messages`"),
        (3, "The JSON should be an object"),
    ],
)
def test_a_bad_log_is_refused_with_the_place_of_the_fault(document, cause):
    with pytest.raises(SatchelError, match=re.escape(cause)):
        entries_from(document)


ODD = st.sampled_from(
    [None, 1, "", "a", [], {}, [None], [[]], {"type": []}, [{"type": "tool_use"}], "function_call"]
)
MESSAGES = st.builds(
    lambda message, damage: message | damage,
    st.sampled_from([user(), calling("a"), calling("a", "a"), tool("a"), {"type": "reasoning"}]),
    st.dictionaries(
        st.sampled_from(["role", "type", "content", "tool_calls", "tool_call_id"]), ODD, max_size=1
    ),
)


@given(st.lists(MESSAGES, max_size=6))
def test_any_log_either_loads_or_is_refused_with_a_remedy(messages):
    try:
        assert inspect_body(messages)[1].total > 0
        assert Log(entries_from(messages)).turns
    except SatchelError as error:
        assert error.remedy


@needs_shared_data
def test_real_logs_load_with_every_call_answered():
    paths = sorted((DATA / "transcripts").glob("*.json"))
    assert paths
    for path in paths:
        log = Log(entries_from(json.loads(path.read_bytes())))
        calls = sum(len(step.reply.message.calls) for turn in log.turns for step in turn.steps)
        assert set(log.outcomes) == {f"r{number + 1}" for number in range(calls)}, path.name
