"""A search of many documents: the likely ones first, and then the best passages of each."""

import asyncio
import math
from collections.abc import Mapping
from typing import NamedTuple, Protocol

from agent.embedding.vectors import Vectors
from agent.history.sources import Source
from agent.retrieval.analysis import part_span
from agent.retrieval.layout import StoredPassage, StoredText
from agent.retrieval.listing import about, named_in
from agent.retrieval.matches import CLOSE, Matcher
from agent.text.passages import page_starts, passages
from agent.text.terms import share_of_words

_SHARPNESS = 9.0  # how fast a document's claim to room falls with its score
_LEAST_WEIGHT = 0.04
_MOST_OF_ONE = 30  # passages
_EFFORT = 3_000  # characters that are embedded for one search, at most
_NONE_OF_IT, _MOST_OF_IT = 0.3, 0.5  # of the query's words


class Likely(NamedTuple):
    name: str
    part: int
    score: float


class Documents(Protocol):
    """The user's own. Each has a name, such as its path within its folder."""

    @property
    def overview(self) -> str:
        """Which there are, in a few words."""

    @property
    def shortfall(self) -> str:
        """What a search would miss because indexing has not finished, if anything."""

    @property
    def unreadable(self) -> dict[str, str]:
        """By name, why each is not among them."""

    @property
    def unsearched(self) -> str:
        """Which documents no search can look into, such as scans, if any."""

    async def catalogue(self) -> dict[str, Source]: ...

    async def read(self, name: str) -> str: ...

    async def original(self, name: str) -> bytes: ...

    async def likely(self, query: str) -> list[Likely]: ...

    async def holding(self, words: str) -> list[str]: ...


async def stored_text(documents: Documents, source: Source) -> StoredText:
    text = await documents.read(source.url)
    return StoredText(source.url, about(source), text, 0, page_starts(text))


async def search(
    documents: Documents, catalogue: Mapping[str, Source], query: str, vectors: Vectors | None
) -> tuple[list[StoredPassage], bool]:
    """The best first, and whether the match is weak. None at all if they would only be noise."""
    likely = [each for each in await documents.likely(query) if each.name in catalogue]
    weights = {each: math.exp(_SHARPNESS * (each.score / (likely[0].score or 1) - 1)) for each in likely}
    weights = {each: weight for each, weight in weights.items() if weight >= _LEAST_WEIGHT}
    texts = {name: await stored_text(documents, catalogue[name]) for name in {each.name for each in weights}}
    named = set(named_in(query, [catalogue[name] for name in texts]))

    def rate(parts: list[Likely], effort: int) -> dict[StoredPassage, float]:
        worth: dict[StoredPassage, float] = {}
        for each in parts:
            stored, within = texts[each.name], part_span(each.part)
            spans = [span for span in passages(stored.text) if within.start <= span.start < within.end]
            matcher = Matcher(stored.text, spans, stored.outline, [query])
            found = matcher.ranked(vectors, effort) or (spans[:1] if each.name in named else [])
            for place, span in enumerate(found[:_MOST_OF_ONE], 1):
                worth[StoredPassage(stored, span)] = weights[each] / place
        return worth

    def rank(worth: dict[StoredPassage, float]) -> tuple[list[StoredPassage], bool]:
        distinct = {each.text: each for each in sorted(worth, key=worth.__getitem__)}
        ranked = sorted(distinct.values(), key=lambda each: -worth[each])
        fit = max((_fit(each, query, vectors) for each in ranked[:8]), default=0)
        return ranked if named or fit >= _NONE_OF_IT else [], not named and fit < _MOST_OF_IT

    # The others are matched by words while the embedding model reads the likeliest.
    first, others = await asyncio.gather(
        asyncio.to_thread(rate, likely[:1], _EFFORT), asyncio.to_thread(rate, list(weights)[1:], 0)
    )
    return await asyncio.to_thread(rank, first | others)


def _fit(passage: StoredPassage, query: str, vectors: Vectors | None) -> float:
    if (share := share_of_words(query, passage.text)) >= _MOST_OF_IT or vectors is None:
        return share
    cosine = next(vectors.closeness(query, [passage.stored.digest])).get(passage.span.start, 0)
    return 1 if cosine >= CLOSE else share
