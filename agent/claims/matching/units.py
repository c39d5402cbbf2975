"""Cuts a source into what can be quoted by itself: a sentence, a list item or a row."""

import re

from agent.text.passages import Span, sentences

# Only after a word or a stop: after a number or a unit, it is a power.
_RAISED = r"(?=[\^⁰¹²³⁴-⁹])(?<=[^\W\d]{3}|..[.,;])(?:\^\(?\d{1,3}(?:[,–-]\d{1,3})*\)?|[⁰¹²³⁴-⁹]+)"
FOOTNOTE = rf"\[(?:\^?\d[\d,– -]{{0,20}}|[a-z]|(?:note|nb) \d+|[a-z]+ needed)\]|{_RAISED}|\^\d{{1,3}}"
# What a source has beside its words: the targets of links, footnote marks and page marks.
_APPARATUS = re.compile(
    rf"^Links: .*>$|^URL: .*| <https?://[^\s>]+>|\[(?:Page )?\d{{1,4}}\]|</?sup>|{_RAISED}", re.MULTILINE
)
_ROW = re.compile(r"[\t|]|^#|^(?:Title|URL|Date|Links): ")
_QUOTED = r'"[^"\n]*"'
# It has a separator, and none that a space follows.
_CSV_ROW = re.compile(
    rf'^(?=[^\n]{{0,600}}$)(?=.*[,;])(?:{_QUOTED}|[^,;"|\t\n。]|[,;](?! ))++(?<![.!?])$', re.MULTILINE
)
_GROUPED = re.compile(r"\W?\d{1,3}(?:,\d{3})+(?:\.\d+)?\D?|\d{1,3},\d\d?\D?")
_LINE = re.compile(r"^.*\S", re.MULTILINE)
_SHORTEST_WRAPPED = 40  # characters
_LONGEST_ROW = 600
_NEARBY = 700


def units(text: str, within: Span) -> list[Span]:
    """Prose may be wrapped, so the end of a line ends a unit only where the line is not prose."""
    found: list[Span] = []
    part = within.of(text)
    lines = list(_LINE.finditer(part))
    start = within.start
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        is_row = bool(_ROW.search(_CSV_ROW.sub(_with_bars, line[0])))
        if is_row or following is None or not _runs_on(line[0], following[0]):
            first, end = within.start + line.start(), within.start + line.end()
            is_whole = (
                is_row
                and end - first <= _LONGEST_ROW
                and not re.search(r"\w\. [A-Z]", line[0].partition("|")[0])
            )
            found += sentences(text, Span(start, first if is_whole else end))
            if is_whole:
                found.append(Span(first, end))
            start = end
    return found


def unit_around(text: str, inner: Span) -> Span:
    """The unit, or the units, that hold `inner`."""
    nearby = Span(max(inner.start - _NEARBY, 0), min(inner.end + _NEARBY, len(text)))
    held = [each for each in units(text, nearby) if each.end > inner.start and each.start < inner.end]
    return Span(held[0].start, held[-1].end) if held else inner


def with_neighbours(text: str, inner: Span) -> Span:
    """With the unit before it and the one after."""
    nearby = units(text, Span(max(inner.start - _NEARBY, 0), min(inner.end + _NEARBY, len(text))))
    start = max((each.start for each in nearby if each.end <= inner.start), default=inner.start)
    return Span(start, min((each.end for each in nearby if each.start >= inner.end), default=inner.end))


def cells(row: str) -> list[str]:
    """Of a unit as `words_only` gives it. Prose is one cell."""
    return re.split(r"[|\t]", row)


def words_only(text: str) -> str:
    """Of the same length. The cells of CSV are parted by bars, so that 120,310 there is two numbers."""
    return _APPARATUS.sub(lambda found: " " * len(found[0]), _CSV_ROW.sub(_with_bars, text))


def _with_bars(row: re.Match[str]) -> str:
    unquoted = re.sub(_QUOTED, "x", row[0])
    if ";" in unquoted:
        separator = ";"
    elif re.search(r"^,|,$|[^\d,],|,[^\d,]", unquoted) or (
        " " not in unquoted and not _GROUPED.fullmatch(unquoted)
    ):
        separator = ","
    else:
        return row[0]
    return re.sub(f"{_QUOTED}|{separator}", lambda found: "|" if found[0] == separator else found[0], row[0])


def _runs_on(line: str, following: str) -> bool:
    return following.lstrip()[0].islower() or (
        len(line) >= _SHORTEST_WRAPPED and line[-1] not in "0123456789%"
    )
