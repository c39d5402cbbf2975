"""Streams as compatible servers are reported to send them, byte for byte."""

import json

import pytest

from agent.history.entries import Reply
from agent.history.request import Usage
from agent.providers.base import TextDelta, ThinkingDelta
from store.codec import decode, encode
from tests.agent.providers.talk import COMPAT, answered, completion, events, failure, joined, request
from tests.fakes.server import Raw

USAGE = {"prompt_tokens": 10, "completion_tokens": 2}


def chunk(delta=None, reason=None, **more):
    return {"choices": [{"delta": delta, "finish_reason": reason}]} | more


def stream(*frames, end="\n\n", **options):
    lines = (each if isinstance(each, str) else f"data: {json.dumps(each)}" for each in frames)
    return Raw("".join(line + end for line in lines).encode(), **options)


def called(*functions, **more):
    return [chunk({"tool_calls": [{"index": 0, "function": function} | more]}) for function in functions]


HI, STOP, DONE = chunk({"content": "Hi"}), chunk({}, "stop"), "data: [DONE]"
WHOLE = {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}], "usage": USAGE}


@pytest.mark.parametrize(
    "reply",
    [
        pytest.param(stream(HI, {"choices": [], "usage": USAGE}, DONE), id="no finish reason"),
        pytest.param(stream(HI, {"choices": [], "usage": USAGE}), id="only usage at the end"),
        pytest.param(stream(HI, STOP), id="no DONE"),
        pytest.param(stream(chunk({"content": "H"}, ""), chunk({"content": "i"}, "eos")), id="odd reasons"),
        pytest.param(stream({"choices": None}, chunk(None), "data:", "data: null", HI, STOP), id="nulls"),
        pytest.param(stream(": PROCESSING", "event: ping\ndata: ping", HI, STOP), id="keep-alives"),
        pytest.param(stream(HI, STOP, end="\r\n\r\n"), id="CRLF"),
        pytest.param(stream(HI, STOP, content_type="text/plain"), id="called text"),
        pytest.param(stream(HI, STOP, content_type="application/json"), id="called JSON"),
        pytest.param(Raw(json.dumps(WHOLE).encode(), content_type="application/json"), id="not streamed"),
        pytest.param(stream(HI, WHOLE), id="repeated whole"),
        pytest.param(
            stream(chunk({"content": "H"}, "stop"), chunk({"content": "i"}), DONE), id="text after the end"
        ),
    ],
)
async def test_a_whole_reply_is_accepted_once(server, provider_for, reply):
    server.script = [reply]
    last = await completion(provider_for(COMPAT))
    assert (last.message.text, last.stop) == ("Hi", "complete")


@pytest.mark.parametrize(
    "delta",
    [
        {"reasoning": "Hm."},
        {"reasoning_content": "Hm.", "reasoning": "Hm."},
        {"reasoning_text": "Hm.", "reasoning_opaque": "sealed"},
        {"reasoning": {"text": "Hm."}},
        {"reasoning_content": "Hm.", "content": "\n\n"},
        {"reasoning_details": [{"type": "reasoning.summary", "summary": "Hm."}]},
        {
            "reasoning_content": "Hm.",
            "thinking_blocks": [{"type": "thinking", "thinking": "Hm.", "signature": "s"}],
        },
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}]},
        {"content": [{"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]}]},
        {"content": "<thought>Hm.</thought>"},
        {"content": "[THINK]Hm.[/THINK]"},
        {"reasoning": "Hm.", "extra_content": {"score": float("nan"), "half": "\ud83d"}},
    ],
    ids=str,
)
async def test_thinking_is_kept_out_of_the_answer_and_can_be_stored(server, provider_for, delta):
    server.script = [stream(chunk(delta), HI, STOP)]
    heard = await events(provider_for(COMPAT))
    assert (joined(heard, ThinkingDelta), joined(heard, TextDelta)) == ("Hm.", "Hi")
    entry = Reply(heard[-1].message)
    assert decode(*encode(entry)) == entry


@pytest.mark.parametrize(
    "chunks",
    [
        pytest.param(
            [chunk({"function_call": {"name": "search", "arguments": '{"query": "a"}'}})], id="legacy"
        ),
        pytest.param(
            called({"name": "sea"}, {"name": "rch"}, {"arguments": '{"query": "a"}'}), id="cut name"
        ),
        pytest.param(
            called({"name": "search", "arguments": "{}"}, {"arguments": '{"query": "a"}'}), id="{} first"
        ),
        pytest.param(
            called({"name": "search", "arguments": '{"query'}, {"arguments": '{"query": "a"}'}),
            id="cumulative",
        ),
        pytest.param(
            called(*[{"name": "search", "arguments": '{"query": "a"}'}] * 2, id="same"), id="repeated"
        ),
        pytest.param(
            called({"name": "search", "arguments": json.dumps('{"query": "a"}')}), id="encoded twice"
        ),
        pytest.param(called({"name": "search", "arguments": {"query": "a"}}, index=-1, id=7), id="odd types"),
        pytest.param(
            called({"name": "functions.search<|channel|>json", "arguments": '{"query": "a"}'}), id="harmony"
        ),
    ],
)
async def test_a_call_is_understood_and_can_be_sent_back(server, provider_for, chunks):
    server.script = [stream(*chunks, STOP)]
    step = (await completion(provider_for(COMPAT))).message
    assert [(call.name, call.parsed()) for call in step.calls] == [("search", {"query": "a"})]
    assert (await completion(provider_for(COMPAT), request("Hello", *answered(step)))).stop == "complete"


@pytest.mark.parametrize(
    ("chunks", "usage"),
    [
        ([chunk({}, usage=USAGE | {"completion_tokens": 1}), chunk({}, usage=USAGE)], Usage(10, 2)),
        (
            [chunk({}, usage=USAGE), chunk({}, usage={"prompt_tokens": 0, "completion_tokens": 0})],
            Usage(10, 2),
        ),
        ([{"choices": [{"usage": USAGE | {"cached_tokens": 4}}]}], Usage(10, 2, 4)),
        ([chunk({}, usage=USAGE | {"total_tokens": 30})], Usage(10, 20, thinking=18)),
        ([chunk({}, usage=USAGE | {"cache_read_input_tokens": 90})], Usage(100, 2, 90)),
        (
            [chunk({}, usage={"input_tokens": "10", "output_tokens": 2.0, "prompt_tokens_details": None})],
            Usage(10, 2),
        ),
        ([chunk({}, usage={"prompt_tokens": -1, "completion_tokens": None})], None),
    ],
)
async def test_usage_is_read_wherever_it_is(server, provider_for, chunks, usage):
    server.script = [stream(HI, *chunks, STOP)]
    assert (await completion(provider_for(COMPAT))).usage == usage


@pytest.mark.parametrize(
    ("reason", "stop"),
    [
        ("MAX_TOKENS", "max_tokens"),
        ("model_length", "max_tokens"),
        ("SAFETY", "refusal"),
        ("ERROR_TOXIC", "refusal"),
        ("end_turn", "complete"),
    ],
)
async def test_another_apis_finish_reason_is_translated(server, provider_for, reason, stop):
    server.script = [stream(HI, chunk({}, reason))]
    assert (await completion(provider_for(COMPAT))).stop == stop


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (stream(HI), "transient"),
        (stream(DONE), "transient"),
        (stream(HI, chunk({}, "MALFORMED_FUNCTION_CALL")), "transient"),
        (stream(HI, {"error": {"code": "tool_use_failed", "type": "invalid_request_error"}}), "transient"),
        (stream({"object": "error", "code": 400, "message": "No."}), "fatal"),
        (stream("event: error\ndata: Context size has been exceeded."), "overflow"),
        (Raw(b'{"error": {"code": 402, "message": "Pay."}}', content_type="application/json"), "fatal"),
        (Raw(b'{"status": "ok"}', content_type="application/json"), "fatal"),
    ],
)
async def test_a_failure_with_status_200_is_a_failure(server, provider_for, reply, fault):
    server.script = [reply]
    assert (await failure(provider_for(COMPAT))).fault == fault
