import asyncio
import json
import os
import signal

import pytest

from agent.tools.mcp import content, offer, server


async def test_a_server_gets_its_entrys_variables_and_no_keys(rig, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ours")
    monkeypatch.setenv("MY_TOKEN", "theirs")
    await rig.start(notes=rig.notes(TOKEN="${MY_TOKEN}"))
    seen = json.loads((await rig.call("notes__environment")).text)
    assert seen["TOKEN"] == "theirs"
    assert not {"ANTHROPIC_API_KEY", "MY_TOKEN", "SATCHEL_HOME"} & seen.keys()


async def test_servers_that_fail_say_why_and_the_others_work(rig, capfd):
    told = await rig.start(
        absent={"command": "no-such-program"},
        typed={"command": "no-such-program --flag"},
        broken=rig.notes("broken"),
        empty={},
        off={**rig.notes("broken"), "disabled": True},
        notes=rig.notes("noisy"),
    )
    assert told.splitlines() == [
        "The MCP server absent is not running. The program no-such-program was not found. "
        "Install it, or give its whole path.",
        "The MCP server typed is not running. Its command was not found. "
        "Put the program alone in command, and its arguments in args.",
        "The MCP server broken is not running. It exited. It said: Error: ZOTERO_KEY is not set",
        "The MCP server empty is not running. Its entry has neither a command nor a url.",
    ]
    assert [each.name for each in rig.toolbox.servers] == ["notes"]
    assert not (await rig.call("notes__search", query="weir")).is_error
    assert len(rig.recorded("pid")) == 2
    assert capfd.readouterr() == ("", "")


async def test_a_slow_server_is_left_out_and_then_given_up(rig, monkeypatch):
    monkeypatch.setattr(offer, "PATIENCE", 0.01)
    monkeypatch.setattr(server, "START_SECONDS", 0.2)
    assert "slow to start" in await rig.start(notes=rig.notes("mute"))
    assert rig.toolbox.schemas == ()
    await rig.servers.settled()
    assert "did not answer" in rig.servers["notes"].problem


async def test_a_crash_is_explained_without_secrets_and_the_next_call_restarts_it(rig):
    await rig.start(notes=rig.notes(TOKEN="secret-token"))
    before = rig.toolbox.schemas
    crashed = await rig.call("notes__crash")
    assert crashed.is_error and crashed.text.endswith("Error: the library is locked by [hidden]")
    assert (rig.servers["notes"].state, rig.toolbox.schemas) == ("failed", before)
    assert not (await rig.call("notes__search", query="weir")).is_error
    assert [name for name, _ in rig.recorded("call")] == ["crash", "search"]


async def test_a_server_that_dies_while_idle_is_seen_to(rig):
    await rig.start()
    os.kill(rig.recorded("pid")[0], signal.SIGTERM)
    await rig.until(lambda: rig.servers["notes"].state == "failed")
    assert not (await rig.call("notes__search", query="weir")).is_error


async def test_a_restart_fails_the_calls_under_way(rig):
    await rig.start()
    calls = asyncio.gather(rig.call("notes__hang"), rig.call("notes__hang"))
    await rig.until(lambda: len(rig.recorded("call")) == 2)
    rig.servers["notes"].restart()
    assert all("stopped" in result.text for result in await calls)
    assert not (await rig.call("notes__search", query="half \ud83d a character")).is_error
    assert len(rig.recorded("pid")) == 2


async def test_a_stop_or_the_deadline_cancels_the_call_at_the_server(rig):
    await rig.start(["slow__add_slowly"], notes=rig.notes(), slow={**rig.notes(), "timeout_seconds": 0.1})
    call = asyncio.create_task(rig.call("notes__hang"))
    await rig.until(lambda: rig.recorded("call"))
    call.cancel()
    await rig.until(lambda: rig.recorded("cancelled"))
    assert not (await rig.call("notes__search", query="weir")).is_error
    late = await rig.call("slow__add_slowly", text="a")
    assert "over 0.1 seconds" in late.text and "may have done its work" in late.text
    await rig.until(lambda: len(rig.recorded("cancelled")) == 2)


@pytest.mark.parametrize("flags", [(), ("mute",)])
async def test_servers_end_with_satchel(rig, monkeypatch, flags):
    monkeypatch.setattr(offer, "PATIENCE", 0.01 if flags else 20)
    await rig.start(notes=rig.notes(*flags))
    await rig.until(lambda: rig.recorded("pid"))
    await rig.servers.aclose()
    with pytest.raises(ProcessLookupError):
        os.kill(rig.recorded("pid")[0], 0)


async def test_content_that_is_not_text_is_named(rig, monkeypatch):
    await rig.start()
    blocks = [
        {"type": "text", "text": "Width: 14"},
        {"type": "image", "data": "QUJD" * 500, "mimeType": "image/png"},
        {
            "type": "resource",
            "resource": {"uri": "file:///a.pdf", "blob": "QQ==", "mimeType": "application/pdf"},
        },
        {"type": "resource_link", "uri": "zotero://item/7", "name": "Weirs"},
    ]
    result = await rig.call("notes__reply", content=blocks)
    assert result.text.split("\n\n") == [
        "Width: 14",
        "[Not shown: image, image/png, 1,500 bytes]",
        "[Not shown: file file:///a.pdf, application/pdf, 1 bytes]",
        "Link: Weirs zotero://item/7",
    ]
    assert (await rig.call("notes__reply", content=[], structuredContent={"é": 1})).text == '{"é": 1}'
    failed = await rig.call("notes__reply", content=blocks[:1], isError=True)
    assert (failed.is_error, failed.text) == (True, "Width: 14")
    assert "does not follow the protocol" in (await rig.call("notes__reply", content="odd")).text
    monkeypatch.setattr(content, "LARGEST_RESULT", 1_000)
    assert "larger than the limit" in (await rig.call("notes__read_note")).text


async def test_a_result_can_be_cited_by_its_document_or_its_tool(rig):
    await rig.start()
    read = await rig.call("notes__read_note", path="rivers/weir.md")
    assert [(each.url, each.read) for each in read.sources] == [("rivers/weir.md", True)]
    listed = await rig.call("notes__search", query="weir")
    assert [(each.url, each.read) for each in listed.sources] == [
        ("notes__search", True),
        ("https://example.org/weir", False),
        ("rivers/weir.md", False),
    ]
