from dataclasses import replace

from store import archive
from store.conversations import Conversations
from store.importing import read_conversation
from tests.support import ask, conversing, launch
from tui.workspace import open_workspace


async def first(server, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    async with conversing(server, docs=docs, search="off", fetch="off") as chat:
        await ask(chat, "Hi")
    return docs, chat


async def resumed(server, resume="", **options):
    """With settings as a config file would give them: web search is on, and nothing insists on it."""
    warnings, started = [], launch(server, resume=resume, **options)
    started = replace(started, settings=replace(started.settings, search="ddgs"))
    async with open_workspace(started, warnings.append) as workspace:
        await ask(await workspace.first_conversation(), "And?")
    return server.received[-1].tools, " ".join(warnings)


async def test_a_conversation_keeps_its_reach_and_names_what_is_gone(server, tmp_path):
    docs, _ = await first(server, tmp_path)
    assert await resumed(server) == (["search_docs", "recall"], "")
    docs.rmdir()
    tools, warning = await resumed(server, fetch="any")
    assert tools == ["fetch_page", "recall"] and str(docs) in warning


async def test_an_imported_conversation_gains_nothing(server, tmp_path):
    _, chat = await first(server, tmp_path)
    (path := tmp_path / "export.json").write_text(archive.dump(chat.log.entries, "Shared", 0))
    async with open_workspace(launch(server), print) as workspace:
        listing = await Conversations(workspace.database).add("Shared", read_conversation(path).entries)
    tools, warning = await resumed(server, listing.id)
    assert tools == ["recall"] and "--docs" in warning
