import json
import os
import re
import subprocess
import sys
from contextlib import aclosing, suppress

import keyring
import pytest

from agent.errors import SatchelError
from agent.providers.base import ProviderError, ServerFacts
from agent.providers.connect import connect
from agent.providers.endpoint import locate
from agent.providers.keys import find_key, likely_owners, save_key
from agent.providers.listing import served_models
from agent.providers.names import cheapest_model, default_model, split
from agent.providers.services import HOSTED, SERVICES
from tests.agent.providers.talk import CLAUDE, COMPAT, GPT, completion
from tests.fakes.listings import TRAINED_WINDOW


def test_models_are_split_at_the_first_colon():
    assert split(" Ollama:qwen3:8b ") == ("ollama", "qwen3:8b")
    assert split("local") == ("local", "")
    assert split("local:C:\\My models\\a.gguf") == ("local", "C:\\My models\\a.gguf")


@pytest.mark.parametrize("model", ["", "openai:", "bard:pro", "claude-opus-5-6"])
def test_a_bad_model_names_the_forms(model):
    with pytest.raises(SatchelError, match="ollama:NAME") as raised:
        split(model)
    assert (f"anthropic:{model}?" in raised.value.remedy) == model.startswith("claude")


def test_the_cheapest_model_is_from_the_same_provider():
    assert cheapest_model("ollama:llama") == "ollama:llama"
    for service in HOSTED:
        assert cheapest_model(default_model(service.prefix)) in service.suggested


def test_a_pasted_key_is_trimmed_and_a_broken_one_is_not_echoed(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "\u200b sk-secret\r\n")
    assert find_key("openai") == "sk-secret"
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret\nmore…")
    with pytest.raises(SatchelError, match="OPENAI_API_KEY") as raised:
        find_key("openai")
    assert "secret" not in str(raised.value)


def test_without_a_keyring_the_variable_is_named():
    assert find_key("anthropic") is None
    with pytest.raises(SatchelError, match="Set ANTHROPIC_API_KEY"):
        save_key("anthropic", "key")
    with pytest.raises(SatchelError, match="Set ANTHROPIC_API_KEY"):
        locate(CLAUDE, None, None)


def test_a_saved_key_is_found_unless_the_environment_has_one(monkeypatch):
    saved = {}
    monkeypatch.setattr(keyring, "set_password", lambda service, name, key: saved.update({name: key}))
    monkeypatch.setattr(keyring, "get_password", lambda service, name: saved.get(name))
    save_key("openai", " saved\n")
    assert find_key("openai") == "saved"
    monkeypatch.setenv("OPENAI_API_KEY", "exported")
    assert find_key("openai") == "exported"


@pytest.mark.parametrize(
    ("model", "typed", "url"),
    [
        (COMPAT, " http://localhost:8080/ ", "http://localhost:8080/v1"),
        (COMPAT, "https://example.com/api/v1/chat/completions", "https://example.com/api/v1"),
        (CLAUDE, "https://example.com/proxy", "https://example.com/proxy/v1"),
        (CLAUDE, "https://example.com/v1/", "https://example.com/v1"),
        ("ollama:a", None, "http://127.0.0.1:11434/v1"),
        ("ollama:a", "0.0.0.0", "http://127.0.0.1:11434/v1"),
        ("ollama:a", "[::1]:99", "http://[::1]:99/v1"),
    ],
)
def test_addresses_are_taken_as_people_type_them(model, typed, url):
    assert locate(model, typed, None).url == url


@pytest.mark.parametrize(
    "typed", [None, "localhost:8080", "ftp://a", "http://a:port", "http://[", "http://a b"]
)
def test_a_bad_address_is_explained(typed):
    with pytest.raises(SatchelError, match="--base-url"):
        locate(COMPAT, typed, None)


def test_an_older_azure_address_gets_the_newer_form():
    with pytest.raises(SatchelError) as raised:
        locate(COMPAT, "https://mine.openai.azure.com/openai/deployments/a?api-version=2024-10-21", None)
    assert "https://mine.openai.azure.com/openai/v1" in raised.value.remedy


@pytest.mark.parametrize(
    ("key", "owners"),
    [
        ("sk-or-v1-a", ["openrouter"]),
        ("sk-ant-a", ["anthropic"]),
        ("sk-a", ["openai", "deepseek"]),
        ("a", ["mistral"]),
    ],
)
def test_a_keys_start_suggests_its_owner(key, owners):
    assert [service.prefix for service in likely_owners(key)] == owners


@pytest.mark.parametrize("service", SERVICES.values(), ids=SERVICES)
async def test_each_key_goes_to_its_own_service_alone(server, monkeypatch, service):
    for each in SERVICES.values():
        if each.key_variable:
            monkeypatch.setenv(each.key_variable, f"key-of-{each.prefix}")
    async with aclosing(connect(f"{service.prefix}:fake", server.base_url)) as provider:
        with suppress(ProviderError):
            await completion(provider)
    sent = re.findall(r"key-of-(\w+)", json.dumps(server.received[0].headers))
    assert sent == ([service.prefix] if service.key_variable else [])


@pytest.mark.parametrize("model", [COMPAT, "ollama:llama", "local"])
async def test_hosted_credentials_never_reach_another_server(server, provider_for, monkeypatch, model):
    for name in (
        "OPENAI_API_KEY",
        "OPENAI_ADMIN_KEY",
        "OPENAI_ORG_ID",
        "OPENAI_PROJECT_ID",
        "ANTHROPIC_API_KEY",
    ):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: private\nauthorization: private")
    monkeypatch.setenv("SATCHEL_API_KEY", "for-compat")
    await completion(provider_for(model))
    headers = json.dumps(server.received[0].headers)
    assert "private" not in headers
    assert ("for-compat" in headers) == (model == COMPAT)


@pytest.mark.parametrize(
    ("model", "flavour"),
    [
        (CLAUDE, ""),
        ("anthropic:smol", "llama.cpp"),
        ("openai:smol", "llama.cpp"),
        ("local", "llama.cpp"),
        (COMPAT, "vllm"),
        (COMPAT, "openrouter"),
        ("groq:fake", "groq"),
        ("mistral:fake", "mistral"),
    ],
)
async def test_the_window_is_read_from_the_server(server, provider_for, model, flavour):
    server.window, server.flavour, server.compat_models = 8192, flavour, ["other", "fake"]
    takes_images = False if flavour == "llama.cpp" else None  # the others do not say
    assert await provider_for(model).facts() == ServerFacts(8192, takes_images=takes_images)


async def test_a_template_that_drops_tools_is_reported(server, provider_for):
    server.supports_tools = False
    assert (await provider_for("local").facts()).drops_tools


@pytest.mark.parametrize("model", ["ollama:llama", "compat:llama"])
async def test_ollama_loads_a_model_to_tell_its_window(server, provider_for, model):
    server.window, server.flavour = 32_768, "ollama"
    assert (await provider_for(model).facts()).window == 32_768
    assert server.received == []


async def test_a_model_in_ollamas_cloud_has_its_trained_window(server, provider_for):
    server.window, server.flavour = 4_096, "ollama"
    assert (await provider_for("ollama:gpt-oss:120b-cloud").facts()).window == TRAINED_WINDOW
    assert server.loaded == set()


@pytest.mark.parametrize("model", ["lmstudio:fake", COMPAT])
async def test_lm_studio_tells_its_window_once_the_model_is_loaded(server, provider_for, model):
    server.window, server.flavour = 4096, "lmstudio"
    assert (await provider_for(model).facts()).window is None
    await completion(provider_for(model))
    assert (await provider_for(model).facts()).window == 4096


@pytest.mark.parametrize(("flavour", "prefix"), [("ollama",) * 2, ("lmstudio",) * 2, ("vllm", "compat")])
async def test_a_named_server_is_recognised(server, flavour, prefix):
    server.flavour = flavour
    assert await served_models(locate(COMPAT, server.url, None)) == [f"{prefix}:fake"]


FIRST_REQUEST = """
import asyncio, sys
from agent.history.messages import UserMessage
from agent.providers.connect import connect
from agent.history.request import Request

async def main():
    provider = await asyncio.to_thread(connect, sys.argv[1])
    before = set(sys.modules)
    await provider.facts()
    await anext(provider.stream(Request("", (), (UserMessage("Hi", 1),))))
    print(sorted(set(sys.modules) - before), sorted({"anthropic", "openai"} & before))

asyncio.run(main())
"""


@pytest.mark.parametrize("model", [CLAUDE, GPT])
def test_connecting_imports_one_sdk_and_leaves_nothing_for_the_first_request(server, model):
    command = [sys.executable, "-c", FIRST_REQUEST, model]
    printed = subprocess.run(command, env=os.environ, capture_output=True, text=True, check=True).stdout
    assert printed.strip() == f"[] ['{split(model)[0]}']"


async def test_nothing_is_posted_to_a_server_that_is_not_ollama(server):
    server.look_up = lambda path, body: server.lookups.append((path, body))
    provider = connect("compat:fake", server.base_url)
    assert (await provider.facts()).window is None
    await provider.aclose()
    assert {body for _, body in server.lookups} == {None}
