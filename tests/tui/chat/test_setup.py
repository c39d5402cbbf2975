import keyring
import pytest

from agent.providers.local.server import LocalServer
from agent.providers.local.weights import Progress, Weights
from agent.settings import Choices, Settings
from tests.fakes.server import Call, Reply
from tests.support import CLAUDE, COMPAT, GPT
from tests.tui.driving import chatting, driving
from tui.demo.tour import Tour, open_tour
from tui.launch import Launch

NOTHING = Launch(Settings(search="off", match="words"))


@pytest.fixture
def keyless(server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("OPENAI_API_KEY")
    return server


async def test_enter_takes_the_embedded_model_and_the_choice_is_remembered(keyless, monkeypatch, tmp_path):
    async def obtain(name, progress, warn):
        warn("The default could not be downloaded.")
        progress(Progress("Downloading", 1, 2))
        return Weights(tmp_path, "Tiny (basic)")

    async def start(weights, window):
        return LocalServer(keyless.base_url, "key", 8_192, None)

    async def stop(self):
        pass

    monkeypatch.setattr("agent.providers.local.weights.obtain", obtain)
    monkeypatch.setattr("agent.providers.local.server.require", lambda: None)
    monkeypatch.setattr(LocalServer, "start", start)
    monkeypatch.setattr(LocalServer, "stop", stop)
    async with chatting(keyless, config=NOTHING) as chat:
        await chat.see("Welcome to Satchel", "GB download", "API key", "local server", "tour")
        await chat.press("enter")
        await chat.see("Tiny (basic)")
        await chat.told("could not be downloaded")
    async with chatting(keyless, config=NOTHING) as chat:
        await chat.ask("Hello")
        await chat.see("Done.", "Tiny (basic)")


async def test_a_pasted_key_goes_to_the_keyring_and_nowhere_else(keyless, monkeypatch, own_home):
    async with chatting(keyless, config=NOTHING) as chat:
        for has_keyring in (False, True):
            await chat.see("Welcome to Satchel")
            await chat.press("down", "enter")
            await chat.see("system keyring")
            await chat.press(*"sk-ant-secret")
            assert "secret" not in chat.text
            await chat.press("enter")
            await chat.see("Whose key is it?")
            await chat.press("enter")
            if not has_keyring:
                await chat.told("Set ANTHROPIC_API_KEY")
                kept = {}
                monkeypatch.setattr(
                    keyring, "set_password", lambda _, name, key, to=kept: to.update({name: key})
                )
                monkeypatch.setattr(keyring, "get_password", lambda _, name, held=kept: held.get(name))
        await chat.see("claude-sonnet")
        await chat.ask("Hello")
    assert keyless.received[0].headers["authorization"] == "Bearer sk-ant-secret"
    assert not any(b"secret" in path.read_bytes() for path in own_home.rglob("*") if path.is_file())


async def test_a_local_server_is_asked_for_its_models_and_remembered(keyless):
    keyless.flavour, keyless.compat_models = "vllm", ["small", "large"]
    async with chatting(keyless, config=NOTHING) as chat:
        await chat.click("Use a local server")
        await chat.see("address")
        await chat.press(*keyless.url.removeprefix("http://"), "enter")
        await chat.click("compat:large")
        await chat.see("large ·")
        await chat.ask("Hello")
    async with chatting(keyless, config=NOTHING) as chat:
        await chat.ask("Again")
    assert [received.model for received in keyless.received] == ["large", "large"]


async def test_the_picker_changes_provider_mid_conversation(server):
    async with chatting(server, model=CLAUDE) as chat:
        await chat.ask("One")
        await chat.enter("/model")
        await chat.click(GPT)
        await chat.see(f"→ {GPT}")
        await chat.ask("Two")
    assert [received.api for received in server.received] == ["anthropic", "responses"]


async def test_documents_are_indexed_and_the_skipped_ones_named(server, tmp_path):
    (tmp_path / "My notes").mkdir()
    (tmp_path / "My notes/café.md").write_text("Otters hold hands.")
    (tmp_path / "My notes/photo.png").write_bytes(b"\x89PNG")
    server.script = [Reply(calls=[Call("search_docs", {"query": "otters"})]), "They hold hands."]
    async with chatting(server, docs=tmp_path / "My notes") as chat:
        await chat.ask("Otters?")
        await chat.told("Skipped photo.png")
    assert "Otters hold hands." in server.received[1].messages[-1][1]


async def test_a_reference_says_how_much_of_a_document_was_seen(server, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/otters.md").write_text(
        f"# Paws\n\n{'Otters hold hands. ' * 50}\n\n# Fur\n\n{'It is very dense. ' * 159}"
    )
    read = Call("search_docs", {"file": "otters.md", "section": "Paws"})
    server.script = [Reply(calls=[read]), "Otters hold hands [1].\n\n[1] otters.md"]
    async with chatting(server, docs=tmp_path / "notes") as chat:
        await chat.ask("Otters?")
        await chat.see("the model saw 25%")


async def test_a_theme_is_remembered_and_keys_can_be_rebound(server):
    keys = {"policy-stub": "F10", "summry": "f11", "help": "control-h"}
    config = Launch(Settings(base_url=server.base_url), Choices(COMPAT), keys=keys)
    async with chatting(server, config=config) as chat:
        await chat.told("no 'summry'")
        await chat.told("'control-h' is not a key")
        await chat.press("f10")
        await chat.see("▶ F10 stub")
        await chat.enter("/theme satchel-light")
        await chat.until(lambda: chat.chat.workspace.remembered.get("theme"))
    async with chatting(server) as chat:
        assert chat.app.theme == "satchel-light"


async def test_the_tour_plays_ten_turns_and_a_run_can_pause_and_leaves_nothing_behind(own_home, monkeypatch):
    monkeypatch.setattr(Tour, "READING_TIME", 0.01)
    monkeypatch.setattr(Tour, "CHUNK_TIME", 0)
    monkeypatch.setattr("tui.demo.library._LATENCY", 0)
    async with open_tour(Launch()) as tour, driving(tour) as chat:
        await chat.press("space")
        await chat.see("Paused", "scripted model")
        await chat.press("space")
        await chat.see("That was the tour")
        results = [outcome.result for outcome in chat.log.outcomes.values()]
        citations = [each for turn in chat.log.turns for each in turn.end.citations]
        assert len(chat.log.turns) == 11
        assert (len(chat.log.workers), len(chat.log.turns[-1].end.references)) == (3, 3)
        assert {claim.status for claim in chat.log.turns[-1].end.claims} == {"matched"}
        assert not any(record.is_worst_case for _, record in chat.log.all_requests)
        assert chat.log.summary
        assert max(result.tokens for result in results) > 80_000
        assert not any(result.is_error for result in results)
        assert citations
        assert [each for each in citations if each.status not in ("read", "found")] == []
    assert not own_home.exists()


async def test_a_key_is_filed_under_the_service_that_the_user_confirms(keyless, monkeypatch):
    kept = {}
    monkeypatch.setattr(keyring, "set_password", lambda _, name, key: kept.update({name: key}))
    monkeypatch.setattr(keyring, "get_password", lambda _, name: kept.get(name))
    monkeypatch.setattr("tui.chat.startup.Startup.connect", lambda self: None)
    async with chatting(keyless, config=NOTHING) as chat:
        await chat.see("Gemini, OpenRouter, Groq, Mistral, DeepSeek")
        await chat.click("Paste an API key")
        await chat.see("system keyring")
        await chat.press(*"sk-or-1", "enter")
        await chat.see("Whose key is it?")
        assert kept == {}
        await chat.press("enter")
        await chat.until(lambda: chat.chat.conversation.choices.model.startswith("openrouter:"))
        await chat.enter("/model")
        await chat.click("groq:openai/gpt-oss-120b  (needs a key)")
        await chat.see("GROQ_API_KEY")
        await chat.press(*"sk-or-2", "enter")
        await chat.told("not a key for Groq")
    assert kept == {"openrouter": "sk-or-1"}
