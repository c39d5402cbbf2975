"""Lays out stored text for a tool's result: ranked passages, or one stretch from an offset on."""

from collections.abc import Iterable
from typing import NamedTuple

from agent.errors import ToolError
from agent.text.passages import Pages, Span, last_break, passage_at
from agent.text.ranking import narrow, rerank
from agent.text.tokens import clip, count

_SMALLEST = 30  # tokens
_WEAK = 1 / 3  # of the best match: a passage with less of the query would only be padding


class Shelved(NamedTuple):
    """A stored text."""

    name: str  # what the model calls it to read on
    about: str
    text: str


def lay_out(hits: Iterable[tuple[Shelved, int]], query: str, limit: int) -> tuple[str, list[Shelved]]:
    """As many of the passages at those starts as fit, best first, and the texts that they come from."""
    blocks: list[str] = []
    distinct: dict[str, tuple[Shelved, Span]] = {}  # a page may have been fetched twice
    for shelved, start in hits:
        span = passage_at(shelved.text, start)
        distinct.setdefault(span.of(shelved.text), (shelved, span))
    pages: dict[Shelved, Pages] = {}
    room = limit
    candidates = list(distinct.values())
    for index in rerank(list(distinct), query, _WEAK):
        shelved, span = candidates[index]
        numbering = pages.get(shelved) or Pages(shelved.text)
        about = "" if shelved in pages or not shelved.about else f": {shelved.about}"
        overhead = count(f"[{shelved.name}{numbering.label(span)}, offset {span.end}{about}]") + 2
        if not blocks:
            span = narrow(shelved.text, span, query, max(room - overhead, _SMALLEST))
        elif room < overhead + _SMALLEST:
            break
        elif room < overhead + count(span.of(shelved.text)):
            continue
        blocks.append(
            f"[{shelved.name}{numbering.label(span)}, offset {span.start}{about}]\n{span.of(shelved.text)}"
        )
        pages[shelved] = numbering
        room -= count(blocks[-1]) + 1
    return clip("\n\n".join(blocks), limit), list(pages)


def read_on(shelved: Shelved, offset: int, limit: int) -> str:
    """The text from `offset`, ending with the offset from which to continue."""
    text = shelved.text
    if not 0 <= offset < max(len(text), 1):
        raise ToolError(f"Offset {offset} is outside {shelved.name}, which has {len(text)} characters.")
    page = Pages(text).label(Span(offset, offset + 1))
    head = f"[{shelved.name}{page}, offset {offset}{': ' * bool(shelved.about)}{shelved.about}]"
    room = max(limit - count(head) - count(_continuation(len(text), len(text))) - 4, _SMALLEST)
    end = offset + len(clip(text[offset : offset + room * 12], room))
    if end == len(text):
        return f"{head}\n{text[offset:]}\n[End.]"
    end = last_break(text, end - (end - offset) // 5, end)
    return f"{head}\n{text[offset:end]}\n{_continuation(end, len(text))}"


def _continuation(offset: int, length: int) -> str:
    return f"[Continues at offset {offset} of {length}.]"
