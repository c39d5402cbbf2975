"""Stands in for the embedding model. It knows a few synonyms, and nothing else."""

import re

from agent.embedding.embedder import Embedder
from agent.embedding.vectors import DIMENSIONS

_SYNONYMS = ("earned salary wages", "lighthouse beacon", "zebra equine")


class Thesaurus(Embedder):
    is_usable = True

    def __init__(self):
        super().__init__()
        self.embedded = []

    def embed(self, passages, *, can_wait=False):
        self.embedded += [text for _, text in passages]
        return [_vector(f"{heading} {text}") for heading, text in passages]

    def later(self, work):
        work()


def _vector(text):
    words = set(re.findall(r"\w+", text.lower()))
    senses = [100 * (not words.isdisjoint(each.split())) for each in _SYNONYMS]
    return bytes([*senses, not any(senses)]).ljust(DIMENSIONS, b"\0")


def english(paragraphs, *needles):
    """Numbered paragraphs about nothing, with the needles in the middle."""
    dull = [
        f"This is note {number} of the parish, and it is said to be like the rest. " * 4
        for number in range(paragraphs)
    ]
    padded = [f"{each}{' That is all that is known of it.' * 5}" for each in needles]
    return "\n\n".join(each.strip() for each in dull[: paragraphs // 2] + padded + dull[paragraphs // 2 :])
