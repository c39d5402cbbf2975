"""Looks for a figure or a quotation that cites nothing, in everything that the conversation retrieved."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from agent.claims.answer.literals import LiteralSpan, wording
from agent.claims.matching.block_index import BlockIndex
from agent.claims.matching.exact import occurrences
from agent.claims.matching.units import unit_around
from agent.claims.matching.words import keys, words
from agent.history.entries import Result
from agent.sources.works import Works
from agent.text.amounts import amounts
from agent.text.passages import Span

_MOST_PLACES = 24  # that are compared, to show the likeliest
_CONVINCING = 4  # words shared with the answer's sentence, after which the search ends
_MOST_QUESTIONS = 20
_LONGEST_QUESTION = 100_000  # characters


class Occurrence(NamedTuple):
    result_id: str
    span: Span  # whole sentences or rows


class Haystack:
    def __init__(self, works: Works) -> None:
        self.works = works
        self._indexes: dict[str, BlockIndex] = {}  # by the result's id

    def find(self, wanted: LiteralSpan, first: Sequence[Result]) -> Occurrence | None:
        """In `first`, and only failing that in the others, newest first."""
        said = {word.key for word in words(wanted.sentence)}
        best, agreement = None, -1
        tried = {result.id for result in first}
        others = (each for each in reversed(self.works.results.values()) if each.id not in tried)
        for results in (first, others):
            places = (place for result in results for place in self._places(wanted, result))
            for place, text in islice(places, _MOST_PLACES):
                if (shared := len(said.intersection(keys(text)))) > agreement:
                    best, agreement = place, shared
                if agreement >= min(len(said), _CONVINCING) or not wanted.amount:
                    break
            if best:
                return best
        return None

    def _places(self, wanted: LiteralSpan, result: Result) -> Iterator[tuple[Occurrence, str]]:
        if result.id not in self._indexes:
            self._indexes[result.id] = BlockIndex(result.text)
        blocks = self._indexes[result.id].blocks(wanted)
        for found in occurrences(wanted, result.text, *blocks) if blocks else ():
            span = unit_around(result.text, found)
            yield Occurrence(result.id, span), span.of(result.text)


class Dialogue:
    """Each question, and the answer that followed it, if one has."""

    def __init__(self, questions: Sequence[str], answers: Sequence[str] = ()) -> None:
        self._questions = list(enumerate(map(_Said, questions)))[-_MOST_QUESTIONS:]
        self._answers = [*map(_Said, answers)]

    def came_from_user(self, wanted: LiteralSpan) -> bool:
        """It did not if the user only repeated it: "Are you sure of 7777?"."""
        asked = next((index for index, question in self._questions if question.has(wanted)), None)
        return asked is not None and not any(answer.has(wanted) for answer in reversed(self._answers[:asked]))


class _Said:
    def __init__(self, text: str) -> None:
        self._text = text[:_LONGEST_QUESTION]

    def has(self, wanted: LiteralSpan) -> bool:
        return (
            not self._values.isdisjoint(wanted.amount.values)
            if wanted.amount
            else wanted.key in self._wording
        )

    @cached_property
    def _values(self) -> set[str]:
        return {value for amount in amounts(self._text) for value in amount.values}

    @cached_property
    def _wording(self) -> str:
        return wording(self._text)
