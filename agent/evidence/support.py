"""Finds an answer's figures and quotations in a source, which may be tens of megabytes long."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent.evidence.claims import QUOTED_WORD, Claim
from agent.text.numbers import NUMBER, PERCENT, readings
from agent.text.passages import Span, sentence_around
from agent.text.terms import query_terms, terms

# One string search holds the interpreter's lock throughout, so a long text is searched a block at a time.
_BLOCK = 100_000
_LONGEST_QUOTATION = 4_000
_MOST_OCCURRENCES = 40
_OMISSION = re.compile(r"\]\([^)\s]*\)|\.{3}|…|\[[^\]]{0,60}\](?!\()")
# Between two words of a quotation: a link's target, a footnote, a page break, a JSON escape, any punctuation.
_BETWEEN = r"(?:\]\([^)\s]{0,300}\)|\[(?:Page )?\d{1,4}\]|\\[nrt]|[\W_]){0,200}+"


class Support(NamedTuple):
    exact: Span
    sentence: Span
    agreement: int = 0  # terms that the sentence shares with the answer's


def locate(claims: Sequence[Claim], text: str) -> dict[Claim, Support]:
    """The best place in `text` for each of the claims that it holds."""
    figures = [claim for claim in claims if claim.kind == "figure"]
    quotations = [claim for claim in claims if claim.kind == "quotation"]
    return _locate_figures(figures, text) | _locate_quotations(quotations, text)


def _locate_figures(figures: list[Claim], text: str) -> dict[Claim, Support]:
    occurrences: dict[Claim, list[Span]] = {figure: [] for figure in figures}
    for start, end in _blocks(text) if figures else ():
        wanted: dict[str, list[Claim]] = {}
        for figure in figures:
            for amount in figure.values if len(occurrences[figure]) < _MOST_OCCURRENCES else ():
                wanted.setdefault(amount, []).append(figure)
        if not wanted:
            break
        for number in NUMBER.finditer(text, start, end):
            for amount in sorted(wanted.keys() & readings(number[0])):
                for figure in wanted[amount]:
                    if not figure.percent or _may_be_percentage(text, *number.span()):
                        occurrences[figure].append(Span(*number.span()))
    return {figure: _likeliest(figure, spans, text) for figure, spans in occurrences.items() if spans}


def _may_be_percentage(text: str, start: int, end: int) -> bool:
    """The sign is beside it, or ends its range; or the number is a decimal or a cell, under a heading."""
    near = text[max(start - 12, 0) : end + 24]
    return bool(PERCENT.search(near)) or "|" in near or not text[start:end].isdecimal()


def _likeliest(figure: Claim, spans: list[Span], text: str) -> Support:
    wanted = set(query_terms(figure.sentence))
    around = ((span, sentence_around(text, span)) for span in spans[:_MOST_OCCURRENCES])
    supports = (
        Support(span, whole, len(wanted.intersection(terms(whole.of(text))))) for span, whole in around
    )
    return max(supports, key=lambda support: support.agreement)


def _locate_quotations(quotations: list[Claim], text: str) -> dict[Claim, Support]:
    found: dict[Claim, Support] = {}
    pieces = {quotation: _pieces(quotation.text) for quotation in quotations}
    for start, end in _blocks(text):
        if len(found) == len(quotations):
            break
        block = text[start : end + _LONGEST_QUOTATION]
        lowered = block.lower()
        for quotation, parts in pieces.items():
            if quotation in found or not all(word.lower() in lowered for part in parts for word in part):
                continue
            if span := _in_order(parts, block):
                exact = Span(start + span.start, start + span.end)
                found[quotation] = Support(exact, sentence_around(text, exact))
    return found


def _pieces(quotation: str) -> list[list[str]]:
    """The runs of words between a quotation's ellipses and editorial brackets."""
    runs = [words for piece in _OMISSION.split(quotation) if (words := QUOTED_WORD.findall(piece))]
    return runs or [QUOTED_WORD.findall(quotation)]


def _in_order(pieces: list[list[str]], block: str) -> Span | None:
    first, *rest = (re.compile(_BETWEEN.join(map(re.escape, words)), re.IGNORECASE) for words in pieces)
    for opening in first.finditer(block):
        end = opening.end()
        for pattern in rest:
            if not (following := pattern.search(block, end, opening.start() + _LONGEST_QUOTATION)):
                break
            end = following.end()
        else:
            return Span(opening.start(), end)
    return None


def _blocks(text: str) -> Iterator[Span]:
    """Each ends at a letter if one is near, so that no number is divided."""
    start = 0
    while start < len(text):
        letter = re.search(r"[^\W\d]|\n", text[start + _BLOCK : start + _BLOCK + 1000])
        end = start + _BLOCK + (letter.start() if letter else 0)
        yield Span(start, end)
        start = end
