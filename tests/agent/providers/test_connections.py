from contextlib import aclosing

import openai
import pytest

from agent.errors import SatchelError
from agent.providers.bodies.chat import chat_body
from agent.providers.bodies.tool_names import ToolNames
from agent.providers.connect import connect
from agent.providers.connections.patience import Patience
from agent.providers.endpoint import locate
from agent.providers.readers.chat import ChatReader
from tests.agent.providers.talk import CLAUDE, COMPAT, GPT, completion, every_api, failure, request
from tests.fakes.proxy import FakeProxy
from tests.fakes.server import HttpError, Reply
from tests.fakes.web import json_reply


async def test_chat_completions_is_sent_as_openais_sdk_sends_it(server, provider_for, monkeypatch):
    monkeypatch.setenv("SATCHEL_API_KEY", "the-key")
    asked = request("Héllo 🦦")
    await completion(provider_for(COMPAT), asked)
    async with openai.AsyncOpenAI(api_key="the-key", base_url=server.base_url) as client:
        async for _ in await client.chat.completions.create(**chat_body(asked, COMPAT)):
            pass

    def essentials(received):
        """Each client names itself, and offers the compression that it has."""
        own = ("user-agent", "x-stainless-", "accept-encoding")
        return (
            received.path,
            received.body,
            {name: value for name, value in received.headers.items() if not name.startswith(own)},
        )

    ours, theirs = server.received
    assert essentials(ours) == essentials(theirs)


async def test_a_workspace_id_is_asked_for_and_sent(server, provider_for, monkeypatch):
    server.script = [HttpError(400, "anthropic-workspace-id is required when authenticating with this key.")]
    assert "ANTHROPIC_WORKSPACE_ID" in (await failure(provider_for(CLAUDE))).remedy
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    async with aclosing(connect(CLAUDE)) as provider:
        await completion(provider)
    assert server.received[1].headers["anthropic-workspace-id"] == "wrkspc_1"


@every_api
async def test_a_stalled_reply_is_tried_once_more_and_names_the_option(server, model):
    server.script = lambda received: Reply("Half", ending="hang")
    async with aclosing(connect(model, server.base_url, stall_timeout=0.1)) as provider:
        errors = [await failure(provider), await failure(provider)]
    assert [error.fault for error in errors] == ["transient", "fatal"]
    assert "--stall-timeout" in errors[1].remedy


def test_a_model_on_the_users_own_hardware_gets_longer():
    def seconds(model, url=None):
        return Patience(locate(model, url, "key"), None).seconds(ChatReader(model, 1, ToolNames()))

    assert seconds("ollama:a") == seconds(COMPAT, "http://gpu-box:8000") == 3_600
    assert (
        seconds(GPT) == seconds("ollama:a:cloud") == seconds("compat:claude-opus-5", "http://gpu-box") == 300
    )


@pytest.fixture
def proxy(web):
    for path in ("/v1/models", "/v1/models/claude-sonnet-5-6"):
        web.routes[path] = json_reply({"max_input_tokens": 77, "data": [{"context_length": 77}]})
    with FakeProxy(web) as fake:
        yield fake


@pytest.mark.parametrize("model", [CLAUDE, COMPAT])
@pytest.mark.parametrize("kind", ["http", "socks"])
async def test_a_service_is_reached_through_the_proxy_and_its_authority(
    proxy, monkeypatch, tmp_path, model, kind
):
    proxy.authority.cert_pem.write_to_path(tmp_path / "company.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "company.pem"))
    monkeypatch.setenv("ALL_PROXY", f"{kind}://{proxy.address}")
    monkeypatch.setenv("NO_PROXY", "fd07:b51a:cc66::/64")
    async with aclosing(connect(model, "https://models.example")) as provider:
        assert (await provider.facts()).window == 77
    assert set(proxy.asked) == {("models.example", 443)}


@every_api
async def test_an_unknown_authority_is_not_retried(proxy, monkeypatch, model):
    monkeypatch.setenv("HTTPS_PROXY", proxy.address)
    async with aclosing(connect(model, "https://models.example")) as provider:
        error = await failure(provider)
    assert error.fault == "fatal"
    assert "SSL_CERT_FILE" in str(error)


@every_api
@pytest.mark.parametrize("kind", ["ftp", "socks5"])
async def test_a_proxy_that_does_not_work_is_named(web, monkeypatch, model, kind):
    with FakeProxy(web) as stopped:
        monkeypatch.setenv("ALL_PROXY", f"{kind}://{stopped.address}")
    with pytest.raises(SatchelError, match="ALL_PROXY"):
        async with aclosing(connect(model, "https://models.example")) as provider:
            await completion(provider)
