"""Checks a value that a model took from a document against the words that it quoted for it."""

import re
from itertools import pairwise
from typing import NamedTuple

from agent.claims.answer.literals import QUOTED_WORD
from agent.claims.legend import MEANINGS, explained
from agent.claims.matching.cited_text import CitedText, Part
from agent.claims.matching.comparison import Comparison, compare
from agent.claims.matching.exact import quotation_in
from agent.claims.matching.search import Search
from agent.claims.matching.units import unit_around
from agent.claims.matching.words import words
from agent.history.checks import Mark, Reason
from agent.history.entries import Result
from agent.history.messages import ToolCall
from agent.history.sources import Source
from agent.text.amounts import Amount, amounts
from agent.text.numbers import decimal_mark
from agent.text.passages import Pages, Span, page_starts

_NOWHERE = Result("", ToolCall("", "", ""), "", tokens=0)
_WITH_SPREAD = re.compile(r"(\d[\d.,]*)\s*±\s*(\d(?:[\d.,]*\d)?)")


class CheckedValue(NamedTuple):
    mark: Mark
    reason: str  # a sentence
    span: Span | None = None  # of the sentences or rows around the quotation, if the document has it
    page: int | None = None


def is_yes_or_no(value: str) -> bool:
    return value.casefold().strip(" .") in ("yes", "no", "unclear")


def check_value(text: str, value: str, quotation: str) -> CheckedValue:
    """Blocking. A "yes", or a value in other words, is `unconfirmed` if its quotation is real."""
    if not QUOTED_WORD.search(quotation):
        return CheckedValue("unconfirmed", "No quotation was given for it.")
    if (span := next(quotation_in(quotation, text, Span(0, len(text))), None)) is None:
        return CheckedValue("wrong", explained(Reason("no_quotation", quotation)))
    quoted = span.of(text)
    page, span = Pages(page_starts(text), len(text)).at(span.start), unit_around(text, span)
    if is_yes_or_no(value):
        return CheckedValue(
            "unconfirmed", "The quotation is real. Words cannot confirm a yes or a no.", span, page
        )
    found = _against(value, text, span)
    # A value may add a figure from elsewhere in the document to the one that the quotation bears out.
    lacked = [each for each in found.reasons if each.kind == "no_figure" and found.figures]
    elsewhere = [each for each in lacked if _against(each.said, text, Span(0, len(text))).figures]
    conflicts = [each for each in found.reasons if each.is_conflict and each.kind != "absent"]
    if wrong := [each for each in conflicts if each not in elsewhere]:
        return CheckedValue("wrong", explained(wrong[0]), span, page)
    doubts = [each for each in found.reasons if not each.is_conflict]
    if is_figure := bool(found.figures) and not words(value):
        doubts = [each for each in doubts if _bears_on_figure(each, span.of(text))]
    if (found.status == "matched" or (is_figure and not conflicts)) and not doubts:
        if not (outside := _unquoted(value, quoted, decimal_mark(text))):
            return CheckedValue("confirmed", MEANINGS["confirmed"], span, page)
        return CheckedValue("unconfirmed", f"“{outside}” is not in the quotation itself.", span, page)
    return CheckedValue("unconfirmed", next(map(explained, doubts), MEANINGS["unconfirmed"]), span, page)


def _bears_on_figure(doubt: Reason, passage: str) -> bool:
    """A bare figure loses nothing by leaving out the "significant" of its sentence, as it does "at least"."""
    if doubt.kind != "qualifier" or doubt.said:
        return True
    return bool(re.search(rf"\b{re.escape(doubt.found)}\W+(\w+\W+)?\d", passage, re.IGNORECASE))


def _unquoted(value: str, quoted: str, mark: str) -> str:
    """A flattened table is one long sentence, so a figure near the quotation may be another row's."""
    held = amounts(quoted, mark)
    figures = (each for each in amounts(value, mark) if each.number.lower() != "one")
    strays = [
        each.number
        for each in figures
        if not any(each.plain == one.plain or each.has_value_of(one) for one in held)
    ]
    pairs = [f"{a} ± {b}" for a, b in _WITH_SPREAD.findall(value) if not _are_neighbours(a, b, held)]
    return next(iter([*strays, *pairs]), "")


def _are_neighbours(first: str, second: str, held: list[Amount]) -> bool:
    return any((one.number, other.number) == (first, second) for one, other in pairwise(held))


def _against(value: str, text: str, span: Span) -> Comparison:
    cited = CitedText([Part(_NOWHERE, text, span)], Source(""))
    return compare(Search(value, [cited], decimal_mark(text)))
