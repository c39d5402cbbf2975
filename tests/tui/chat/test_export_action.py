import pytest

from agent.errors import SatchelError
from tests.support import research
from tests.tui.driving import chatting
from tui.chat.export_action import export


async def test_a_form_or_a_file_is_followed_by_turns(server, tmp_path, monkeypatch):
    (folder := tmp_path / "reports").mkdir()
    monkeypatch.chdir(folder)
    async with chatting(server, research(3, 3)) as chat:
        for argument in ("notes 2024.HTML 2", "last", "csl 1", '"my refs.bib" 1 - 2'):
            await export(chat.chat.controller, argument)
        for argument, cause in (("x.pdf 1", "not a kind"), ("md 9", "no turn 9")):
            with pytest.raises(SatchelError, match=cause):
                await export(chat.chat.controller, argument)
        await chat.enter("/export my refs.bib 1")
        await chat.see("exists. Replace it?")
        await chat.press("n")
    pages = {
        "".join(file.suffixes): [number for number in (1, 2) if f"/page{number}" in file.read_text("utf-8")]
        for file in folder.iterdir()
    }
    assert pages == {".HTML": [2], ".md": [2], ".csl.json": [1], ".bib": [1, 2]}
