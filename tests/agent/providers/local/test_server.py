import asyncio
import sys

import httpx
import pytest

from agent.errors import SatchelError
from agent.providers.local.header import Header
from agent.providers.local.server import LocalServer, _failure, _replacement_template, available
from agent.providers.local.weights import Weights
from tests.agent.providers.local.orphan import is_listening, outlives_its_parent
from tests.agent.providers.local.tiny_model import write_gguf

needs_llama_cpp = pytest.mark.skipif(not available(), reason="xllamacpp has no wheel for this platform")


@needs_llama_cpp
@pytest.mark.parametrize(
    ("trained", "asked", "expected"), [(131072, None, 16384), (2048, 512, 512), (2048, 9000, 2048)]
)
async def test_it_serves_one_slot_quietly_to_whoever_has_the_key(tmp_path, capfd, trained, asked, expected):
    weights = Weights(write_gguf(tmp_path, max_position_embeddings=trained), "tiny")
    server = await LocalServer.start(weights, asked)
    try:
        url = server.base_url.replace("/v1", "/props")
        props = httpx.get(url, headers={"Authorization": f"Bearer {server.api_key}"}).json()
        assert httpx.get(url).status_code == 401
    finally:
        await server.stop()
    assert props["default_generation_settings"]["n_ctx"] == server.window == expected
    assert props["total_slots"] == 1
    assert props["chat_template_caps"]["supports_tools"]
    assert server.base_url.startswith("http://127.0.0.1:")
    assert not is_listening(server.base_url)
    assert server.api_key not in repr(server)
    assert capfd.readouterr() == ("", "")


@needs_llama_cpp
async def test_the_basic_template_repeats_the_question_once_after_all_of_a_steps_results(tiny_gguf):
    calls = [{"id": id, "type": "function", "function": {"name": "f", "arguments": "{}"}} for id in "ab"]
    messages = [
        {"role": "user", "content": "Why?"},
        {"role": "assistant", "tool_calls": calls},
        {"role": "tool", "tool_call_id": "a", "content": "First."},
        {"role": "tool", "tool_call_id": "b", "content": "Second."},
    ]
    server = await LocalServer.start(Weights(tiny_gguf, "tiny"))
    try:
        reply = httpx.post(
            server.base_url.replace("/v1", "/apply-template"),
            headers={"Authorization": f"Bearer {server.api_key}"},
            json={"messages": messages},
        )
    finally:
        await server.stop()
    _, question, results = reply.json()["prompt"].split("<|im_start|>user")
    assert "Why?" in question
    assert results.count("Why?") == 1
    assert results.index("First.") < results.index("Second.") < results.index("Why?")


@needs_llama_cpp
def test_it_ends_when_its_parent_is_killed(tiny_gguf):
    assert not outlives_its_parent(tiny_gguf)


@needs_llama_cpp
async def test_cancelling_the_start_ends_the_child(tiny_gguf, monkeypatch):
    spawn, children = asyncio.create_subprocess_exec, []

    async def spawn_then_cancel(*arguments, **options):
        children.append(await spawn(*arguments, **options))
        task.cancel()
        return children[0]

    monkeypatch.setattr(asyncio, "create_subprocess_exec", spawn_then_cancel)
    task = asyncio.create_task(LocalServer.start(Weights(tiny_gguf, "tiny")))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert children[0].returncode is not None


@needs_llama_cpp
async def test_a_failure_to_load_is_explained_from_the_log(tiny_gguf, tmp_path):
    path = tmp_path / "cut.gguf"
    path.write_bytes(tiny_gguf.read_bytes()[:-2000])
    with pytest.raises(SatchelError, match=r"cut did not start: .*corrupted or incomplete"):
        await LocalServer.start(Weights(path, "cut"))


@pytest.mark.parametrize(
    ("status", "log", "expected"),
    [
        (-4, "", "newer processor"),
        (-9, "", "not enough memory"),
        (1, "0.01 E alloc: failed to allocate buffer", "not enough memory"),
        (1, "libgomp.so.1: cannot open shared object file\n", "libgomp"),
        (3, "", "exit status 3"),
    ],
)
def test_other_failures_name_their_cause(tiny_gguf, status, log, expected):
    assert expected in _failure(Weights(tiny_gguf, "tiny"), status, log).cause


async def test_without_xllamacpp_it_names_an_alternative(tiny_gguf, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(SatchelError, match=r"xllamacpp.*ollama:NAME"):
        await LocalServer.start(Weights(tiny_gguf, "tiny"))


def test_only_a_smollm2_template_without_tools_is_replaced():
    assert "<tool_call>" in _replacement_template(Header(8192, "smollm", "{{ messages }}"))
    assert not _replacement_template(Header(8192, "smollm", "{{ tools }}"))
    assert not _replacement_template(Header(8192, "qwen2", "{{ messages }}"))
