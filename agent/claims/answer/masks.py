"""Hides parts of a text behind spaces, so that offsets into it still hold."""

import re
from collections.abc import Iterable

_CODE_BLOCK = r"^[ \t]*(```|~~~)(?s:.*?)(?:^[ \t]*\1|\Z)"


def blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def without_code(answer: str) -> str:
    return _without(rf"{_CODE_BLOCK}|`[^`\n]+`", answer)


def without_code_blocks(answer: str) -> str:
    return _without(_CODE_BLOCK, answer)


def _without(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda found: " " * len(found[0]), text, flags=re.MULTILINE)
