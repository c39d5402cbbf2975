"""Checks a value that a model took from a document against the words that it quoted for it."""

from typing import NamedTuple

from agent.claims.answer.literals import QUOTED_WORD
from agent.claims.legend import MEANINGS, explained
from agent.claims.matching.cited_text import CitedText, Part
from agent.claims.matching.comparison import Comparison, compare
from agent.claims.matching.exact import quotation_in
from agent.claims.matching.search import Search
from agent.claims.matching.units import unit_around
from agent.history.checks import Mark, Reason
from agent.history.entries import Result
from agent.history.messages import ToolCall
from agent.history.sources import Source
from agent.text.numbers import decimal_mark
from agent.text.passages import Pages, Span, page_starts

_NOWHERE = Result("", ToolCall("", "", ""), "", tokens=0)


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
    mark: Mark = "confirmed" if found.status == "matched" else "unconfirmed"
    doubts = (explained(each) for each in found.reasons if not each.is_conflict)
    return CheckedValue(mark, next(doubts, MEANINGS[mark]), span, page)


def _against(value: str, text: str, span: Span) -> Comparison:
    cited = CitedText([Part(_NOWHERE, text, span)], Source(""))
    return compare(Search(value, [cited], decimal_mark(text)))
