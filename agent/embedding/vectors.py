"""The vectors of texts' passages, in the cache: a file for each text, which grows as they are embedded."""

import hashlib
import re
import shutil
import struct
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from agent.embedding.embedder import Embedder
from agent.embedding.language import is_english, may_be_english
from agent.embedding.weights import NAME
from agent.paths import cache_folder
from agent.text.outline import Outline
from agent.text.passages import Span, passages

DIMENSIONS = 384
DOCUMENTS = "documents"  # the collection of the user's own, beside that of tools' results
EFFORT = 44_000  # characters that may be embedded while the user waits: two seconds of one core
_DONE = ".done"  # ends the name of an empty file that says that every passage has its vector
_RECORD = struct.Struct(f"<I{DIMENSIONS}s")  # a passage's start, and its vector
_BATCH = 4  # passages: a tenth of a second, for which another search may have to wait
_BRIEF = 0.2  # seconds
_LINKS = re.compile(r"^Links: .*>$| <https?://[^\s>]+>", re.MULTILINE)
_MOST_UNASKED = 1_000_000  # characters of a result that are embedded in the background
_LONGEST_QUERY = 1_000  # characters


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def forget_results() -> None:
    """Vectors give away something of their text, and do not say which conversation they came from."""
    shutil.rmtree(folder_of("results"), ignore_errors=True)


class Vectors:
    """Every method blocks. A text is known by its `digest`."""

    def __init__(self, embedder: Embedder, collection: str = "results") -> None:
        self._embedder = embedder
        self._folder = folder_of(collection)

    def learn(self, text: str, effort: int, first: Sequence[Span] = ()) -> int:
        """Embeds up to `effort` characters now, starting with those passages. Returns the effort left."""
        return effort - self._embed(text, effort, first, can_wait=False)

    def learn_briefly(self, text: str, effort: int, first: Sequence[Span]) -> None:
        """The same, but a slow machine does less, so that a search of many texts stays quick."""
        self._embed(text, effort, first, can_wait=False, until=time.monotonic() + _BRIEF)

    def learn_whole(self, text: str) -> None:
        """Gives way to every search."""
        self._embed(text, len(text))

    def learn_later(self, text: str) -> None:
        self._embedder.later(lambda: self._embed(text, _MOST_UNASKED))

    def is_learned(self, key: str) -> bool:
        return (self._folder / f"{key}{_DONE}").exists()

    def closeness(self, query: str, digests: Iterable[str]) -> Iterator[dict[int, float]]:
        """For each text, the cosine between the query and each passage that has a vector, by its start."""
        asked = self._embedder.embed([("", query[:_LONGEST_QUERY])]) if may_be_english(query) else []
        for key in digests:
            yield _cosines(asked[0], records) if asked and (records := self._read(key)) else {}

    def forget(self, digests: Iterable[str]) -> None:
        for key in digests:
            for name in (key, f"{key}{_DONE}"):
                (self._folder / name).unlink(missing_ok=True)

    def gist(self, opening: str) -> bytes:
        """One vector for a whole text, or none. Gives way to every search."""
        return b"".join(self._embedder.embed([("", opening)], can_wait=True)) if is_english(opening) else b""

    def nearest(self, query: str, gists: Mapping[int, bytes]) -> dict[int, float]:
        """The cosine between the query and each gist, by its key."""
        records = b"".join(_RECORD.pack(key, gist) for key, gist in gists.items() if gist)
        asked = (
            self._embedder.embed([("", query[:_LONGEST_QUERY])]) if records and may_be_english(query) else []
        )
        return _cosines(asked[0], records) if asked else {}

    def _embed(
        self, text: str, effort: int, first: Sequence[Span] = (), *, can_wait: bool = True, until: float = 0
    ) -> int:
        """Returns the characters that it embedded."""
        if not self._embedder.is_usable or self.is_learned(key := digest(text)) or not is_english(text):
            return 0
        outline, spent, seen = Outline(text), 0, 0
        known: set[int] = set()
        lacking = (span for span in dict.fromkeys(chain(first, passages(text))) if span.start not in known)
        while self._embedder.is_usable and spent < effort and not (spent and 0 < until < time.monotonic()):
            records = self._read(key, seen)  # another search may be at work on the same text
            known.update(start for start, _ in _RECORD.iter_unpack(records))
            seen += len(records)
            if not (batch := list(islice(lacking, 1 if until else _BATCH))):
                self._append(f"{key}{_DONE}", b"")
                break
            titled = [(outline.heading(span), _LINKS.sub("", span.of(text))) for span in batch]
            vectors = self._embedder.embed(titled, can_wait=can_wait)
            self._append(key, b"".join(map(_RECORD.pack, (span.start for span in batch), vectors)))
            spent += sum(end - start for start, end in batch)
        return spent

    def _read(self, key: str, since: int = 0) -> bytes:
        try:
            with (self._folder / key).open("rb") as file:
                file.seek(since)
                records = file.read()
        except OSError:
            return b""
        return records[: len(records) - len(records) % _RECORD.size]

    def _append(self, key: str, records: bytes) -> None:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with (self._folder / key).open("ab") as file:
                if torn := file.tell() % _RECORD.size:  # by a full disk
                    file.truncate(file.tell() - torn)
                file.write(records)
        except OSError as error:
            self._embedder.give_up(f"Cannot save vectors in {self._folder}: {error.strerror}.")


def folder_of(collection: str) -> Path:
    return cache_folder() / "vectors" / NAME / collection


def _cosines(query: bytes, records: bytes) -> dict[int, float]:
    import numpy

    table = numpy.frombuffer(records, [("start", "<u4"), ("vector", "i1", DIMENSIONS)])
    vectors, asked = table["vector"].astype("f"), numpy.frombuffer(query, "i1").astype("f")
    cosines = vectors @ asked / (numpy.linalg.norm(vectors, axis=1) * numpy.linalg.norm(asked))
    return dict(zip(table["start"].tolist(), cosines.tolist(), strict=True))
