"""Cuts an answer into sentences, list items and table cells, and tells what each cites."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agent.claims.answer.cites import Cite
from agent.claims.answer.literals import QUOTED_WORD, quoted
from agent.claims.answer.masks import blank
from agent.text.passages import Span

_CITED = "\0"  # stands in for each character of a cite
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
_MARKUP = re.compile(r"\*+|(?<!\w)_+|_+(?!\w)|</?(?:sup|br)/?>|\[cite_start\]")
_EMPTIED = re.compile(
    r"\s*[(（\[【](?i:(?:see|sources?|cite|from|via|cf\.):?|@)?[\s\0,;]*[)）\]】]|\s*\0(?:[\s,;]*\0)*"
)
_TABLE = re.compile(r"^(?P<heading>.*\|.*\n(?=.*-)[ \t|:-]+)\r?\n(?P<body>(?:.*\|.*(?:\n|$))+)", re.MULTILINE)
_CELL = re.compile(r"(?=.) *((?:\\.|[^|\n])*?) *(?:\||$)", re.MULTILINE)
_PLACEHOLDER = re.compile(r"(?i)\W*(?:n/?[ar]|unknown|unclear|no data|(?:not|none) \w+)?\W*")
_FEWEST_WORDS = 4  # of a clause that is checked by itself


class Clause(NamedTuple):
    """A part of a statement, and the cites that answer for it."""

    text: str
    cites: tuple[Cite, ...]
    row: str = ""  # of a cell: its row's first cell, and its column's heading
    column: str = ""


class Statement(NamedTuple):
    text: str  # without its cites and its markup
    span: Span
    clauses: list[Clause]

    @property
    def cites(self) -> list[Cite]:
        return list(dict.fromkeys(cite for clause in self.clauses for cite in clause.cites))


def statements(answer: str, cites: Sequence[Cite]) -> list[Statement]:
    """Code blocks and the list of references must be blank."""
    masked = _masked(answer, cites)
    starts = [cite.span.start for cite in cites]

    def within(span: Span) -> tuple[Cite, ...]:
        return (*cites[bisect_left(starts, span.start) : bisect_left(starts, span.end)],)

    rows = list(_rows(masked))
    found = [each for row in rows for each in _of_row(masked, row, within)]
    for span in _sentences(blank(masked, (each for row in rows for each in (row.span, row.heading)))):
        found.append(Statement(_plain(span.of(masked)), span, _clauses(masked, span, within(span))))
    return sorted((each for each in found if QUOTED_WORD.search(each.text)), key=lambda each: each.span)


class _Row(NamedTuple):
    span: Span
    heading: Span


def _rows(masked: str) -> Iterator[_Row]:
    for table in _TABLE.finditer(masked):
        for line in re.compile(r".+").finditer(masked, *table.span("body")):
            yield _Row(Span(*line.span()), Span(*table.span("heading")))


def _cells(masked: str, row: Span) -> list[Span]:
    start = row.start + len(re.findall(r"^\s*\|?", row.of(masked))[0])
    return [Span(*cell.span(1)) for cell in _CELL.finditer(masked, start, row.end)]


def _of_row(masked: str, row: _Row, within: Callable[[Span], tuple[Cite, ...]]) -> Iterator[Statement]:
    """A cell answers for its own citation. One in the first cell, or by itself, answers for the others."""
    cells, headings = _cells(masked, row.span), _cells(masked, row.heading)
    texts = [_plain(cell.of(masked)) for cell in cells]
    shared = [
        at for at, cell in enumerate(cells) if within(cell) and not (at and QUOTED_WORD.search(texts[at]))
    ]
    for_row = tuple(cite for at in shared for cite in within(cells[at]))
    name, uncited = "".join(texts[:1]), list[Clause]()
    for at, (cell, text) in enumerate(zip(cells, texts, strict=True)):
        if not at or at in shared or _PLACEHOLDER.fullmatch(text):
            continue
        heading = headings[at] if at < len(headings) else Span(0, 0)
        column = _plain(heading.of(masked))
        own = _clauses(masked, cell, within(cell) or (() if for_row else within(heading)))
        if own or not for_row:
            clauses = [each._replace(row=name, column=column) for each in own]
            yield Statement(f"{', '.join(filter(None, (name, column)))}: {text}", cell, clauses)
        else:
            uncited.append(Clause(text, for_row, name, column))
    if for_row:
        said = "; ".join(f"{each.column}: {each.text}".lstrip(": ") for each in uncited)
        clauses = uncited or [Clause(name, for_row)]
        yield Statement(", ".join(filter(None, (name, said))), row.span, clauses)


def _masked(answer: str, cites: Sequence[Cite]) -> str:
    characters = list(answer)
    for cite in cites:
        characters[cite.span.start : cite.span.end] = _CITED * (cite.span.end - cite.span.start)
        if cite.words:
            characters[cite.span.start : cite.words.end] = f"*{cite.words.of(answer)}"  # markup, for its `[`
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


def _clauses(masked: str, span: Span, cites: Sequence[Cite]) -> list[Clause]:
    """Each cite answers for the words since the one before. A few words are no clause, and join the next."""
    if not cites:
        return []
    if not span.start <= cites[0].span.start < span.end:  # they stand in its column's heading
        return [Clause(_plain(span.of(masked)), (*cites,))]
    cuts: list[tuple[int, tuple[Cite, ...]]] = []  # where each clause starts
    start, is_open = span.start, False
    for cite in cites:
        if cuts and (is_open or _is_short(masked[start : cite.span.start])):
            cuts[-1] = (cuts[-1][0], (*cuts[-1][1], cite))
        else:
            cuts.append((start, (cite,)))
        start = cite.span.end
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
