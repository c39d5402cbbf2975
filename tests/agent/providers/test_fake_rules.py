"""Other tests trust the fake to refuse what the services refuse."""

import pytest

from tests.agent.providers.talk import request
from tests.agent.providers.test_bodies import BODIES
from tests.fakes.prompt import blocks_of
from tests.fakes.rules import Rejected, check
from tests.fakes.signatures import sign

USE = {"type": "tool_use", "id": "a", "name": "f", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "x"}
TEXT = {"type": "text", "text": "x"}
CALL = {"id": "a", "function": {"name": "f", "arguments": "{}"}}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed:rs_1"}


def user(*content):
    return {"role": "user", "content": list(content)}


def model(*content):
    return {"role": "assistant", "content": list(content)}


@pytest.mark.parametrize(
    ("api", "added", "words"),
    [
        ("anthropic", [model(TEXT), user(RESULT)], "unexpected `tool_use_id`"),
        ("anthropic", [model(USE), user(TEXT)], "without `tool_result`"),
        ("anthropic", [model(USE), user(TEXT, RESULT)], "at the beginning"),
        ("anthropic", [model(USE), user(RESULT)] * 2, "must be unique"),
        ("anthropic", [model(USE | {"id": "a.b"}), user(RESULT)], "match pattern"),
        ("anthropic", [user(TEXT | {"text": ""})], "non-empty"),
        ("anthropic", [model(TEXT)], "prefill"),
        ("anthropic", [user(*[TEXT | {"cache_control": {}}] * 5)], "maximum of 4"),
        ("responses", [{"type": "function_call_output", "call_id": "a"}], "No tool call found"),
        ("responses", [{"type": "function_call", "call_id": "a", "name": "f"}], "No tool output found"),
        ("responses", [REASONING, user(TEXT)], "required following item"),
        ("responses", [model(TEXT) | {"id": "msg_1rs_1"}], "required 'reasoning' item"),
        ("chat", [{"role": "tool", "tool_call_id": "a"}], "preceeding message"),
        ("chat", [model() | {"tool_calls": [CALL]}, user(TEXT)], "must be followed by tool messages"),
        ("chat", [user(TEXT)], "must alternate"),
    ],
)
def test_an_invalid_body_is_rejected(api, added, words):
    body = BODIES[api](request())
    body["input" if api == "responses" else "messages"] += added
    with pytest.raises(Rejected, match=words):
        check(api, body)


def test_thinking_is_bound_to_its_prefix_unless_it_may_be_dropped():
    body = BODIES["anthropic"](request())
    thinking = {"type": "thinking", "thinking": "Hm.", "signature": sign(blocks_of("anthropic", body), "Hm.")}
    body["messages"] += [model(thinking, TEXT), user(TEXT)]
    strict = body | {"thinking": {"type": "adaptive"}}
    check("anthropic", strict)
    check("anthropic", body | {"system": "Edited."})
    with pytest.raises(Rejected, match="bound to a different conversation"):
        check("anthropic", strict | {"system": "Edited."})
    with pytest.raises(Rejected, match="Extra inputs"):
        check("anthropic", body, betas="")
