"""Finds the likely documents for a query: by their words, their records, and their meaning."""

import asyncio
import heapq
import re
from collections.abc import Mapping
from contextlib import suppress

from agent.embedding.embedder import Embedder
from agent.embedding.vectors import DOCUMENTS, Vectors
from agent.errors import SatchelError, ToolError
from agent.retrieval.across import Likely
from agent.retrieval.analysis import OPENING, PART
from agent.retrieval.listing import by_record, named_in
from agent.retrieval.matches import CLOSE
from agent.text.terms import pairs, query_terms, split_words
from store import fulltext
from store.documents.catalogue import Catalogued
from store.documents.index import Index

_MOST = 12
_FEW = 150  # documents: of so few, every passage's vector is compared, and not only their gists
_FOR_RECORD, _PER_COSINE = 0.5, 0.5  # beside the best score for words, which is 1
Entries = Mapping[str, Catalogued]


class Searching:
    def __init__(self, index: Index, embedder: Embedder) -> None:
        self._index, self._embedder = index, embedder
        self._vectors = Vectors(embedder, DOCUMENTS)
        self._learning: tuple[Entries, asyncio.Task[None]] | None = None

    async def likely(self, query: str, entries: Entries) -> list[Likely]:
        """Best first. Of several copies, the first."""
        self._embedder.reserve()
        self.learn(entries)
        searchable = [(name, each) for name, each in reversed(list(entries.items())) if each.is_searchable]
        names = {each.content.key: name for name, each in searchable if each.content}
        rows = [
            each
            for each in await self._index.matching(fulltext.any_of(query_terms(query)))
            if each[0] in names
        ]
        scores = {(names[key], part): score / (rows[0][2] or 1) for key, part, score in rows[: 20 * _MOST]}
        works = {each.source.identity or name: each.source for name, each in searchable}
        # A work that is asked for by its record must not lose to those that cite it.
        for source in (await asyncio.to_thread(by_record, query, works.values()))[:_MOST]:
            scores[source.url, 0] = 1
        matched = {key for key, _, _ in rows}
        for name in await asyncio.to_thread(named_in, query, list(works.values())):
            if (content := entries[name].content) and content.key not in matched:  # such as a scan
                scores[name, 0] = 1 - _FOR_RECORD
            scores[name, 0] = scores.get((name, 0), 0) + _FOR_RECORD
        for place, cosine in (await self._close(query, entries, names)).items():
            scores[place] = scores.get(place, 0) + _PER_COSINE * cosine
        return [
            Likely(*place, score)
            for place, score in heapq.nlargest(_MOST, scores.items(), key=lambda each: each[1])
        ]

    async def holding(self, words: str, entries: Entries) -> list[str]:
        """Every document that has all of those words, and perhaps more."""
        plain, runs = split_words(words)
        # A word's first letters, since "CIFAR 10" may be "CIFAR10", and the other way round.
        letters = [start[0] for each in plain if (start := re.match(r"\D+", each))]
        beginnings = letters or [re.sub(r"\D.*", "", each) for each in plain[:1]]
        required = [f'"{each}"*' for each in (*beginnings, *(pair for run in runs for pair in pairs(run)))]
        keys: set[int] | None = None
        for query in required[:12]:
            found = {key for key, _, _ in await self._index.matching(query, is_ranked=False)}
            keys = found if keys is None else keys & found
        if keys is not None and letters[1:]:  # and "data set" may be "dataset"
            joined = await self._index.matching(f'"{"".join(letters[:2])}"*', is_ranked=False)
            keys |= {key for key, _, _ in joined}
        return [name for name, each in entries.items() if each.content and each.content.key in (keys or ())]

    async def sweep(self) -> None:
        await asyncio.to_thread(self._vectors.forget, await self._index.sweep())

    def learn(self, entries: Entries) -> asyncio.Task[None]:
        """In the background: first one vector for each document, and then one for each passage."""
        if self._learning is None or self._learning[0] is not entries:
            if self._learning:
                self._learning[1].cancel()
            self._learning = entries, asyncio.create_task(self._learn(entries))
        return self._learning[1]

    async def stop_learning(self) -> None:
        if self._learning:
            self._learning[1].cancel()
            await asyncio.wait([self._learning[1]])

    async def _close(
        self, query: str, entries: Entries, names: dict[int, str]
    ) -> dict[tuple[str, int], float]:
        """Only once all can be compared, since those with vectors would otherwise have an edge."""
        if not self._embedder.is_usable:
            return {}
        digests = {name: content.digest for name in names.values() if (content := entries[name].content)}
        if len(names) <= _FEW and all(map(self._vectors.is_learned, digests.values())):
            every = await asyncio.to_thread(list, self._vectors.closeness(query, digests.values()))
            best = {
                name: max(each.items(), key=lambda pair: pair[1])
                for name, each in zip(digests, every, strict=True)
                if each
            }
            return {
                (name, start // PART): cosine
                for name, (start, cosine) in best.items()
                if cosine >= CLOSE * 2 / 3
            }
        gists = {key: gist for key, gist in (await self._index.gists()).items() if key in names}
        cosines = await asyncio.to_thread(
            self._vectors.nearest, query, gists if len(gists) > len(names) * 0.9 else {}
        )
        return {(names[key], 0): cosine for key, cosine in cosines.items() if cosine >= CLOSE * 2 / 3}

    async def _learn(self, entries: Entries) -> None:
        await self._embedder.ready(however_long=True)
        contents = [each.content for each in entries.values() if each.content and not each.problem]
        with suppress(SatchelError, ToolError):  # a search will meet the same fault, and report it
            known = await self._index.gists() if self._embedder.is_usable else {}
            for each in contents:
                if self._embedder.is_usable and each.key not in known:
                    opening = (await self._index.text(each.key))[: OPENING // 2]
                    gist = await asyncio.to_thread(self._vectors.gist, opening)
                    if self._embedder.is_usable:
                        await self._index.set_gist(each.key, gist)
            for each in contents:
                if self._embedder.is_usable and not self._vectors.is_learned(each.digest):
                    await asyncio.to_thread(self._vectors.learn_whole, await self._index.text(each.key))
