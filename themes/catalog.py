"""Satchel's own themes, and the variables that it adds to every other theme."""

from dataclasses import replace

from textual.theme import Theme

_PARTS = ("part-instructions", "part-schemas", "part-history", "part-results")


def _parts(*colors: str) -> dict[str, str]:
    return dict(zip(_PARTS, colors, strict=True))


def variable_defaults() -> dict[str, str]:
    """For themes that know nothing of Satchel: mid-tones, which stand out on dark and on light alike."""
    return _parts("#9a72e0", "#1f9e89", "#4688e6", "#cc7a1f")


def _finished(theme: Theme, *, muted: str, line: str, parts: dict[str, str]) -> Theme:
    """Textual would wash each colour out for use as text. These are already chosen to be read."""
    colors = ("primary", "secondary", "accent", "success", "warning", "error")
    variables = {
        **parts,
        **{f"text-{name}": getattr(theme, name) for name in colors},
        "text": theme.foreground,
        "text-muted": muted,
        "foreground-muted": muted,
        "border": theme.primary,
        "border-blurred": line,
        "scrollbar": line,
        "scrollbar-hover": muted,
        "scrollbar-active": theme.primary,
        "scrollbar-background": theme.background,
        "scrollbar-background-hover": theme.background,
        "scrollbar-background-active": theme.background,
        "block-cursor-background": theme.primary,
        "block-cursor-foreground": theme.background,
        "footer-background": theme.background,
        "footer-key-foreground": theme.primary,
        "footer-description-foreground": muted,
    }
    return replace(theme, variables=variables)


_DARK = Theme(
    "satchel-dark",
    primary="#e3ad6b",
    secondary="#82b1f0",
    accent="#bb9df2",
    success="#8cc98f",
    warning="#ebcb6e",
    error="#f08a86",
    foreground="#dcdee4",
    background="#15171c",
    surface="#1d2027",
    panel="#282c36",
)
_LIGHT = Theme(
    "satchel-light",
    primary="#96520c",
    secondary="#235fb3",
    accent="#7145bd",
    success="#28702f",
    warning="#846200",
    error="#b8312f",
    foreground="#2a2c33",
    background="#fbf9f5",
    surface="#f2eee6",
    panel="#e6e1d5",
    dark=False,
)
# After Okabe and Ito's palette. Good and bad are blue and orange, and the parts differ in lightness too.
_COLORBLIND = replace(
    _DARK,
    name="satchel-colorblind",
    primary="#e69f00",
    secondary="#8ccdf2",
    accent="#dc9cc0",
    success="#56b4e9",
    warning="#f0e442",
    error="#f5803a",
)

THEMES = (
    _finished(
        _DARK, muted="#9096a5", line="#3a3f4c", parts=_parts("#bb9df2", "#58c7ad", "#5f9cf0", "#eba757")
    ),
    _finished(
        _LIGHT, muted="#666a74", line="#cdc6b6", parts=_parts("#8a4fd0", "#12866f", "#2a6fd1", "#c26a0a")
    ),
    _finished(
        _COLORBLIND, muted="#9ba1af", line="#3a3f4c", parts=_parts("#f2f2f2", "#2a7fc4", "#7cc7f2", "#e69f00")
    ),
)
