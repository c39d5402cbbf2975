from itertools import combinations

import pytest
from textual.color import Color, rgb_to_lab
from textual.theme import BUILTIN_THEMES

from themes.catalog import THEMES, variable_defaults

COLOURED = [*THEMES, *(theme for theme in BUILTIN_THEMES.values() if not theme.ansi)]


def variables(theme):
    return variable_defaults() | theme.to_color_system().generate() | theme.variables


def contrast(*colors):
    """The WCAG ratio, from each colour's lightness."""
    low, high = sorted(max((rgb_to_lab(Color.parse(each)).L + 16) / 116, 0) ** 3 + 0.05 for each in colors)
    return high / low


@pytest.mark.parametrize("theme", COLOURED, ids=lambda theme: theme.name)
def test_the_four_parts_stand_out_from_the_background_and_each_other(theme):
    known = variables(theme)
    parts = [known[name] for name in variable_defaults()]
    assert min(contrast(part, known["background"]) for part in parts) >= 2.4
    for pair in combinations(parts, 2):
        first, second = (rgb_to_lab(Color.parse(part)) for part in pair)
        assert sum((a - b) ** 2 for a, b in zip(first, second, strict=True)) ** 0.5 > 25


@pytest.mark.parametrize("theme", THEMES, ids=lambda theme: theme.name)
def test_our_text_colours_are_readable(theme):
    known = variables(theme)
    for name in (name for name in theme.variables if name.startswith("text")):
        assert min(contrast(known[name], known[ground]) for ground in ("background", "surface")) >= 4.5, name
