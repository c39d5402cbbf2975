import json

from click.testing import CliRunner

from tests.support import research
from tests.tui.driving import chatting
from tui.cli.main import satchel


def run(*arguments):
    return json.loads(
        CliRunner()
        .invoke(satchel, ["library", *map(str, arguments), "--json"], catch_exceptions=False)
        .stdout
    )


def papers(tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "weirs.md").write_text("# On weirs\n\nThe weir is 14 metres wide.")
    (folder / "eels.md").write_text("# On eels\n\nEels climb the weir.")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 no")
    return folder


def test_the_commands_add_list_search_and_remove(tmp_path):
    assert run("add", folder := papers(tmp_path))["documents"] == 2
    assert [each["name"] for each in run("list", "eel")] == ["eels.md"]
    assert "14 metres" in run("search", "how wide")[0]["text"]
    assert {each["source"]: each["count"] for each in run("search", "weir", "--exact")} == {
        "weirs.md": 2,
        "eels.md": 1,
    }
    assert run("remove", folder) == {"removed": [str(folder)]} and run("list") == []


async def test_the_screen_adds_filters_corrects_and_attaches(server, tmp_path):
    async with chatting(server) as ui:
        await ui.enter(f"/library {papers(tmp_path)}")
        await ui.see("2 documents · 1 not indexed", "not indexed: It is a damaged")
        await ui.press(*"weirs")
        await ui.until(lambda: "On eels" not in ui.text)
        await ui.press("ctrl+e")
        await ui.see("title: On weirs")
        await ui.press("down", "end", *"Ada Roux", "ctrl+s")
        await ui.see("Roux, Ada")
        await ui.press("ctrl+t")
        await ui.see("Attached: weirs.md", "can read your documents")


async def test_an_answer_is_kept_and_a_search_of_conversations_shows_what_matched(server):
    async with chatting(server, research(5)) as ui:
        await ui.enter("/keep")
        await ui.told("the answer of turn 1, with 1 source")
        await ui.press("ctrl+l", *"1003")
        await ui.see("survey counted 1003 items")
