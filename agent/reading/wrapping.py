"""Joins printed lines, and mends the words and addresses that were broken between them."""

import re
from collections.abc import Iterable

BROKEN = "\ufffe"  # stands for a hyphen at the end of a line, until it is known whether the word has one
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w*+){BROKEN}(\w*)")
_COMPOUND = re.compile(r"(?<!\w)(?=(\w++-\w+))")
_HYPHEN_AT_END = re.compile(r"(?<=\w)[-‐]$")
_DASH_AT_END = re.compile(r"\w[–—]$")
_ADDRESS_AT_END = re.compile(r"(https?:|www\.|\b10\.\d{4,9}/|doi:10\.)(\S*[./=_-])?$")
_ADDRESS_GOES_ON = re.compile(r"//|[a-z0-9][\w-]*[./?=]\w")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_LONGEST_WORD = 500  # an address, since some scripts have no spaces


def unwrapped(lines: Iterable[str]) -> str:
    parts: list[str] = []
    for line in lines:
        if parts:
            parts[-1] = _ending(parts[-1], line)
        parts.append(line)
    return "".join(parts)


def _ending(above: str, below: str) -> str:
    last_word = above[-_LONGEST_WORD:].rpartition(" ")[2].replace(BROKEN, "-")
    if _ADDRESS_AT_END.search(last_word) and (last_word.endswith("-") or _ADDRESS_GOES_ON.match(below)):
        return above[: -len(last_word)] + last_word
    if above.endswith(BROKEN) or below[0] in ",;)" or _UNSPACED.match(above[-1] + below[0]):
        return above
    if _DASH_AT_END.search(last_word):
        return above
    return above[:-1] + BROKEN if _HYPHEN_AT_END.search(last_word) else f"{above} "


def mended(text: str) -> str:
    """Rejoins broken words, keeping the hyphen in those that the document hyphenates elsewhere."""
    compounds = set(_COMPOUND.findall(text.lower()))

    def rejoin(word: re.Match[str]) -> str:
        hyphenated = f"{word[1]}-{word[2]}"
        is_one_word = word[1].isalpha() and (word[2].islower() or (word[2] and word[0].isupper()))
        return word[1] + word[2] if is_one_word and hyphenated.lower() not in compounds else hyphenated

    return _BROKEN_WORD.sub(rejoin, text).replace(BROKEN, "")
