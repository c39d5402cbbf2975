import json
from dataclasses import replace

import pytest

from tests.fakes import web as pages
from tests.fakes.server import Call, Reply
from tests.support import CLAUDE, COMPAT, GPT, launch, prose, research
from tests.tui.driving import chatting
from tui.chat.actions import ACTIONS
from tui.commands import COMMANDS


async def test_every_command_has_an_action_a_palette_entry_and_a_line_of_help(server):
    assert {command.name.split()[0] for command in COMMANDS} == set(ACTIONS)
    async with chatting(server, size=(140, 70)) as chat:
        assert len(list(chat.app.get_system_commands(chat.chat))) == len(COMMANDS)
        await chat.press("f1")
        await chat.see(*(command.usage for command in COMMANDS))
        await chat.press("escape", "ctrl+p", *"policy stub")
        await chat.see("old results become one line")
        await chat.press("enter")
        await chat.see("▶ F4 stub")


async def test_the_key_bar_follows_focus_and_rebinding_and_takes_clicks(server):
    config = replace(launch(server), keys={"help": "f12"})
    async with chatting(server, config=config) as chat:
        await chat.ask("Anything?")
        await chat.see("f12 Help", "^p Palette")
        assert "Pin" not in chat.lines[-1]
        chat.chat.transcript.focus()
        await chat.until(lambda: "p Pin" in chat.lines[-1])
        await chat.click("f12 Help")
        await chat.see("/keep-turns [N]")


@pytest.mark.parametrize("model", [CLAUDE, GPT, COMPAT])
async def test_the_inspectors_text_is_what_the_provider_received(server, web, model):
    web.routes["/a"] = pages.Reply(prose("tide", 900).encode(), "text/plain")
    server.script = [Reply(calls=[Call("fetch_page", {"url": web.url("/a")})]), "It was 1500."]
    async with chatting(server, research(300), model=model) as chat:
        await chat.ask("How many at station 500?")
        await chat.enter("/request 2.2")
        await chat.see("Request 2.2")
        _, instructions, _, history, results, _ = chat.app.screen.query_one("RequestTree").root.children
        received = server.received[1]
        assert instructions.children[0].data.text() == received.instructions
        sent = [text for role, text in received.messages if role == "tool"]
        assert [node.data.text() for node in results.children] == sent
        said = {text for role, text in received.messages if role != "tool" and text}
        assert said <= {node.data.text() for node in history.children}
        await chat.click("2 · r2 fetch_page")
        await chat.see("Sent: excerpt", "Stored original")
        await chat.press("slash", *"station 899")
        await chat.see("1 found")


async def test_the_inspector_explains_a_cache_miss_ranks_results_and_drops_one(server):
    async with chatting(server, research(400, 100), model=CLAUDE, policy="all") as chat:
        await chat.ask("One")
        await chat.ask("Two")
        await chat.press("f4", "ctrl+r")
        await chat.see("r1 fetch_page was sent whole, and now goes as a stub", "+ r1 fetch_page, as a stub")
        await chat.click("r2 fetch_page  ")
        await chat.press("d")
        await chat.until(lambda: chat.log.outcomes["r2"].steering == "drop")
        await chat.see("dropped")
        await chat.click("Results by cost")
        size = chat.chat.conversation.ruler.message(chat.log.result("r1").message)
        await chat.see(f"It has ~{size:,} tokens, and was sent 2 times")
        await chat.press("left")
        await chat.see("Request 4.1", "Nothing earlier changed")


async def test_the_summary_can_be_folded_audited_edited_and_taken_back(server):
    server.script = ["They surveyed things."]
    async with chatting(server, research(200, 200, 200), policy="summary") as chat:
        await chat.press("ctrl+o")
        await chat.see("There is no summary yet")
        await chat.press("f")
        await chat.see("most room")
        await chat.press(*"otters", "enter")
        await chat.see("They surveyed things.", "Turns 1–2", "sources: 2 restored")
        assert "otters" in server.received[0].messages[0][1]
        await chat.press("e")
        await chat.see("this is what gets sent")
        await chat.press(*"Mine. ", "ctrl+s")
        await chat.see("Version 2")
        await chat.press("t")
        await chat.see("+Mine. They surveyed", "-They surveyed")
        await chat.press("escape")
        await chat.ask("Next")
        assert "Mine. They surveyed things." in server.received[1].messages[0][1]
        await chat.press("ctrl+o")
        await chat.click("Version 1")
        await chat.press("r")
        await chat.see("Version 3")
        await chat.press("c")
        assert chat.app.clipboard == chat.log.summary.text
        assert chat.log.summary.text.startswith("They surveyed")


async def test_compare_names_the_best_policy_and_can_switch_to_it(server):
    async with chatting(server, research(2_000, 100, 100), policy="all") as chat:
        await chat.press("ctrl+g")
        await chat.see("Best here: evidence", "larger than the budget", "Tokens are estimated")
        await chat.press("b")
        await chat.see("▶ F6 evidence")
    assert not server.received


async def test_compare_splits_its_table_rather_than_wrap_it(server):
    async with chatting(server, research(2_000, 100, 100), size=(80, 24)) as chat:
        await chat.press("ctrl+g")
        await chat.see("Expired")
        tokens, dollars = (line for line in chat.lines if "Policy  " in line)
        assert "Folds" in tokens
        assert "Expired" in dollars


async def test_sources_and_citations_open_the_stored_text(server):
    async with chatting(server, research(30)) as chat:
        await chat.click("Page 1")
        await chat.see("r1 ·", "1001 items at station 1 ")
        await chat.press("escape", "f8")
        await chat.see("✓ read  Page 1")
        await chat.press("enter")
        await chat.see("r1 ·", "station 0")


async def test_conversations_can_be_searched_opened_renamed_and_deleted(server):
    async with chatting(server, research(30)) as chat:
        await chat.press("ctrl+n")
        await chat.see("What shall we look into?")
        await chat.ask("About otters")
        await chat.press("ctrl+l")
        await chat.see("Stored")
        await chat.press(*"statio")
        await chat.until(lambda: not any("1 turn" in line and "otters" in line for line in chat.lines))
        await chat.press("ctrl+r")
        await chat.see("─ Rename")
        await chat.press(*"Surveys", "enter")
        await chat.see("Surveys")
        await chat.press("enter")
        await chat.see("satchel  Surveys", "It counted 1001")
        await chat.press("ctrl+l")
        await chat.see("About otters")
        await chat.press(*"Surveys")
        await chat.until(lambda: "About otters" not in chat.text)
        await chat.press("ctrl+d")
        await chat.see("cannot be undone")
        await chat.press("y")
        await chat.see("Nothing matches.")
        assert [each.title for each in await chat.chat.workspace.conversations.search()] == ["About otters"]
        assert not chat.log.turns


async def test_goto_scrolls_to_a_turn(server):
    async with chatting(server, research(*[3] * 30)) as chat:
        assert "page2 " not in chat.text
        await chat.enter("/goto 2")
        await chat.see("page2 ")
        await chat.enter("/goto 31")
        await chat.told("There is no turn 31")


async def test_fork_copy_and_export(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with chatting(server, research(3, 3)) as chat:
        await chat.enter("/fork 1")
        await chat.see("Fork at turn 1")
        await chat.enter("/copy")
        await chat.until(lambda: chat.app.clipboard.startswith("It counted 1001"))
        await chat.enter("/export my log.JSON")
        await chat.told("Saved")
        await chat.enter("/export my log.JSON")
        await chat.see("exists. Replace it?")
        (tmp_path / "my log.JSON").write_text("stale")
        await chat.press("y")
        await chat.until(lambda: (tmp_path / "my log.JSON").read_text() != "stale")
        await chat.enter("/export")
        await chat.told("stored.md")
    assert json.loads((tmp_path / "my log.JSON").read_text())["title"] == "Fork at turn 1: Stored"
    assert "https://example.org/page1" in (tmp_path / "fork-at-turn-1-stored.md").read_text()
