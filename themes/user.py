"""Reads the themes that a user keeps as TOML files.

name = "harbour"      # optional: the file's name otherwise
dark = true
primary = "#7fb4ca"   # the one colour that is required

[variables]
part-results = "#ffa066"
"""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from textual.color import Color, ColorParseError
from textual.theme import Theme

from themes.catalog import variable_defaults

_COLORS = (
    *("primary", "secondary", "accent", "success", "warning", "error"),
    *("foreground", "background", "surface", "panel", "boost"),
)


def load_themes(folder: Path) -> tuple[list[Theme], list[str]]:
    """The folder's good themes, and a message for each file that was left out."""
    themes: dict[str, Theme] = {}
    problems = []
    for path in sorted(folder.glob("*.[tT][oO][mM][lL]")):
        try:
            theme = _theme(tomllib.loads(path.read_text("utf-8-sig")), path.stem)
            if theme.name in themes:
                raise ValueError(f"another file already has the name {theme.name!r}")
            themes[theme.name] = theme
        except UnicodeDecodeError:
            problems.append(f"Theme {path.name} was not loaded: save it as UTF-8.")
        except tomllib.TOMLDecodeError as error:
            problems.append(f"Theme {path.name} was not loaded: it is not valid TOML. {error}.")
        except (OSError, ValueError) as error:
            problems.append(f"Theme {path.name} was not loaded: {error}.")
    return list(themes.values()), problems


def _theme(written: dict[str, Any], default_name: str) -> Theme:
    settings = _known(written, ["name", "dark", "variables", *_COLORS])
    name = settings.pop("name", default_name)
    variables = settings.pop("variables", {})
    dark = settings.pop("dark", None)
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise ValueError('name must be a line of text, such as "harbour"')
    if not isinstance(dark, bool | None):
        raise ValueError("dark must be true or false, without quotes")
    if not isinstance(variables, dict):
        raise ValueError("variables must be a table, under a [variables] line")
    if "primary" not in settings:
        raise ValueError('it needs a primary colour, such as primary = "#7fb4ca"')
    colors: dict[str, Any] = _colors(settings)
    if dark is None:
        dark = Color.parse(colors.get("background", "black")).brightness < 0.5
    theme = Theme(name.strip(), dark=dark, **colors)
    # Only colours may be set: any other value would stop the stylesheet from loading, and the app with it.
    names = [key for key in theme.to_color_system().generate() if "style" not in key]
    theme.variables = _colors(_known(variables, [*variable_defaults(), *names]))
    return theme


def _known(written: dict[str, Any], names: list[str]) -> dict[str, Any]:
    settings = {key.lower().replace("_", "-"): value for key, value in written.items()}
    for key in settings:
        if key not in names:
            guess = "".join(f" (did you mean {name}?)" for name in get_close_matches(key, names, 1))
            raise ValueError(f"{key!r} is not a theme setting{guess}")
    return settings


def _colors(settings: dict[str, Any]) -> dict[str, str]:
    colors = {}
    for key, value in settings.items():
        try:
            colors[key] = Color.parse(str(value).strip().lower()).hex
        except ColorParseError:
            raise ValueError(f'{key} = {value!r} is not a colour; write one like "#7fb4ca"') from None
    return colors
