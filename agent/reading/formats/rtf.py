"""RTF. striprtf finds the words, once what their formatting means has been written into them."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from striprtf.striprtf import rtf_to_text

from agent.reading.document import Document, with_notes
from agent.reading.formats.office import drawn

_TOKEN = re.compile(r"\\([a-z]+)(-?\d{1,9})? ?|\\'([0-9a-f]{2})|\\.|[{}]|[^\\{}]+", re.I | re.S)
_FONT = re.compile(r"\\f(\d+)(?:\\[a-z]+\d* ?|\{[^{}]*\}){0,8} ?(Symbol|W[ie]\w+dings[ 23]*)\b")
_SHIFTS = {"super": "^", "up": "^", "sub": "_", "dn": "_", "nosupersub": ""}


class _Look(NamedTuple):
    font: str = ""
    shift: str = ""
    is_hidden: bool = False
    is_struck: bool = False


def read_rtf(text: str) -> Document:
    written, notes = [], []
    for look, tokens in groupby(_looks(text), key=lambda each: each[0]):
        words = "".join(token for _, token in tokens)
        if look and look.is_hidden:
            notes = ["Its hidden text is left out."]
        elif look:
            written.append(f"~~{look.shift}{words}~~" if look.is_struck else look.shift + words)
        else:
            written.append(words)
    if "\\pict" in text or "\\object" in text:
        notes.append("Its pictures and embedded objects are not read.")
    words = rtf_to_text("".join(written), errors="replace")  # type: ignore[no-untyped-call]
    return Document("", with_notes(words, notes))


def _looks(text: str) -> Iterator[tuple[_Look | None, str]]:
    """Each token, with its look if it is text."""
    fonts = {int(number): name.strip() for number, name in _FONT.findall(text)}
    groups, in_tables = [_Look()], 0
    for token in _TOKEN.finditer(text):
        word, number, code = token.groups()
        look = groups[-1]
        if token[0] == "{":
            groups.append(look)
        elif token[0] == "}":
            groups[1:] = groups[1:-1]
            in_tables = in_tables if len(groups) >= in_tables else 0
        elif word in ("fonttbl", "stylesheet", "listtable") or token[0] == "\\*":
            in_tables = in_tables or len(groups)
        elif word and word != "u":
            groups[-1] = _changed(look, word, int(number or 1), fonts)
        elif not in_tables and token[0].strip("\r\n"):
            is_letter = look.font and not word and (code or token[0][0] != "\\")
            letters = drawn(chr(int(code, 16)) if code else token[0], look.font) if is_letter else ""
            yield look, letters.replace("\\", "\\\\").replace("{", "\\{").replace("}", "\\}") or token[0]
            continue
        yield None, f"{token[0].rstrip()} " if word else token[0]


def _changed(look: _Look, word: str, number: int, fonts: dict[int, str]) -> _Look:
    match word:
        case "plain":
            return _Look()
        case "f":
            return look._replace(font=fonts.get(number, ""))
        case "v":
            return look._replace(is_hidden=bool(number))
        case "strike" | "striked":
            return look._replace(is_struck=bool(number))
        case _ if word in _SHIFTS:
            return look._replace(shift=_SHIFTS[word] if number else "")
    return look
