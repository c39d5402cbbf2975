"""Finds where an answer cites: by number, by link, or by naming an address or a file."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple

from agent.claims.answer.masks import without_code
from agent.text.passages import Span

RESULT_ID = r"(?:w\d+\.)?r\d+"
_WORD = r"(?i:cit(?:e|ations?)|sources?|ref(?:erence)?s?\.?|doc(?:ument)?|src|web|quelle|[S#])[ _]?[:：]? ?"
_INNER = rf"(?:\d|{RESULT_ID})[^\[\]【】()<>{{}}\n]{{0,80}}?"
_BRACKETS = re.compile(
    rf"(?:\\?\[\[?|【|［)(?P<word>{_WORD})?"
    rf"(?P<inner>\^[\w-]{{1,30}}\^?|(?:\d|{RESULT_ID})[^\[\]【】\n]{{0,80}}?)\\?(?:\]\]?|】|］)"
)
# These can be nothing but citations: (Source 1), (r3), <cite>1</cite> and \cite{1}.
_SPELLED_OUT = re.compile(
    rf"(?:\((?:(?=\w{{3}}){_WORD}|(?={RESULT_ID}[,)]))|<cite>\[?|\\cite[pt]?\{{)(?P<inner>{_INNER})(?:\)|\]?</cite>|\}})"
)
_RAISED = re.compile(
    r"(?:(?<=[^\W\d]{3})|(?<=[.,;%)”\"]))(?:[⁰¹²³⁴-⁹]+|<sup>\d[\d, ]*</sup>|\^\d{1,3}(?:,\d{1,3})*\^?)"
    r"|(?<=\w )\(\d{1,3}(?:, ?\d{1,3})*\)(?=[.,;])"
)
_LABEL = re.compile(
    rf"\s*(?:{_WORD})?\^?(?:(\d{{1,3}}) ?[-–] ?(\d{{1,3}})|(\d{{1,3}}|{RESULT_ID}|(?<=\^)[\w-]+))(?![\w.])"
)
_PAGE = re.compile(
    r"(?:\b(?:pp?|pg|S|pages?|Seiten?|págs?|стр|с|ص)\.? ?|第 ?|#page=)(\d{1,5}(?: ?[-–,] ?\d{1,5})*)",
    re.IGNORECASE,
)
_PLACE = r"(?:[,:，]? ?(?:(?:pp?|S|pages?|págs?|стр)\.? ?|第)\d[\d ,–-]*(?<=\d)页?)?"
_LINK = re.compile(r"\[(?P<words>(?:[^\[\]\n]|\[[^\[\]\n]*\]){0,300})\]\((?:[^()\n]|\([^()\n]*\)){1,2000}+\)")
_AS_ASIDE = re.compile(r"[(（\[](?i:(?:see|source|from|via|cf\.):? )?[`*<]*$")
_NOT_WORDS = re.compile(r"\W*\d*\W*|(?i:source|link|here|ref)\W*\d*")
_MOST_UNLISTED = 9  # a larger number in brackets that no list explains is an index or an array
_LONGEST_RANGE = 20


class Cite(NamedTuple):
    span: Span
    labels: tuple[str, ...] = ()  # the numbers that it cites, or results' ids
    named: Span | None = None  # or else the address or file that it names
    pages: tuple[tuple[str, int], ...] = ()  # each after the label that it belongs to, if it does to one
    words: Span | None = None  # of a link: the part that belongs to the sentence


def cites(answer: str, named: list[Span], labels: Collection[str]) -> list[Cite]:
    """In order. `named` are its addresses and files, and `labels` the numbers that a list explains."""
    prose = without_code(answer)
    numbers = _numbers(prose, labels)
    found = [
        *_links(prose, named),
        *(each for each in numbers if not _names_file(each, prose, named)),
        *_raised(prose, labels),
        *(_bare(answer, span) for span in named),
    ]
    distinct: list[Cite] = []
    for cite in sorted(found, key=lambda cite: (cite.span.start, -cite.span.end)):
        if not distinct or cite.span.start >= distinct[-1].span.end:
            distinct.append(cite)
    return distinct


def _links(prose: str, named: list[Span]) -> Iterator[Cite]:
    for link in _LINK.finditer(prose):
        target = next((span for span in named if link.end("words") < span.start < link.end()), None)
        if target is None:
            continue
        before, words = prose[max(link.start() - 12, 0) : link.start()], Span(*link.span("words"))
        is_aside = bool(_AS_ASIDE.search(before) or _NOT_WORDS.fullmatch(link["words"]))
        is_aside = is_aside or any(words.start <= span.start < words.end for span in named)
        number = re.fullmatch(r"\W*(\d{1,3})\W*", link["words"])
        labels = (number[1],) if number else ()
        yield Cite(Span(*link.span()), labels, target, _pages(link[0]), None if is_aside else words)


def _numbers(prose: str, known: Collection[str]) -> Iterator[Cite]:
    for found in (*_BRACKETS.finditer(prose), *_SPELLED_OUT.finditer(prose)):
        parts = [(part, list(_labels(part))) for part in re.split("[;；]", found["inner"])]
        labels = [label for _, own in parts for label in own]
        is_index = re.search(r"[A-Za-z_]$", prose[max(found.start() - 1, 0) : found.start()])
        is_named = found.re is _SPELLED_OUT or found["word"]
        is_unlisted = is_named or (not is_index and all(_is_likely(label, known) for label in labels))
        if labels and (is_unlisted or all(label in known for label in labels)):
            pages = (page for part, own in parts if own for page in _pages(part, own[-1]))
            yield Cite(Span(*found.span()), tuple(dict.fromkeys(labels)), pages=tuple(pages))


def _names_file(cite: Cite, prose: str, named: list[Span]) -> bool:
    """As 【4:0†notes.md】 and [2019-report.pdf] do, whose numbers are in no list."""
    return any(span.start in range(*cite.span) for span in named) and "," not in cite.span.of(prose)[:5]


def _raised(prose: str, known: Collection[str]) -> Iterator[Cite]:
    """Or in round brackets. Only if a list explains it, since it may be a power or a count."""
    for found in _RAISED.finditer(prose):
        labels = tuple(re.findall(r"\d+", unicodedata.normalize("NFKC", found[0])))
        if all(label in known for label in labels):
            yield Cite(Span(*found.span()), labels)


def _labels(part: str) -> Iterator[str]:
    """Those before any page or section: `1, 3-4, p. 7, 9` cites 1, 3 and 4."""
    for piece in re.split("[,、]", unicodedata.normalize("NFKC", part)):
        if not (found := _LABEL.match(piece)):
            return
        first, last, label = found.groups()
        yield from [label] if label else map(str, range(int(first), int(last) + 1)[:_LONGEST_RANGE])
        if piece[found.end() :].strip():
            return


def _is_likely(label: str, known: Collection[str]) -> bool:
    return not label.isdecimal() or 0 < int(label) <= _MOST_UNLISTED + len(known)


def _bare(answer: str, named: Span) -> Cite:
    before = answer[max(named.start - 8, 0) : named.start]
    opening = re.search(r"(?:(?i:doi[:：] ?)|[\d:]+†)?[<`]?$", before)
    closing = re.compile(rf"[>`]?{_PLACE}").match(answer, named.end)
    span = Span(named.start - len(opening[0] if opening else ""), closing.end() if closing else named.end)
    return Cite(span, named=named, pages=_pages(span.of(answer)))


def _pages(text: str, label: str = "") -> tuple[tuple[str, int], ...]:
    """Of "p. 3", "pp. 3–5" or "pp. 3, 7"."""
    pages: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", " ".join(_PAGE.findall(text))):
        last = first[: -len(last)] + last if last else first  # as in 112–14
        pages += [*range(int(first), int(last))[:_LONGEST_RANGE], int(last)]
    return tuple((label, page) for page in pages)
