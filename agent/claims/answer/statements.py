"""Cuts an answer into sentences, list items and table rows, and tells what each cites."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.claims.answer.literals import QUOTED_WORD, quoted
from agent.claims.answer.marks import Mark
from agent.text.passages import Span

_CITED = "\0"  # stands in for each character of a mark
_OPENING = r"[ \t]*(?:[-*+•] +|\d{1,3}[.)] +|#+ +|\| *)"
# A heading, or a line with those that merely continue it.
_BLOCK = re.compile(
    rf"^(?:(?P<heading>#+ +)|{_OPENING})?[ \t]*"
    rf"(?P<text>\S.*(?(heading)|(?:(?<![|:：.!?*\0 ])\n(?!{_OPENING}|>|\s*$).*)*))",
    re.MULTILINE,
)
_SHORTENED = (
    "al|approx|ca|cf|Co|Corp|Dr|Eq|etc|Fig|Gen|Inc|Jr|Ltd|Mrs?|Ms|Mt|Nos?|Nr|pp|Prof|Rev|Sr|St|vs|Vol"
    "|bzw|Mio|Mrd|Jan|Feb|Aug|Sept?|Oct|Nov|Dec"
)
_ABBREVIATION = re.compile(rf"(?:\b(?:{_SHORTENED})|(?<![\w°%/-])[^\W\d])\.$")
_GERMAN_DATE = re.compile(r"\b(?:[aiv]m|de[mnr]|vom|zum) \d\d?\.$", re.IGNORECASE)
_ASIDE = r"(?: ?[(（]?\0[\0,; ]*(?<=\0)[)）]?)"
_END = re.compile(rf"[.!?][\"'”’»)*_]*+{_ASIDE}*+\.?(?=\s++[^a-z]|\s*$)|[。！？؟।][”」』]?{_ASIDE}*+")
_MARKUP = re.compile(r"\*+|(?<!\w)_+|_+(?!\w)|</?(?:sup|br)/?>")
_EMPTIED = re.compile(r"\s*[(（\[](?i:(?:see|sources?|from|via|cf\.):?)?[\s\0,;]*[)）\]]|\s*\0(?:[\s,;]*\0)*")
_FEWEST_WORDS = 4  # of a clause that is checked by itself


class Clause(NamedTuple):
    """A part of a statement, and the marks that answer for it."""

    text: str
    marks: tuple[Mark, ...]


class Statement(NamedTuple):
    text: str  # without its marks and its markup
    span: Span
    clauses: list[Clause]

    @property
    def marks(self) -> list[Mark]:
        return list(dict.fromkeys(mark for clause in self.clauses for mark in clause.marks))


def statements(answer: str, marks: Sequence[Mark]) -> Iterator[Statement]:
    """Code blocks and the list of references must be blank."""
    masked = _masked(answer, marks)
    starts = [mark.span.start for mark in marks]
    for span in _sentences(masked):
        within = marks[bisect_left(starts, span.start) : bisect_left(starts, span.end)]
        if QUOTED_WORD.search(text := _plain(span.of(masked))):
            yield Statement(text, span, _clauses(masked, span, within))


def _masked(answer: str, marks: Sequence[Mark]) -> str:
    characters = list(answer)
    for mark in marks:
        characters[mark.span.start : mark.span.end] = _CITED * (mark.span.end - mark.span.start)
        if mark.words:
            characters[mark.span.start : mark.words.end] = f"*{mark.words.of(answer)}"  # markup, for its `[`
    return "".join(characters)


def _sentences(masked: str) -> Iterator[Span]:
    for block in _BLOCK.finditer(masked):
        start, end = block.start("text"), block.start("text") + len(block["text"].rstrip())
        if "|" not in block[0][:4]:
            quotations = [Span(start + each.start, start + each.end) for each in quoted(block["text"])]
            for stop in _END.finditer(masked, start, end):
                before = masked[max(stop.start() - 8, 0) : stop.start() + 1]
                is_shortened = _CITED not in stop[0] and (
                    _ABBREVIATION.search(before) or _GERMAN_DATE.search(before)
                )
                if not is_shortened and not any(each.start < stop.end() < each.end for each in quotations):
                    yield Span(start, stop.end())
                    start = end - len(masked[stop.end() : end].lstrip())
        if start < end:
            yield Span(start, end)


def _clauses(masked: str, span: Span, marks: Sequence[Mark]) -> list[Clause]:
    """Each mark answers for the words since the one before. A few words are no clause, and join the next."""
    if not marks:
        return []
    cuts: list[tuple[int, tuple[Mark, ...]]] = []  # where each clause starts
    start, is_open = span.start, False
    for mark in marks:
        if cuts and (is_open or _is_short(masked[start : mark.span.start])):
            cuts[-1] = (cuts[-1][0], (*cuts[-1][1], mark))
        else:
            cuts.append((start, (mark,)))
        start = mark.span.end
        is_open = _is_short(masked[cuts[-1][0] : start])
    ends = [*(start for start, _ in cuts[1:]), span.end]
    return [Clause(_plain(masked[start:end]), cited) for (start, cited), end in zip(cuts, ends, strict=True)]


def _is_short(text: str) -> bool:
    return len(QUOTED_WORD.findall(text)) < _FEWEST_WORDS


def _plain(masked: str) -> str:
    """A quoted block gets quotation marks."""
    text = " ".join(_EMPTIED.sub("", _MARKUP.sub("", masked)).split()).strip("| ")
    words = text.lstrip("> ")
    return (
        f"“{words}”"
        if text[:1] == ">" and words[:1] not in "—–" and not re.search('["“„«「]', words)
        else words
    )
