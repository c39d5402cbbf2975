"""Finds the passages of a cited work that are nearest to a claim in meaning."""

from typing import NamedTuple

from agent.claims.matching.cited_text import CitedText, Part
from agent.embedding.embedder import Embedder
from agent.embedding.vectors import EFFORT, Vectors, digest
from agent.retrieval.matches import CLOSE
from agent.text.passages import Span, passage_at


class _Near(NamedTuple):
    cosine: float
    part: Part


class Nearness:
    """For one answer, all of whose claims share the effort of embedding. It blocks."""

    def __init__(self, embedder: Embedder) -> None:
        self._vectors, self._effort = Vectors(embedder), EFFORT
        self._is_usable = embedder.is_usable

    def passages(self, claim: str, cited: CitedText) -> list[Part]:
        """Those that are about it, the nearest first. None at all without the model."""
        if not self._is_usable:
            return []
        texts = dict.fromkeys(part.text for part in cited.parts)
        for text in texts:
            self._effort = self._vectors.learn(text, self._effort)
        cosines = dict(zip(texts, self._vectors.closeness(claim, map(digest, texts)), strict=True))
        near = [
            _Near(cosine, part._replace(span=span))
            for part in cited.parts
            for start, cosine in cosines[part.text].items()
            if cosine >= CLOSE and (span := _within(passage_at(part.text, start), part.span))
        ]
        return [each.part for each in sorted(near, key=lambda each: -each.cosine)]


def _within(span: Span, bounds: Span) -> Span | None:
    start, end = max(span.start, bounds.start), min(span.end, bounds.end)
    return Span(start, end) if start < end else None
