"""Makes text from users, pages and models safe to put on a terminal."""

import re

# C0 and C1 controls other than tab and newline, and surrogates, which no encoding can write.
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff"
_UNTYPABLE = re.compile(f"[{_CONTROLS}]")
_UNSAFE = re.compile(f"[{_CONTROLS}\u202a-\u202e\u2066-\u2069]")  # bidi overrides reorder the rest of a line


def printable(text: str) -> str:
    return _UNSAFE.sub("", text)


def editable(text: str) -> str:
    """For text that will be stored again, so right-to-left marks stay."""
    return _UNTYPABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(printable(text[: limit * 4]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
