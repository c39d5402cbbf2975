import pytest

from agent.providers.base import ThinkingDelta
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.readers.base import ReportedError
from agent.providers.readers.chat import ChatReader
from tests.agent.providers.talk import COMPAT, joined


def read(*deltas, reason="stop"):
    reader = ChatReader(COMPAT, 1000, ToolNames())
    choices = [*({"delta": delta} for delta in deltas), {"finish_reason": reason}]
    stream = [event for choice in choices for event in reader.read({"choices": [choice]})]
    stream += reader.end(is_announced=True)
    return joined(stream, ThinkingDelta), reader.completion().message


def fragment(arguments, name=None, **more):
    return {"tool_calls": [{"index": 0, "function": {"name": name, "arguments": arguments}} | more]}


@pytest.mark.parametrize(
    ("text", "thought", "answer"),
    [
        ("\n<think>a < b</think>\n\nSo <b>yes</b>.", "a < b", "So <b>yes</b>."),
        ("<think>never closed </thi", "never closed </thi", ""),
        ("Models write <think>x</think>.", "", "Models write <think>x</think>."),
        ("<thi", "", "<thi"),
        ("    indented", "", "    indented"),
    ],
)
def test_inline_thinking_is_separated_wherever_the_chunks_fall(text, thought, answer):
    for size in range(1, len(text) + 1):
        found, message = read(*({"content": text[at : at + size]} for at in range(0, len(text), size)))
        assert (found, message.text) == (thought, answer)


@pytest.mark.parametrize(
    "deltas",
    [
        [fragment('{"n": 1}', "f"), fragment('{"n": 2}', "f")],
        [fragment('{"n": 1}', "f", id="same"), fragment("", "f", id="same"), fragment('{"n": 2}')],
        [fragment('{"n":', "f"), fragment(" 1}", "f"), fragment('{"n": 2}', "f", index=None)],
        [fragment('{"n":', "f", id="a"), fragment('{"n": 2}', "f", id="b", index=1), fragment(" 1}")],
        [fragment({"n": 1}, "f"), fragment({"n": 2}, "f")],
    ],
    ids=["no ids", "one id and index", "name repeated", "interleaved", "objects"],
)
def test_calls_are_told_apart_and_get_distinct_ids(deltas):
    calls = read(*deltas)[1].calls
    assert [(call.name, call.parsed()) for call in calls] == [("f", {"n": 1}), ("f", {"n": 2})]
    assert len({call.id for call in calls} - {""}) == 2


def test_reasoning_details_are_reassembled_with_their_signature():
    block, sealed = {"type": "reasoning.text", "index": 0}, {"type": "reasoning.encrypted", "data": "x"}
    parts = [
        block | {"text": "One ", "signature": None},
        block | {"text": "two"},
        block | {"signature": "s"},
        sealed,
    ]
    thought, message = read(*({"reasoning": part.get("text"), "reasoning_details": [part]} for part in parts))
    assert thought == "One two"
    assert message.native.blocks == (
        {"reasoning_details": [block | {"text": "One two", "signature": "s"}, sealed]},
    )


def test_a_character_split_between_chunks_is_rejoined():
    assert read({"content": "\ud83d"}, {"content": "\ude00"})[1].text == "😀"


def test_finishing_with_error_is_a_failure():
    with pytest.raises(ReportedError):
        read({"content": "Half"}, reason="error")
