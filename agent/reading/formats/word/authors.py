"""Who wrote a Word document: all of them, or none. Its "creator" is often only whoever first saved it."""

import re
from typing import Any

from agent.history.records import Name
from agent.reading.formats.word.styles import Styles, W
from agent.reading.names import MARKS, is_name, names_in, pieces_of

_OPENING = 8  # paragraphs
_LONGEST = 2000  # characters of a byline
_ACCOUNT = re.compile(r"(?i)\b(user|admin\w*|owner|author|customer|office|pc)\b")


def authors_of(document: Any, styles: Styles, creator: str) -> tuple[Name, ...]:
    paragraphs = ((styles.name(each).lower(), _text(each)) for each in document.iterfind(f"{W}body/{W}p"))
    opening = [(style, text) for style, text in paragraphs if text.strip()][: 4 * _OPENING]
    if styled := [names_in(text) for style, text in opening if style in ("author", "authors")]:
        names = [name for each in styled for name in each] if all(styled) else []
    else:
        lines = [text for style, text in opening[1:_OPENING] if not style.startswith(("heading", "title"))]
        names = _byline(lines, [] if _ACCOUNT.search(creator) else names_in(creator))
    return tuple(map(Name.parse, names))


def _byline(lines: list[str], stated: list[str]) -> list[str]:
    """A subtitle may look like one name or two, so those need some other sign."""
    named = [line for line in lines if names_in(line) or sum(map(is_name, pieces_of(line))) > 1]
    if len(named) != 1:
        return [] if named else stated
    names = names_in(line := named[0])
    is_marked = MARKS.search(line) or re.search(r"(?i:^(by|authors?:) )|\b[A-Z]\. ", line)
    return names if names[2:] or is_marked or set(names) & set(stated) else []


def _text(paragraph: Any) -> str:
    """An affiliation's letter is raised, as its number is."""
    runs = (
        "*" if run.find(f"{W}rPr/{W}vertAlign[@{W}val='superscript']") is not None else _words(run)
        for run in paragraph.iter(f"{W}r")
    )
    return "".join(runs)[:_LONGEST]


def _words(run: Any) -> str:
    return "".join(
        each.text or "" if each.tag == f"{W}t" else "," for each in run.iter(f"{W}t", f"{W}br", f"{W}tab")
    )
