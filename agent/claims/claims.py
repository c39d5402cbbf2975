"""Checks each statement of an answer against the works that it cites, and against nothing else."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent.claims.answer.statements import Clause, Statement
from agent.claims.matching.cited_text import CitedText, Sentence
from agent.claims.matching.comparison import Comparison, compare, says_something
from agent.claims.references import References
from agent.history.checks import Claim, Match, Passage
from agent.sources.places import Places


class Checked(NamedTuple):
    claim: Claim
    comparisons: list[Comparison]  # one for each of its clauses


class ClaimChecker:
    def __init__(self, references: References, mark: str) -> None:
        """`mark` is the answer's decimal mark."""
        self._references, self._mark = references, mark
        self._texts: dict[str, CitedText] = {}  # by the work's address
        self._places: dict[str, Places] = {}  # by the result's id

    def check(self, statements: Iterable[Statement]) -> Iterator[Checked]:
        """Leaves out those with nothing to compare, such as "See [1]."."""
        for statement in statements:
            cited = self._cited(statement.clauses)
            if clauses := [each for each in statement.clauses if says_something(each.text)]:
                yield self._check(statement, cited, [self._compare(clause) for clause in clauses])

    def _check(self, statement: Statement, cited: list[int], comparisons: list[Comparison]) -> Checked:
        statuses = {each.status for each in comparisons}
        status: Match = statuses.pop() if len(statuses) == 1 else "partial"
        sentences = dict.fromkeys(sentence for each in comparisons for sentence in each.sentences)
        claim = Claim(
            statement.text,
            (*statement.span,),
            tuple((*mark.span,) for mark in statement.marks),
            tuple(cited),
            status,
            self._passages(list(sentences), cited),
            tuple(dict.fromkeys(words for each in comparisons for words in each.missing)),
        )
        return Checked(claim, comparisons)

    def _cited(self, clauses: list[Clause]) -> list[int]:
        marks = (mark for clause in clauses for mark in clause.marks)
        return list(dict.fromkeys(index for mark in marks for index in self._references.cited_by(mark)))

    def _compare(self, clause: Clause) -> Comparison:
        """A search engine's snippet is shown if there is nothing else, but it earns no tick."""
        texts = list(dict.fromkeys(filter(None, map(self._text, self._cited([clause])))))
        if read := [text for text in texts if text.is_read]:
            return compare(clause.text, read, self._mark)
        return compare(clause.text, texts, self._mark)._replace(status="unmatched")

    def _text(self, reference: int) -> CitedText | None:
        if (work := self._references.works[reference]) is None:
            return None
        if work.source.url not in self._texts:
            self._texts[work.source.url] = CitedText.of(work)
        return self._texts[work.source.url]

    def _passages(self, sentences: list[Sentence], cited: list[int]) -> tuple[Passage, ...]:
        """Neighbours are joined, and the closest comes first."""
        passages = []
        for run in sorted(_runs(sentences), key=lambda run: min(map(sentences.index, run))):
            part, start = run[0].part, run[0].span.start
            if part.result.id not in self._places:
                self._places[part.result.id] = Places(part.result)
            page = self._places[part.result.id].at(start).page or 0
            owner = next(index for index in cited if (text := self._text(index)) and text.has(part))
            passages.append(Passage(part.result.id, start, run[-1].span.end, page, owner))
        return tuple(passages)


def _runs(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    for first in (each for each in sentences if each.previous not in sentences):
        run = [first]
        while (following := run[-1].following) and following in sentences:
            run.append(following)
        yield run
