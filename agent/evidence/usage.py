"""Which sentences of a result an answer drew on."""

from functools import cache, partial
from typing import NamedTuple

from agent.claims.answer.literals import literals
from agent.claims.checking import Findings
from agent.claims.matching.cited_text import CitedText, Part, Sentence
from agent.claims.matching.comparison import Comparison, compare
from agent.claims.matching.search import Search
from agent.history.entries import Result
from agent.history.sources import Source
from agent.sources.origin import RECALL
from agent.sources.places import Places
from agent.text.passages import Span

_DRAWN_ON = 0.3  # the share of an uncited statement that a sentence must have
_MOST_STATEMENTS = 40
_LONGEST_QUESTION = 2_000  # characters


class Usage(NamedTuple):
    needed: list[Span]  # for each statement, the closest sentence and those with its figures and quotations
    helpful: list[Span]  # the rest of the claims' passages; or, if nothing was used, what is nearest


def usage(result: Result, question: str, findings: Findings) -> Usage:
    """A claim's passages are those that checking chose. What cites nothing is compared here."""
    comparisons = [each for checked in findings.claims for each in checked.comparisons]
    helpful = [sentence for each in comparisons for sentence in each.sentences]
    whole = result.text
    text = CitedText([Part(result, whole, piece.span) for piece in Places(result).pieces], Source(result.id))
    with_figures, without = _uncited(result, findings)
    comparisons += (compare(Search(said, [text])) for said in with_figures)
    if result.call.name == RECALL:  # the receipt of the result that it quotes was made before this answer
        comparisons += (compare(Search(said, [text])) for said in findings.recalled[:_MOST_STATEMENTS])
    comparisons.sort(key=lambda each: not each.places)  # where room runs short, figures are what must stay
    needed = [sentence for each in comparisons for sentence in _needed(each)]
    closest = cache(partial(_closest, text))
    needed += (sentence for sentence, share in map(closest, without) if sentence and share >= _DRAWN_ON)
    if result.call.name != RECALL and not any(each.part.result.id == result.id for each in needed):
        said = (*findings.uncited[:_MOST_STATEMENTS], question[:_LONGEST_QUESTION])
        nearest = sorted(map(closest, said), key=lambda each: -each[1])
        helpful += (sentence for sentence, _ in nearest if sentence)
    return Usage(
        *([each.span for each in some if each.part.result.id == result.id] for some in (needed, helpful))
    )


def _closest(text: CitedText, said: str) -> tuple[Sentence | None, float]:
    """With the share of the words that it has. One word in common is chance, and counts as none."""
    search = Search(said, [text])
    sentence = search.closest()
    return sentence, search.share(sentence) if sentence and len(search.shared[sentence]) > 1 else 0


def _needed(comparison: Comparison) -> list[Sentence]:
    if not comparison.is_close:
        return []
    main = [*filter(None, comparison.places.values()), *comparison.sentences[:1]]
    return [*main, *(each.heading for each in main if each.heading)]


def _uncited(result: Result, findings: Findings) -> tuple[list[str], list[str]]:
    """The statements that have a figure or a quotation of this result's, and the others to compare."""
    statements = findings.uncited[:_MOST_STATEMENTS]
    if result.call.name == RECALL:  # no evidence, so no figure is ever traced to it
        return [said for said in statements if literals(said)], []
    traced = {each.text for each in findings.end.citations if each.result_id == result.id}
    own = [said for said in statements if traced and any(each.text in traced for each in literals(said))]
    return own, [said for said in statements if said not in own]
