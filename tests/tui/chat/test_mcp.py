from tests.fakes.mcp_server import entry, recorded
from tests.fakes.server import Call, Reply
from tests.support import CLAUDE
from tests.tui.driving import chatting


async def test_a_writing_tool_shows_its_arguments_and_waits_for_the_user(server, tmp_path):
    record = tmp_path / "record"
    write = Reply(calls=[Call("notes__add_note", {"text": "[b]weir[/x]\x1b[2J"})])
    server.script = [write, write, write, "Noted."]
    async with chatting(server, mcp_tables={"notes": entry(record)}) as ui:
        await ui.enter("Note it.")
        await ui.see("Run notes__add_note?", "text: [b]weir[/x]\\x1b[2J")
        await ui.press("y", "a", "up")  # as if still typing
        assert ui.chat.composer.text == "ya"
        await ui.press("backspace", "backspace", "tab", "up", "enter")
        await ui.until(lambda: ui.log.outcomes)
        assert "declined" in ui.log.outcomes["r1"].result.text and not recorded(record, "call")
        await ui.see("Run notes__add_note?")
        await ui.press("down", "down", "enter")
        await ui.see("Noted.", "not run")
        assert len(recorded(record, "call")) == 2


async def test_a_server_is_switched_off_at_a_shown_price(server, tmp_path):
    server.script = ["One.", "Two."]
    tables = {"notes": entry(tmp_path / "record", 100), "absent": {"command": "no-such-program"}}
    async with chatting(server, model=CLAUDE, mcp_tables=tables) as ui:
        await ui.see("notes 108 tools", "in full")
        await ui.ask("First?")
        assert (await ui.forecast()).usage.cached
        await ui.enter("/mcp")
        await ui.see("running", "failed", "add_note", "asks")
        await ui.press("enter")
        await ui.see("Switch notes off?", "Schemas in each request", "that are cached now")
        await ui.press("y")
        await ui.see("off notes")
        await ui.press("down")
        await ui.see("no-such-program was not found")
        await ui.press("escape")
        assert not (await ui.forecast()).usage.cached
        await ui.ask("Second?")
        assert ["find_tools" in each.tools for each in server.received] == [True, False]
