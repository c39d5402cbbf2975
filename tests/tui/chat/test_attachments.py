from textual.events import Paste

from tests.scripted import tool_texts
from tests.support import CLAUDE, prose
from tests.tui.driving import chatting


async def test_a_file_is_completed_priced_sent_and_cited(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "field notes.md").write_text(prose("moth", 20))
    server.script = ["The moth survey counted 1003 items at station 3 [1].\n\n[1] field notes.md"]
    async with chatting(server, model=CLAUDE) as chat:
        await chat.press(*"See @fi")
        await chat.see("notes.md")
        await chat.press("tab")
        await chat.until(lambda: any("field notes.md" in line and "tokens" in line for line in chat.lines))
        assert (await chat.forecast()).estimate().tool_results > 300
        assert server.received == []
        await chat.ask(chat.chat.composer.text)
    assert "1019 items" in tool_texts(server.received[0])[0]
    assert ([claim.status for claim in chat.log.turns[0].end.claims], server.rejections) == (["matched"], [])


async def test_a_dropped_path_becomes_a_mention_and_a_missing_file_keeps_the_question(server, tmp_path):
    (path := tmp_path / "a.txt").write_text("Moths.")
    async with chatting(server) as chat:
        chat.app.post_message(Paste(f"'{path}'"))
        await chat.until(lambda: chat.chat.composer.text == f"@{path} ")
        path.unlink()
        await chat.press("enter")
        await chat.told("Cannot attach")
        await chat.until(lambda: str(path) in chat.chat.composer.text)
    assert server.received == []


async def test_docs_adds_folders_in_mid_chat_and_says_what_that_costs(server, tmp_path):
    for name in ("moth", "wasp"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.md").write_text(prose(name, 3))
    async with chatting(server, model=CLAUDE) as chat:
        await chat.ask("Hello")
        for name, price in (("moth", "Schemas in each request"), ("wasp", "Instructions in each request")):
            await chat.enter(f"/docs {tmp_path / name}")
            await chat.until(lambda: any(f"{name}.\n{price}" in each for each in chat.notices))  # noqa: B023
            await chat.ask("And now?")
    first, *later = server.received
    assert "search_docs" not in first.tools and all("search_docs" in each.tools for each in later)
    assert ["wasp.md" in each.instructions for each in later] == [False, True]
