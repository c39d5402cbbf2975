"""A file's name as it is typed, and as a Mac saves it: with accents apart, curly quotes and odd spaces."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

_LOOKALIKES = {"'": "'’‘ʼ", '"': '"“”', " ": " \u00a0\u202f", "-": "-‐‑–"}
_AS_TYPED = str.maketrans({each: typed for typed, group in _LOOKALIKES.items() for each in group})


def comparable(name: str) -> str:
    return unicodedata.normalize("NFC", name).translate(_AS_TYPED)


def any_spelling(name: str) -> str:
    """A regular expression."""

    def spellings(letter: str) -> str:
        forms = dict.fromkeys((*_LOOKALIKES.get(letter, letter), unicodedata.normalize("NFD", letter)))
        return f"(?:{'|'.join(map(re.escape, forms))})"

    return "".join(map(spellings, comparable(name)))


def on_disk(path: Path) -> Path:
    """The path itself, unless it is not there and exactly one that looks the same is."""
    if os.path.lexists(path) or path == path.parent or len(path.parts) > 64:
        return path
    folder = on_disk(path.parent)
    with suppress(OSError, ValueError):
        alike = [each for each in folder.iterdir() if comparable(each.name) == comparable(path.name)]
        if os.path.lexists(folder / path.name) or len(alike) != 1:
            return folder / path.name
        return alike[0]
    return path
