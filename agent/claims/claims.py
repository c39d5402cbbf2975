"""Checks each statement of an answer against the works that it cites, and against nothing else."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, get_args

from agent.claims.answer.statements import Clause, Statement
from agent.claims.matching.cited_text import CitedText, Sentence
from agent.claims.matching.comparison import Comparison, compare, says_something
from agent.claims.matching.meaning import Nearness
from agent.claims.matching.search import Search
from agent.claims.references import References
from agent.history.checks import Claim, Match, Passage, Reason
from agent.history.sources import Source
from agent.sources.places import Places
from agent.text.amounts import Amount

_LONGEST = 1_500  # characters of a clause
_Pages = list[tuple[int, int]]  # each after the index of its reference


class Checked(NamedTuple):
    claim: Claim
    comparisons: list[Comparison]  # one for each of its clauses


class ClaimChecker:
    def __init__(self, references: References, mark: str, nearness: Nearness | None) -> None:
        """`mark` is the answer's decimal mark."""
        self._references, self._mark, self._nearness = references, mark, nearness
        self._texts: dict[str, CitedText] = {}  # by the work's address
        self._places: dict[str, Places] = {}  # by the result's id
        self._figures: list[Amount] = []  # those found so far, the latest first

    def check(self, statements: Iterable[Statement]) -> Iterator[Checked]:
        """Leaves out those with nothing to compare, such as "See [1]."."""
        for statement in statements:
            cited = self._cited(statement.clauses)
            if clauses := [each for each in statement.clauses if says_something(each.text + each.row)]:
                yield self._check(statement, cited, [self._compare(clause) for clause in clauses])

    def _check(self, statement: Statement, cited: list[int], comparisons: list[Comparison]) -> Checked:
        sentences = dict.fromkeys(sentence for each in comparisons for sentence in each.sentences)
        reasons = dict.fromkeys(reason for each in comparisons for reason in each.reasons)
        claim = Claim(
            statement.text,
            (*statement.span,),
            tuple((*cite.span,) for cite in statement.cites),
            tuple(cited),
            max((each.status for each in comparisons), key=get_args(Match).index),
            self._passages(list(sentences), cited),
            tuple(dict.fromkeys(words for each in comparisons for words in each.missing)),
            tuple(sorted(reasons, key=lambda each: not each.is_conflict)),
            tuple(self._pages(statement.clauses)),
        )
        return Checked(claim, comparisons)

    def _cited(self, clauses: list[Clause]) -> list[int]:
        cites = (cite for clause in clauses for cite in clause.cites)
        return list(dict.fromkeys(index for cite in cites for index in self._references.cited_by(cite)))

    def _pages(self, clauses: list[Clause]) -> _Pages:
        """Only a source with pages has any to check."""
        cited = (
            each for clause in clauses for cite in clause.cites for each in self._references.pages_of(cite)
        )
        paged = (
            (index, page, text) for index, page in cited if (text := self._text(index)) and text.has_pages
        )
        return list(dict.fromkeys((index, _place(page, text.source)) for index, page, text in paged))

    def _compare(self, clause: Clause) -> Comparison:
        """A search engine's snippet is shown if there is nothing else, but it earns no tick."""
        texts = {index: text for index in self._cited([clause]) if (text := self._text(index))}
        if not (read := {index: text for index, text in texts.items() if text.source.read}):
            found = self._against(clause, texts.values())
            return found._replace(status="unmatched", missing=[], reasons=[Reason("unread")])
        found = self._against(clause, read.values())
        conflicts = [each.kind for each in found.reasons if each.is_conflict]
        if conflicts == ["absent"] and self._is_near_in_meaning(clause, read.values()):
            found = found._replace(status="partial", reasons=[])
        if pages := self._pages([clause]):
            found = self._on_pages(clause, read, pages, found)
        if _rests_on_image(found, read, pages):
            places = {each: at for each, at in found.places.items() if at}
            # Where the text lacks a figure, its passages would only mislead a reader or a judge.
            sentences = found.sentences if places == found.places else []
            found = Comparison("partial", sentences, [], places, [Reason("image")], found.share)
        self._figures[:0] = found.figures
        return found

    def _is_near_in_meaning(self, clause: Clause, texts: Iterable[CitedText]) -> bool:
        return any(self._nearness and self._nearness.passages(clause.text, text) for text in texts)

    def _against(self, clause: Clause, texts: Iterable[CitedText]) -> Comparison:
        """Of what is too long to be a sentence, only the start is compared, and that cannot confirm it."""
        said = clause.text
        if len(said) > _LONGEST:
            said = said[:_LONGEST].rsplit(" ", 1)[0]
        search = Search(said, list(dict.fromkeys(texts)), self._mark, clause.row, clause.column)
        found = compare(search, self._figures)
        return (
            found._replace(status="partial") if said != clause.text and found.status == "matched" else found
        )

    def _on_pages(
        self, clause: Clause, read: dict[int, CitedText], pages: _Pages, whole: Comparison
    ) -> Comparison:
        """The cited pages come first. `whole` is what all of the pages say."""
        for index, page in pages:
            if index in read and 0 < (last := read[index].last_page) < page:
                return whole.with_reason(Reason("no_page", str(page), str(last)))
        wanted = {index: [page for owner, page in pages if owner == index] for index in read}
        own = self._against(
            clause, (text.on(wanted[at]) if wanted[at] else text for at, text in read.items())
        )
        if own.is_close and own.merit >= whole.merit:
            return own
        main = [*filter(None, whole.places.values())] or whole.sentences[:1]
        cited = [page for _, page in pages]
        others = [page for each in main if (page := self._page(each)) and page not in cited]
        if whole.status == "unmatched" or not (whole.is_close and others):
            return whole
        return whole.with_reason(Reason("other_page", ", ".join(map(str, cited)), str(others[0])))

    def _text(self, reference: int) -> CitedText | None:
        if (work := self._references.works[reference]) is None:
            return None
        if work.source.url not in self._texts:
            self._texts[work.source.url] = CitedText.of(work)
        return self._texts[work.source.url]

    def _page(self, sentence: Sentence) -> int:
        result = sentence.part.result
        if result.id not in self._places:
            self._places[result.id] = Places(result)
        return self._places[result.id].at(sentence.span.start).page or 0

    def _passages(self, sentences: list[Sentence], cited: list[int]) -> tuple[Passage, ...]:
        """Neighbours are joined, and the closest comes first."""
        passages = []
        for run in sorted(_runs(sentences), key=lambda run: min(map(sentences.index, run))):
            part, start = run[0].part, run[0].span.start
            owner = next(index for index in cited if (text := self._text(index)) and text.has(part))
            passages.append(Passage(part.result.id, start, run[-1].span.end, self._page(run[0]), owner))
        return tuple(passages)


def _rests_on_image(found: Comparison, read: dict[int, CitedText], pages: _Pages) -> bool:
    """It cites a page that the model viewed; or it names no page, and the text lacks it."""
    if any(index in read and page in read[index].viewed for index, page in pages):
        return True
    if all(0 in text.viewed for text in read.values()):
        return True
    unpaged = read.keys() - {index for index, _ in pages}
    return found.status != "matched" and any(read[index].viewed for index in unpaged)


def _place(page: int, source: Source) -> int:
    """A page beyond the file's last may be the journal's own number for one."""
    printed = re.fullmatch(r"(\d{1,6})\D+\d+", source.record.pages)
    place = page - int(printed[1]) + 1 if printed and page > source.pages else 0
    return place if 0 < place <= source.pages else page


def _runs(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    for first in (each for each in sentences if each.previous not in sentences):
        run = [first]
        while (following := run[-1].following) and following in sentences:
            run.append(following)
        yield run
