import pytest

from tui.mentions import completions, dropped, mention, mentioned


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Compare @a.pdf, @~/b.DOCX and (@./notes).", ["a.pdf", "~/b.DOCX", "./notes"]),
        (r'See @"my paper.pdf" and @my\ table.csv?', ["my paper.pdf", "my table.csv"]),
        ("What is @a.pdf's point? 请看 @报告.pdf，谢谢", ["a.pdf", "报告.pdf"]),
        ("Write to ann@example.md or ask @alice, @bob.smith and @types/node.", []),
        ("`@a.pdf` and\n```\n@b.pdf\n```", []),
    ],
)
def test_which_words_name_a_file(text, names):
    assert mentioned(text) == names


@pytest.mark.parametrize("path", ["a.pdf", "/x/my paper (1).pdf", '/x/"q" a.txt', "/x/odd."])
def test_a_mention_reads_back_as_its_path(path):
    assert mentioned(f"See {mention(path)} now") == [path]


def test_a_drop_is_understood_as_each_terminal_writes_it(tmp_path):
    (path := tmp_path / "my paper.pdf").touch()
    for pasted in (str(path), f"'{path}' ", str(path).replace(" ", "\\ "), path.as_uri()):
        assert mentioned(dropped(pasted)) == [str(path)]
    assert dropped(f"{path} is a good one") is None


def test_completion_offers_folders_and_readable_files(tmp_path):
    for name in ("paper.pdf", "party.exe"):
        (tmp_path / name).touch()
    (tmp_path / "parts").mkdir()
    assert completions(f"See @{tmp_path}/pa", 9) == ["per.pdf", "rts/"]
