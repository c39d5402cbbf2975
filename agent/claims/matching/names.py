"""Notices a claim that has its source's sentence, but with another name in it."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from agent.claims.matching.words import Word, keys, words
from agent.text.passages import Span

# A name with a number in it, such as GPT-4 or B12, or a power of ten.
_CODE = re.compile(
    r"\b(?P<stem>[A-Z][A-Za-z]*(?=-?\d)|10(?=[\^⁻⁰¹²³⁴-⁹]))"
    r"(?P<number>-?\d+(?:\.\d+)*|\^[({]?[-−]?\d+|[⁻⁰¹²³⁴-⁹]+)"
)


class _Name(NamedTuple):
    words: list[Word]
    before: str  # the key of the word on that side; empty at an end of the sentence
    after: str


def swapped_names(claim: str, sentence: str, held: Collection[str]) -> Iterator[Span]:
    """Each stands where the sentence has a name that the claim lacks. `held` are all the passages' keys."""
    said = set(keys(claim))
    others = [name for name in _names(sentence) if said.isdisjoint(word.key for word in name.words)]
    for name in _names(claim):
        if not any(word.key in held for word in name.words) and any(_replaces(name, each) for each in others):
            yield Span(name.words[0].span.start, name.words[-1].span.end)


def swapped_codes(claim: str, passage: str) -> Iterator[Span]:
    """Each is in the passage only with another number."""
    held = {_code(found) for found in _CODE.finditer(passage)}
    said = {_code(found): Span(*found.span()) for found in _CODE.finditer(claim)}
    others = {stem for stem, _ in held - said.keys()}
    return (span for code, span in said.items() if code not in held and code[0] in others)


def _code(found: re.Match[str]) -> tuple[str, str]:
    number = unicodedata.normalize("NFKC", found["number"]).removeprefix("-").lstrip("^({")
    return found["stem"], number.replace("−", "-")


def _replaces(name: _Name, other: _Name) -> bool:
    is_in_place = name.before == other.before != "" or name.after == other.after != ""
    return is_in_place and not (_abbreviates(name, other) or _abbreviates(other, name))


def _abbreviates(short: _Name, long: _Name) -> bool:
    initials = "".join(word.key[0] for word in long.words)
    return len(initials) > 1 and "".join(word.key for word in short.words).startswith(initials[:2])


def _names(text: str) -> Iterator[_Name]:
    """Runs of capitalised words, but for an opening such as "Notably,"."""
    opening = re.match(r"\w+(?:ly|,)(?=,? [a-z\d])", text)
    text = text[:1].lower() + text[1:] if opening else text
    runs = [list(run) for _, run in groupby(words(text), lambda word: text[word.span.start].isupper())]
    for index, run in enumerate(runs):
        if text[run[0].span.start].isupper():
            before = runs[index - 1][-1].key if index else ""
            yield _Name(run, before, runs[index + 1][0].key if index + 1 < len(runs) else "")
