"""Cuts a text into passages and sentences, as offsets, so that whatever is quoted stays verbatim."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# In UTF-8 bytes, which follow tokens across scripts far better than characters do.
_SHORTEST, _USUAL, _LONGEST = 160, 1200, 1800
_LONGEST_TABLE = 4000  # with its caption
_LONGEST_SENTENCE = 400  # characters
_VISIBLE = re.compile(r"\S")
_PAGE = re.compile(r"\[Page (?<![^\n]\[Page )(\d{1,6})\]\r?$", re.MULTILINE)
_NEW_PAGE = re.compile(r"\n(?=\[Page \d+\])")
_NEW_BLOCK = re.compile(r"\n(?=[ \t\r]*\n|#{1,6} )")
_CAPTION = (
    r"[*_]*(?i:(?:supplementa\w+ |extended data |appendix )?(?:%s) ?"
    r"(?:(?:[A-Z]\.?)?\d++(?:[.-]\d+)*+|[IVX]++))"
    r"(?![a-z,;)]| ?\([a-z]\)| [a-zß-ÿа-я]{2})"  # "Table 3 shows" begins a sentence
)
TABLE_CAPTION = re.compile(_CAPTION % r"tab(?:le|elle|leau|la|ela|\.)|таблица|表")
FIGURE_CAPTION = re.compile(_CAPTION % r"fig(?:ure|ura|\.)?|abb(?:ildung|\.)|рис(?:унок|\.)|[图図]")
_ROWS = r"(?:\|.*(?:\n|\Z))++"
_PARAGRAPH = rf"(?={TABLE_CAPTION.pattern})(?:[^|\n].*(?:\n|\Z))++"
# A caption that stands on the line before a table is that table's, and never the one's above it.
_TABLE = re.compile(rf"{_PARAGRAPH}\n?{_ROWS}|{_ROWS}\n{_PARAGRAPH}(?!\|)")
_OPENING = re.compile(r"\A|^(?:\[Page \d+\]|#.*|)\n(?!\n)", re.MULTILINE)
_SENTENCE_END = re.compile(
    r"""[.!?](?<!\b[A-Z]\.)(?<!\bal\.)(?<!\b[DM]r\.)(?<!\n\d\.)(?<!\b[Ff]ig\.)(?<!\bFigs\.)(?<!\b(?:Eq|vs|pp)\.)"""
    r"""(?<!\be\.g\.)(?<!\bi\.e\.)["'”’)\]*]*(?=\s++[^a-z])"""
    r"""|[。！？؟।][”」』]?|\n(?=[ \t\r]*(?:[\n|#>•"{]|[-*] |\d+[.)] |\[Page ))"""
)
_BREAKS = (_SENTENCE_END, re.compile(r"\n"), re.compile(r"\s"), re.compile(r"[,;，、；]"))


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def passages(text: str) -> Iterator[Span]:
    """Paragraphs, with short ones joined and long ones divided. None runs over the end of a PDF page.

    A table and its caption are one passage.
    """
    at = 0
    while visible := _VISIBLE.search(text, at):
        span = passage_at(text, visible.start())
        yield span
        at = span.end


def passage_at(text: str, start: int) -> Span:
    """The passage that starts there. It depends on nothing earlier, so an index stores only the start."""
    window = text[start : start + _LONGEST]
    width = len(window.encode(errors="replace")) / len(window) if window else 1
    shortest, usual, longest = (int(size / width) for size in (_SHORTEST, _USUAL, _LONGEST))
    window = text[start : start + int(_LONGEST_TABLE / width)]
    if found := _NEW_PAGE.search(window):
        window = window[: found.start()]
    block = _NEW_BLOCK.search(window, shortest, longest)
    openings = _OPENING.finditer(window, 0, block.start() if block else shortest)
    if table := next(filter(None, (_TABLE.match(window, each.end()) for each in openings)), None):
        is_cut = table.end() == int(_LONGEST_TABLE / width)
        end = window.rfind("\n", shortest) if is_cut else table.end()
        window = window[: end if end > 0 else longest]
    elif block:
        window = window[: block.start()]
    elif len(window) > longest:
        window = window[: last_break(window, shortest, usual)]
    return Span(start, start + len(window.rstrip()))


def runs_over(text: str, before: Span, after: Span) -> bool:
    """Whether only the end of a page parts the two, in the middle of a sentence."""
    mark = _PAGE.match(text, after.start)
    return bool(mark and text[mark.end() : after.end].lstrip()[:1].islower() and text[before.end - 1] != ".")


def spread(spans: list[Span]) -> Iterator[Span]:
    """The first, the last, the middle, the quarters and so on: wherever it stops, the text is covered."""
    yield from spans[:1] + spans[-1:]
    parts = 2
    while parts < 2 * len(spans):
        yield from (spans[len(spans) * odd // parts] for odd in range(1, parts, 2))
        parts *= 2


def last_break(text: str, earliest: int, latest: int) -> int:
    """The most natural place to stop within those bounds."""
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest


def sentences(text: str, within: Span) -> list[Span]:
    """Sentences, list items and table rows. What has no punctuation, such as JSON, comes in pieces."""
    spans, at = [], within.start
    while visible := _VISIBLE.search(text, at, within.end):
        start = visible.start()
        latest = min(start + _LONGEST_SENTENCE, within.end)
        if found := _SENTENCE_END.search(text, start + 3, latest):
            at = found.end()
        else:
            at = latest if latest == within.end else last_break(text, start + 100, latest)
        spans.append(Span(start, start + len(text[start:at].rstrip())))
    return spans


def sentence_around(text: str, inner: Span) -> Span:
    """The sentence, or the sentences, that hold `inner`."""
    nearby = Span(max(inner.start - _LONGEST_SENTENCE, 0), min(inner.end + _LONGEST_SENTENCE, len(text)))
    held = [each for each in sentences(text, nearby) if each.end > inner.start and each.start < inner.end]
    return Span(held[0].start, held[-1].end) if held else inner


def page_starts(text: str) -> tuple[tuple[int, int], ...]:
    """Of a text as it is read. A line of the paper's own that looks like a mark, out of turn, is none."""
    starts: list[tuple[int, int]] = []
    for found in _PAGE.finditer(text):
        if not starts or int(found[1]) == starts[-1][1] + 1:
            starts.append((found.start(), int(found[1])))
    return tuple(starts)


class Pages:
    """The page numbers of a PDF's text, or of a stretch of it. Other texts have none."""

    def __init__(self, starts: Sequence[tuple[int, int]], length: int) -> None:
        self._marks, self._length = starts, length

    def within(self, span: Span) -> list[tuple[int, int]]:
        """The starts for that stretch as a text of its own."""
        later = [(start - span.start, page) for start, page in self._marks if span.start < start < span.end]
        return [(0, first), *later] if (first := self.at(span.start)) else []

    def at(self, offset: int) -> int | None:
        before = bisect_right(self._marks, offset, key=lambda mark: mark[0])
        return self._marks[max(before - 1, 0)][1] if self._marks else None

    def of(self, span: Span) -> range:
        first, last = self.at(span.start), self.at(span.end - 1)
        return range(first, last + 1) if first and last else range(0)

    def label(self, span: Span) -> str:
        """Such as ", page 3" or ", pages 3-5", to follow an offset."""
        if not (pages := self.of(span)):
            return ""
        return f", page {pages[0]}" if len(pages) == 1 else f", pages {pages[0]}-{pages[-1]}"

    def span(self, first: int, last: int) -> Span | None:
        """Where those pages are, if the text has any of them."""
        starts = [start for start, page in self._marks if first <= page <= last]
        later = (start for start, page in self._marks if page > last and start > starts[0])
        return Span(starts[0], next(later, self._length)) if starts else None


def without(span: Span, taken: Iterable[Span]) -> list[Span]:
    """What is left of `span`, in order."""
    left, at = [], span.start
    for start, end in [*sorted(taken), Span(span.end, span.end)]:
        if at < min(start, span.end):
            left.append(Span(at, min(start, span.end)))
        at = max(at, end)
    return left
