"""Compares one clause of an answer with the works that it cites, and decides only what words make sure.

A few sentences are chosen: those in which its figures and quotations stand, and then those that add most of
its words. It is `matched` if they say it in nearly the same words, `unmatched` if there is a conflict to
name, and otherwise `partial`: only a reader can tell.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from agent.claims.answer.literals import QUOTED_WORD, LiteralSpan, literals
from agent.claims.matching.alignment import Alignment, phrase
from agent.claims.matching.cited_text import Sentence
from agent.claims.matching.figures import Located, dates_source, in_its_place, lacking, locate
from agent.claims.matching.names import changed_places, is_name, other_codes, other_names
from agent.claims.matching.reversals import opposites, point_the_same_way, qualifications, reversals
from agent.claims.matching.search import Search
from agent.claims.matching.words import Word, initials, keys, words
from agent.history.checks import Match, Reason
from agent.text.amounts import Amount
from agent.text.passages import Span

_MAY_LACK = 0.25  # of a clause's telling words
_TOGETHER = 0.4  # of them in one sentence, and of its pairs of neighbouring words
_ADDITION = 3  # words in a row
_CLOSE = 0.25  # of their weight
_STEP = 0.4
_FOREIGN = 0.9  # of its telling words, nowhere in the source
_REWORDED = 5  # telling words; fewer may all have been put otherwise
_SUREST_QUOTATION = 6  # words; fewer may be a term, or a title


class Comparison(NamedTuple):
    status: Match
    sentences: list[Sentence]  # the closest first
    missing: list[str]
    places: Mapping[LiteralSpan, Sentence | None]  # where each figure and quotation stands
    reasons: list[Reason]
    share: float = 0  # of the weight of its words, in those sentences

    @property
    def figures(self) -> list[Amount]:
        """Those that the source has."""
        return [each.amount for each, at in self.places.items() if at and each.amount]

    @property
    def merit(self) -> tuple[bool, bool, bool, float]:
        """To choose between two places. Words count little, since a longer text always has more."""
        share = 0 if self.figures else self.share // _STEP
        return self.status == "matched", self.status != "unmatched", bool(self.figures), share

    def with_reason(self, reason: Reason) -> "Comparison":
        is_wrong = reason.is_conflict or self.status == "unmatched"
        return self._replace(status="unmatched" if is_wrong else "partial", reasons=[reason, *self.reasons])

    @property
    def is_close(self) -> bool:
        """Whether the sentences are about the same thing, rightly or not."""
        return self.share >= _CLOSE or any(at and not each.is_slight for each, at in self.places.items())


def says_something(clause: str) -> bool:
    return bool(words(clause) or literals(clause))


def compare(search: Search, earlier: Sequence[Amount] = ()) -> Comparison:
    """`earlier` are the figures that the answer has already taken from its sources, the latest first."""
    years = {text.year for text in search.cited}
    sought = (each for each in search.literals if not (each.text in years and dates_source(each, search)))
    located = {each: locate(each, search) for each in sought}
    chosen = search.passage(sentence for each in located.values() for sentence in each.sentences)
    held = frozenset[str]().union(*(text.byline for text in search.cited), *(each.keys for each in chosen))
    absent = [word for word in search.words if word.key not in held]
    aligned = [Alignment(search.clause, each.text, search.mark) for each in chosen]
    aligned.sort(key=lambda each: -each.share)
    reasons = [
        *filter(None, _of_literals(search, located, chosen, aligned, earlier)),
        *_of_words(search, located, aligned, held),
    ]
    if search.row and not _names_row(search, chosen):
        reasons.append(Reason("wording", search.row))
    if _is_foreign(search) and not any(each.sentences for each in located.values()):
        reasons.append(Reason("absent"))
    reasons = sorted(dict.fromkeys(reasons), key=lambda each: not each.is_conflict)
    is_covered = _is_covered(search, chosen, held, len(located))
    status: Match = "partial"
    if any(each.is_conflict for each in reasons):
        status = "unmatched"
    elif is_covered and not reasons:
        status = "matched"
    explained = {each.said for each in reasons if each.kind in ("rounded", "computed")}
    places = {
        each: next(iter(found.sentences), None)
        for each, found in located.items()
        if not (each.amount and each.amount.whole.of(search.clause) in explained)
    }
    lacks = [*(each.span for each, at in places.items() if not at), *_phrases(search.clause, absent)]
    missing = (
        [] if status == "matched" else list(dict.fromkeys(span.of(search.clause).strip() for span in lacks))
    )
    whole = sum(search.weights[key] for key in {word.key for word in search.words})
    lost = sum(search.weights[key] for key in {word.key for word in absent})
    return Comparison(status, chosen, missing, places, reasons, 1 - lost / whole if whole else 0)


def _of_literals(
    search: Search,
    located: dict[LiteralSpan, Located],
    chosen: list[Sentence],
    aligned: list[Alignment],
    earlier: Sequence[Amount],
) -> Iterator[Reason | None]:
    for each, place in located.items():
        if each.amount and place.sentences:
            yield _of_found_figure(each.amount, place, aligned[0])
        elif each.amount:
            lack = lacking(each, search, chosen, earlier)
            trusted = [one for one in aligned if lack.kind != "computed" or one.is_verbatim]
            yield next((rival for one in trusted for rival in in_its_place(each.amount, one)), lack)
        elif not place.sentences:
            is_sure = len(QUOTED_WORD.findall(each.text)) >= _SUREST_QUOTATION
            yield Reason("no_quotation" if is_sure else "wording", each.text)


def _of_found_figure(figure: Amount, place: Located, closest: Alignment) -> Reason | None:
    """The source has it, so only the closest sentence can show that it belongs to something else."""
    doubt = place.reason
    if place.sentences[0].heading and not closest.is_verbatim:  # a row's labels tell, and its order does not
        return doubt
    if (rival := next(in_its_place(figure, closest), None)) and (doubt or closest.is_verbatim):
        return rival
    if doubt and doubt.kind == "misplaced" and doubt.found and closest.is_copied:
        return replace(doubt, kind="figure")
    if rival and closest.sentence != place.sentences[0].text:
        return replace(rival, kind="misplaced")
    return doubt


def _of_words(
    search: Search, located: dict[LiteralSpan, Located], aligned: list[Alignment], held: frozenset[str]
) -> Iterator[Reason]:
    if not aligned:
        return
    closest, passages = aligned[0], [each.sentence for each in aligned]
    holders = [sentence for each in located.values() for sentence in each.sentences]
    telling = [closest.sentence, *(each.text for one in holders for each in (one, one.heading) if each)]
    yield from other_codes(search.clause, " ".join(telling))
    yield from other_names(closest, held)
    yield from changed_places(closest)
    yield from reversals(closest)
    yield from opposites(closest, held)
    yield from qualifications(closest, passages)
    known = frozenset(initials(closest.sentence)).union(*(text.byline for text in search.cited))
    for said, found in closest.swaps():
        is_explained = all(
            each.amount or each.key in (known if closest.is_verbatim else known | held) for each in said
        )
        if not (is_explained or point_the_same_way(said[0], found[0])):
            yield Reason("wording", phrase(said, closest.clause), phrase(found, closest.sentence))
    if any(not each.amount for each in located):  # a true quotation may be given to the wrong speaker
        ours = [each for each in closest.said if is_name(each) and each.key in closest.surplus]
        theirs = [each for each in closest.found if is_name(each) and each.key in closest.unused]
        if ours and theirs and not any(each.key in text.byline for each in ours for text in search.cited):
            yield Reason("wording", ours[0].text, theirs[0].text)


def _is_covered(search: Search, chosen: list[Sentence], held: frozenset[str], literals: int) -> bool:
    """Nearly all of its words are there, together and not strewn about, and so is every name."""
    said = [word.key for word in search.words]
    absent = [word for word in search.words if word.key not in held]
    if not (chosen and (said or literals)) or any(word.is_name for word in absent):
        return False
    if any(not is_held and len(list(run)) >= _ADDITION for is_held, run in groupby(said, held.__contains__)):
        return False
    byline = frozenset[str]().union(*(text.byline for text in search.cited))
    each_has = [byline.union(one.keys, one.heading.keys if one.heading else ()) for one in chosen]
    together = [any(own.issuperset(pair) for own in each_has) for pair in pairwise(said)]
    return (
        len(absent) <= _MAY_LACK * (len(said) + literals)
        and max(sum(key in own for key in said) for own in each_has) >= _TOGETHER * len(said)
        and (len(said) <= _ADDITION or sum(together) >= _TOGETHER * len(together))
    )


def _names_row(search: Search, chosen: list[Sentence]) -> bool:
    """Whether a cell's passage is about its row's subject, or that subject is the source itself."""
    beside = (each for one in chosen for each in (one, one.previous if not one.heading else None) if each)
    held = frozenset[str]().union(*(each.keys for each in beside), *(text.names for text in search.cited))
    named = [word.key in held for word in words(search.row)]
    short = re.search(r"\(([A-Z]\w*)\)", search.row)  # as in "Myocardial infarction (MI)"
    return 2 * sum(named) > len(named) or not named or bool(short and held.issuperset(keys(short[1])))


def _is_foreign(search: Search) -> bool:
    """The source has next to none of its words: too few for a rewording, and it is no translation."""
    distinct = {word.key: word for word in search.words}
    strangers = [word for key, word in distinct.items() if key not in search.known]
    enough = _REWORDED - 2 if any(word.is_name for word in strangers) else _REWORDED
    return (
        len(strangers) >= enough
        and len(strangers) > _FOREIGN * len(distinct)
        and all(text.is_in_language_of(search.clause) for text in search.cited)
    )


def _phrases(clause: str, absent: list[Word]) -> list[Span]:
    """Neighbouring words are joined."""
    phrases: list[Span] = []
    for word in absent:
        if phrases and clause[phrases[-1].end : word.span.start] in ("", " ", "-"):
            phrases[-1] = Span(phrases[-1].start, word.span.end)
        else:
            phrases.append(word.span)
    return phrases
