import pytest

from tests.tui.transcript.stage import Stage, research, screen
from themes.user import load_themes
from tui.transcript.view import Transcript


async def test_a_theme_saved_on_windows_loads_and_draws(tmp_path):
    text = 'Primary = "#7FB4CA"\r\nbackground = "White"\r\n\r\n[variables]\r\npart_results = "orange"\r\n'
    (tmp_path / "Café au lait.TOML").write_bytes(text.encode("utf-8-sig"))
    (theme,), problems = load_themes(tmp_path)
    assert (theme.name, theme.dark, problems) == ("Café au lait", False, [])
    view = Transcript()
    view.show(research())
    async with Stage(view).run_test() as pilot:
        pilot.app.register_theme(theme)
        for name in ("ansi-dark", theme.name):
            pilot.app.theme = name
            await pilot.pause()
            assert "Policy is now stub." in screen(view)
        assert pilot.app.theme_variables["part-results"] == "#FFA500"


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"primary = #fff", "not valid TOML"),
        ('primary = "red"'.encode("utf-16"), "UTF-8"),
        (b"", "needs a primary colour"),
        (b'primary = "bluish"', "primary = 'bluish' is not a colour"),
        (b'primary = "red"\nbackgrund = "red"', "did you mean background?"),
        (b'primary = "red"\ndark = "yes"', "true or false"),
        (b'primary = "red"\nname = 3', "name must be"),
        (b'primary = "red"\nname = "good"', "already has the name"),
        (b'primary = "red"\nvariables = 3', "must be a table"),
        (b'primary = "red"\n[variables]\nborder = "red; }"', "is not a colour"),
        (b'primary = "red"\n[variables]\nlink-style = "red"', "not a theme setting"),
    ],
)
def test_a_bad_file_is_explained_and_the_others_still_load(tmp_path, content, cause):
    (tmp_path / "good.toml").write_text('primary = "red"')
    (tmp_path / "odd.toml").write_bytes(content)
    themes, (problem,) = load_themes(tmp_path)
    assert [theme.name for theme in themes] == ["good"]
    assert "odd.toml" in problem and cause in problem


def test_a_missing_folder_has_no_themes(tmp_path):
    assert load_themes(tmp_path / "absent") == ([], [])
