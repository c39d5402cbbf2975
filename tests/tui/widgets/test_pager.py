import pytest

from tests.tui.transcript.stage import Stage, drag, rows, screen, spot, strips
from tui.widgets.pager import Pager


def styled(view, **wanted):
    segments = [segment for strip in strips(view) for segment in strip]
    return "".join(
        text for text, style, _ in segments if all(getattr(style, k) == v for k, v in wanted.items())
    )


def style_of(view, text):
    return next(segment.style for strip in strips(view) for segment in strip if text in segment.text)


@pytest.mark.parametrize("unit", ["a line of text\r\n", "one long line ", "x", "日本語", "\t\x1b"])
async def test_a_large_body_opens_at_its_highlight_and_scrolls_to_both_ends(unit):
    half = unit * (350_000 // len(unit))
    view = Pager()
    view.load(f"FIRST {half}\nPASSAGE {half}\nLAST", (len(half) + 7, len(half) + 14))
    async with Stage(view).run_test() as pilot:
        assert style_of(view, "PASSAGE").bgcolor != view.rich_style.bgcolor
        assert "\x1b" not in screen(view)
        view.focus()
        await pilot.press("end")
        assert rows(view)[-1].strip() == "LAST"
        await pilot.press("home")
        assert "FIRST" in rows(view)[0]


async def test_find_ignores_case_and_goes_round_the_matches():
    view = Pager()
    async with Stage(view).run_test():
        view.load(
            "".join(
                f"{'filler İ' * 9}\n" * 200 + f"{word}.\n" for word in ("Café [1]", "CAFÉ [1]", "café [1]")
            )
        )
        assert view.find("café [1]") == 3
        visited = [styled(view, reverse=True)]
        for backwards in (False, False, False, True):
            view.find_next(backwards)
            visited.append(styled(view, reverse=True))
        assert visited == ["Café [1]", "CAFÉ [1]", "café [1]", "Café [1]", "café [1]"]
        place = rows(view)
        assert view.find("absent") == view.find("") == 0
        view.find_next()
        assert rows(view) == place
        assert styled(view, reverse=True) == ""


async def test_a_diff_colours_added_and_removed_lines():
    view = Pager(diff=True)
    view.load(" same\n-old\n+new")
    async with Stage(view).run_test():
        assert len({style_of(view, text).color for text in ("same", "-old", "+new")}) == 3


async def test_a_copy_is_the_original_text_even_within_a_border():
    view, text = Pager(), "Start [b]" + "words " * 40 + "\n  Stop"
    view.styles.border = ("round", "red")
    view.load(text)
    async with Stage(view).run_test() as pilot:
        assert await drag(pilot, view, spot(view, "Start"), (40, spot(view, "Stop")[1])) == text
        view.load("")
        assert view.find("words") == 0
        assert view.screen.get_selected_text() is None


async def test_selection_and_matches_show_without_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    view = Pager()
    view.load("one two three two", (0, 3))
    async with Stage(view).run_test() as pilot:
        view.find("two")
        await drag(pilot, view, (10, 0), (14, 0))
        assert styled(view, reverse=True) == "twothree"
        assert styled(view, underline=True) == "onetwo"


async def test_every_kind_of_markdown_is_drawn():
    view = Pager()
    inline = "**Bold** *slanted* ~~struck~~ `code` [link](https://example.org)"
    blocks = "> Quoted\n\n---\n\n| A |\n|---|\n| 1 |\n\n```python\ndef f(): return 'x', 2  # so\n```"
    async with Stage(view).run_test(size=(80, 30)):
        view.load_markdown(f"# Title\n\n- {inline}\n\n{blocks}")
        assert all(word in styled(view, bold=True) for word in ("Title", "Bold"))
        assert all(word in screen(view) for word in ("slanted", "link", "Quoted", "def f()"))
