import unicodedata

import pytest

from agent.history.sources import Source
from agent.text.file_names import on_disk
from agent.tools.attachment import read_attachment
from tests.agent.evidence.samples import ended, result
from tui.mentions import completions

TEXT = "The weir is 14 metres wide."
NAMES = [(unicodedata.normalize("NFD", "Müller.md"), "Müller.md"), ("Reed’s.md", "Reed's.md")]


@pytest.mark.parametrize(("saved", "typed"), [*NAMES, ("At 9.41\u202fAM.md", "At 9.41 AM.md")])
async def test_a_file_is_attached_and_completed_by_the_name_that_is_typed(tmp_path, saved, typed):
    (tmp_path / saved).mkdir()
    (tmp_path / saved / saved).write_text(TEXT)
    assert TEXT in (await read_attachment(tmp_path / typed / typed, typed)).text
    assert completions(f"@{tmp_path}/{typed}/{typed[:-2]}".replace(" ", "\\ "), 5) == ["md"]


def test_a_name_that_could_be_either_of_two_files_is_neither(tmp_path):
    for name in ("a’s.md", "a‘s.md"):
        (tmp_path / name).touch()
    assert not on_disk(tmp_path / "a's.md").exists()


@pytest.mark.parametrize(("known", "cited"), [*NAMES, *(pair[::-1] for pair in NAMES)])
@pytest.mark.parametrize("form", ["{} ({}).", "{} [1].\n\n[1] {}", "{} ([notes]({}))."])
def test_a_file_is_cited_by_either_spelling(known, cited, form):
    end = ended(form.format(TEXT[:-1], cited), result(TEXT, [Source(known)], tool="attach"))
    assert [each.status for each in end.references] == ["read"]
    assert end.claims[0].status == "matched"
