"""Text for the model that is put together from quotes of other texts, and keeps track of where they stand."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from agent.history.entries import PageStarts, Quote
from agent.text.tokens import clip


@dataclass(frozen=True, slots=True)
class Quoting:
    text: str = ""
    quotes: tuple[Quote, ...] = ()
    pages: PageStarts = ()

    def clipped(self, tokens: int) -> "Quoting":
        end = len(text := clip(self.text, tokens))
        quotes = tuple(replace(each, end=min(each.end, end)) for each in self.quotes if each.start < end)
        return Quoting(text, quotes, tuple(each for each in self.pages if each[0] < end))


def joined(separator: str, parts: Iterable[str | Quoting]) -> Quoting:
    """Empty parts are left out."""
    texts, quotes, pages, at = list[str](), list[Quote](), list[tuple[int, int]](), 0
    for part in (Quoting(each) if isinstance(each, str) else each for each in parts):
        if part.text:
            texts.append(part.text)
            quotes += [replace(each, start=at + each.start, end=at + each.end) for each in part.quotes]
            pages += [(at + start, page) for start, page in part.pages]
            at += len(part.text) + len(separator)
    return Quoting(separator.join(texts), tuple(quotes), tuple(pages))
