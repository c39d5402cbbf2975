"""Lays out stored text for a tool's result: ranked passages, or one stretch. Nothing sent is repeated."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from agent.embedding.vectors import digest
from agent.history.entries import PageStarts, Quote
from agent.retrieval.quoting import Quoting, joined
from agent.text.outline import Outline
from agent.text.passages import Pages, Span, last_break, without
from agent.text.ranking import narrow
from agent.text.tokens import clip, count

_SMALLEST = 30  # tokens
_REMINDERS, _REMINDER = 3, 50  # how many of the best passages are named if they were sent, in how many tokens
_WIDEST_BLANK = 20  # characters between neighbours
_WORTH_SKIPPING = 200  # characters: the marks around less would cost more


@dataclass(frozen=True, eq=False)
class StoredText:
    """A stored text, or a piece that a result quotes of one."""

    name: str  # what the model calls it to read on
    about: str
    text: str
    offset: int = 0  # at which a piece begins in its source
    page_starts: PageStarts = ()

    @cached_property
    def pages(self) -> Pages:
        return Pages(self.page_starts, len(self.text))

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text)

    @cached_property
    def digest(self) -> str:
        return digest(self.text)

    def block(self, span: Span, *, is_first: bool) -> "Quoting":
        quote = Quote(0, span.end - span.start, self.name, self.offset + span.start)
        body = Quoting(span.of(self.text), (quote,), tuple(self.pages.within(span)))
        return joined("\n", [self.heading(span, is_first=is_first), body])

    def heading(self, span: Span, *, is_first: bool) -> str:
        about = f": {self.about}" if is_first and self.about else ""
        return f"[{self.name}{self.pages.label(span)}, offset {self.offset + span.start}{about}]"


class StoredPassage(NamedTuple):
    stored: StoredText
    span: Span

    @property
    def text(self) -> str:
        return self.span.of(self.stored.text)

    def adjoins(self, other: "StoredPassage") -> bool:
        between = Span(min(self.span.end, other.span.end), max(self.span.start, other.span.start))
        is_near = self.stored is other.stored and between.end - between.start < _WIDEST_BLANK
        return is_near and not between.of(self.stored.text).strip()


Held = Callable[[StoredText], list[Span]]  # what the model has of a text already


def lay_out(
    ranked: Iterable[StoredPassage], query: str, limit: int, held: Held, *, in_order: bool = False
) -> tuple[Quoting, list[StoredText]]:
    """As many of the passages as fit, and their texts. Neighbours are joined, in the better one's place."""
    reminders: list[str] = []
    runs: list[StoredPassage] = []
    room = limit
    for rank, passage in enumerate(ranked):
        stored, span = passage
        if is_held(passage, held):
            if rank < _REMINDERS and room > 4 * _REMINDER:
                reminders.append(_reminder(passage, query))
                room -= count(reminders[-1]) + 1
            continue
        beside = [each for each in runs if each.adjoins(passage)]
        is_first = all(each.stored is not stored for each in runs)
        overhead = (count(stored.heading(span, is_first=is_first)) + 2) * (1 - len(beside)) + 2
        if not runs:
            span = narrow(stored.text, span, query, max(room - overhead, _SMALLEST))
        elif room < _SMALLEST:
            break
        elif room < overhead + count(passage.text):
            continue
        room -= overhead + count(span.of(stored.text))
        ends = [end for each in (span, *(run.span for run in beside)) for end in each]
        place = runs.index(beside[0]) if beside else len(runs)
        runs = [each for each in runs if each not in beside]
        runs.insert(place, StoredPassage(stored, Span(min(ends), max(ends))))
    if in_order:
        runs.sort(key=lambda each: each.span)
    firsts = {each.stored: each for each in reversed(runs)}
    blocks = [each.stored.block(each.span, is_first=each in firsts.values()) for each in runs]
    return joined("\n\n", [*reminders, *blocks]).clipped(limit), list(
        dict.fromkeys(each.stored for each in runs)
    )


def is_held(passage: StoredPassage, held: Held) -> bool:
    return not any(
        part.of(passage.stored.text).strip() for part in without(passage.span, held(passage.stored))
    )


def read_out(stored: StoredText, wanted: Span, limit: int, held: Held) -> Quoting:
    """That stretch, as far as it fits, ending with the offset from which to continue."""
    text, blocks, at = stored.text, list[str | Quoting](), wanted.start
    beyond = _beyond(stored, wanted.end)
    room = limit - count(beyond) - 4
    skipped = [each for each in held(stored) if each.end - each.start >= min(_WORTH_SKIPPING, len(text))]
    for part in (each for each in without(wanted, skipped) if not skipped or each.of(text).strip()):
        if part.start > at:
            blocks.append(mark := _sent_before(stored, Span(at, part.start)))
            room -= count(mark) + 1
        is_first = at == wanted.start
        room -= count(stored.heading(part, is_first=is_first)) + 1
        at = part.start + len(clip(part.of(text), max(room, _SMALLEST)))
        if at < part.end:
            at = last_break(text, at - (at - part.start) // 5, at)
            blocks.append(stored.block(Span(part.start, at), is_first=is_first))
            return joined("\n", [*blocks, _continuation(at, len(text))])
        blocks.append(stored.block(part, is_first=is_first))
        room -= count(part.of(text)) + 1
    if at < wanted.end:
        blocks.append(_sent_before(stored, Span(at, wanted.end)))
    return joined("\n", [*blocks, "[End.]" if wanted.end == len(text) else beyond])


def _reminder(passage: StoredPassage, query: str) -> str:
    stored, span = passage
    span = narrow(stored.text, span, query, _REMINDER)
    words = " ".join(span.of(stored.text).split())
    return f"[Sent before: {stored.name} @{stored.offset + span.start}{stored.pages.label(span)}: {words}]"


def _sent_before(stored: StoredText, span: Span) -> str:
    return f"[Sent before: {stored.name} {span.start}-{span.end}{stored.pages.label(span)}]"


def _continuation(offset: int, length: int, remark: str = "") -> str:
    return f"[Continues at offset {offset} of {length}{remark}.]"


def _beyond(stored: StoredText, end: int) -> str:
    """A paper's findings may go on under the next heading, so that is named."""
    following = next((each.title for each in stored.outline.sections if each.span.start == end), "")
    remark = f", with {clip(following, 20)!r}" if following else ""
    return _continuation(end, len(stored.text), f", after the part that you asked for{remark}")
