"""The documents that a table can have as its rows."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from agent.history.entries import Result
from agent.history.log import Log
from agent.history.sources import Identity, Source, content_hash
from agent.sources.origin import page
from agent.sources.places import quotes_others
from agent.sources.works import works


@dataclass(frozen=True, slots=True)
class TableDocument:
    source: Source
    read: Callable[[], Awaitable[str]]  # only when its turn comes, so that memory stays level
    problem: str = ""  # why it cannot be read

    @property
    def failure(self) -> str:
        is_scan = self.source.scanned_pages == self.source.pages > 0
        return self.problem or ("It is a scan, with no text." if is_scan else "")


def read_in(log: Log, in_corpus: Callable[[str], TableDocument | None]) -> list[TableDocument]:
    """Of the user's own documents a conversation holds only passages, so those are read anew."""
    documents = []
    for work in works(each.result for each in log.evidence if each.steering != "drop"):
        texts = (each for each in work.results if page(each) and not (quotes_others(each) or each.images))
        if whole := max(texts, key=lambda each: each.tokens, default=None):
            identity = work.source.identity or Identity(content_hash(whole.text.encode(errors="replace")), 0)
            source = replace(log.completed(work.source), identity=identity)
            documents.append(TableDocument(source, partial(_text_of, whole)))
        elif work.source.read and (own := in_corpus(work.source.url)):
            documents.append(own)
    return documents


async def _text_of(result: Result) -> str:
    return result.text
