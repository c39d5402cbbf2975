"""Counts text with tiktoken and the shipped `o200k_base` vocabulary, so that nothing is downloaded."""

import gzip
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tiktoken import Encoding

_VOCABULARY = Path(__file__).with_name("o200k_base.tokens.gz")
_BETWEEN_TOKENS = b"\xff\xfe"  # never part of UTF-8
# How o200k_base splits text before merging: part of the encoding's definition, like the vocabulary.
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SUFFIX = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PATTERN = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_SUFFIX}|{_LEAD}{_UPPER}+{_LOWER}*{_SUFFIX}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# tiktoken panics on a very long run of one character; pieces of this size never do.
_PIECE = 20_000
_loading = threading.Lock()


def vocabulary() -> list[bytes]:
    """The tokens in the order of their ranks. tiktoken's own format takes four times as long to read."""
    return gzip.decompress(_VOCABULARY.read_bytes()).split(_BETWEEN_TOKENS)


def is_usually_capitalised(word: str) -> bool:
    """As names are. The vocabulary is in the order of frequency."""
    spellings = (
        _BETWEEN_TOKENS + f" {each}".encode(errors="replace") + _BETWEEN_TOKENS
        for each in (word, word.lower())
    )
    capitalised, plain = map(_joined_vocabulary().find, spellings)
    return capitalised >= 0 and not 0 <= plain < capitalised


@cache
def _joined_vocabulary() -> bytes:
    return gzip.decompress(_VOCABULARY.read_bytes())


@cache
def _load() -> "Encoding":
    from tiktoken import Encoding

    ranks = {token: rank for rank, token in enumerate(vocabulary())}
    encoding = Encoding("o200k_base", pat_str=_PATTERN, mergeable_ranks=ranks, special_tokens={})
    ranks.clear()  # counting uses the native copy; this one is a quarter of the memory
    return encoding


def count_here(piece: str) -> int:
    with _loading:
        encoding = _load()
    return len(encoding.encode_ordinary(piece))


count_piece: Callable[[str], int] = count_here  # the chat swaps in a child process: see counter.py


def count(text: str) -> int:
    """The `o200k_base` tokens in `text`. The first call loads the vocabulary: keep it off the UI loop."""
    return sum(count_piece(text[at : at + _PIECE]) for at in range(0, len(text), _PIECE))


def clip(text: str, limit: int) -> str:
    """A start of `text` that counts at most `limit` tokens, and nearly that many."""
    text = text[: max(limit, 0) * 12]  # prose never averages this many characters a token
    while (tokens := count(text)) > limit and text:
        text = text[: len(text) * limit // (tokens + 1)]
    return text
