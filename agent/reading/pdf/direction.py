"""From the order in which Arabic and Hebrew stand on a line to the order in which they are read."""

import re

from agent.reading.pdf.letters import RIGHT_TO_LEFT, is_right_to_left

_LETTER = re.compile(f"[{RIGHT_TO_LEFT}]")
_OTHER_LETTER = re.compile(rf"[^\W\d_{RIGHT_TO_LEFT}]")
# Over the kinds that `_kind` gives. Words keep what lies between them; a number keeps only its own signs.
_NUMBER = r"\$?1(?:\.?1)*%?"
_LEFT_TO_RIGHT_RUN = re.compile(rf"L(?:[^R]*[L1])?|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")
_TOUCHING_SCRIPTS = re.compile(rf"(?<=[A-Za-z])(?=[{RIGHT_TO_LEFT}])(?=\w)")
_PAIRS = (("(", ")"), ("[", "]"), ("«", "»"))


def reads_leftwards(text: str, weight: int = 1) -> bool:
    """`weight` is how many other letters one right-to-left letter counts for."""
    return is_right_to_left(text) and weight * len(_LETTER.findall(text)) >= len(_OTHER_LETTER.findall(text))


def in_reading_order(pieces: list[str]) -> str:
    """`pieces` go from left to right, and the letters within each are already in order."""
    kinds = "".join(map(_kind, pieces))
    if reads_leftwards("".join(pieces), weight=4 if kinds.rfind("R") > kinds.rfind("L") else 1):
        return _brackets_facing_in(_TOUCHING_SCRIPTS.sub(" ", "".join(_leftwards(pieces))))
    ordered = list(pieces)
    for run in _RIGHT_TO_LEFT_RUN.finditer(kinds):
        ordered[run.start() : run.end()] = _leftwards(pieces[run.start() : run.end()])
    return "".join(ordered)


def _leftwards(pieces: list[str]) -> list[str]:
    ordered = list(pieces)
    for run in _LEFT_TO_RIGHT_RUN.finditer("".join(map(_kind, pieces))):
        ordered[run.start() : run.end()] = reversed(pieces[run.start() : run.end()])
    return ordered[::-1]


def _kind(piece: str) -> str:
    if piece in ("%", "$", "€", "£"):
        return "%" if piece == "%" else "$"
    if is_right_to_left(piece):
        return "R"
    if piece.isdigit():
        return "1"
    return "L" if piece.isalpha() else "." if piece in ".,:/-٫٬" else " "


def _brackets_facing_in(text: str) -> str:
    """Producers disagree on whether a mirrored bracket is named for its shape or for its meaning."""
    for opening, closing in _PAIRS:
        either = f"[{re.escape(opening + closing)}]"
        text = re.sub(rf"(?<!\S){either}(?=\w)", opening, text)
        text = re.sub(rf"(?<=[\w.%]){either}(?!\w)", closing, text)
    return text
