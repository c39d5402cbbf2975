"""Syntax colours. A lexer takes tens of milliseconds to load, so code stays plain until a thread has it."""

from functools import cache
from itertools import groupby
from typing import Any

from tui.transcript.lines import Span

_ROLES = (
    ("Token.Comment", "muted"),
    ("Token.Keyword", "keyword"),
    ("Token.Operator.Word", "keyword"),
    ("Token.Name.Tag", "name"),
    ("Token.Name.Function", "name"),
    ("Token.Name.Class", "name"),
    ("Token.Name.Builtin", "name"),
    ("Token.Name.Decorator", "name"),
    ("Token.Literal.String", "good"),
    ("Token.Literal.Number", "code"),
    ("Token.Generic.Inserted", "good"),
    ("Token.Generic.Deleted", "bad"),
)
_lexers: dict[str, Any] = {}  # None for a language that Pygments lacks
_wanted: set[str] = set()


def highlighted(code: str, language: str) -> list[Span]:
    if language and language not in _lexers:
        _wanted.add(language)
    if (lexer := _lexers.get(language)) is None:
        return [Span(code)]
    runs = groupby(lexer.get_tokens(code), key=lambda token: _role(token[0]))
    return [Span("".join(text for _, text in tokens), role) for role, tokens in runs]


def take_wanted() -> list[str]:
    """The languages that were drawn plain for want of a lexer."""
    return [_wanted.pop() for _ in range(len(_wanted))]


def load_lexers(languages: list[str]) -> None:
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asked for a name that it lacks, Pygments would search every installed package for plugins.
    known = {alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases}
    for language in languages:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False) if language in known else None
        _lexers[language] = lexer


@cache
def _role(token_type: object) -> str:
    return next((role for prefix, role in _ROLES if str(token_type).startswith(prefix)), "")
