"""Checks an answer's sources, quotations and figures against what the conversation retrieved."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice

from agent.evidence.claims import Claim, blank, claims, figures, without_code, wording
from agent.evidence.origin import is_evidence, page, sources
from agent.evidence.support import Support, locate
from agent.history.checks import Citation
from agent.history.entries import Result
from agent.history.sources import Source
from agent.history.turns import Outcome
from agent.text.addresses import addresses, is_web, same_source
from agent.text.numbers import NUMBER, readings
from agent.text.passages import Span, passages, sentence_around
from agent.text.ranking import best_first

__all__ = ["check", "same_source"]

_FILE = r"\.(?i:md|markdown|txt|html?|pdf)\b"
_LINKED_FILE = re.compile(rf"\]\(<?([^()<>\n:]{{1,300}}{_FILE})")
_NAMED_FILE = re.compile(rf"(?<![\w./-])([\w./-]{{1,300}}{_FILE})")
_MOST_PASSAGES = 3_000  # of a cited page, ranked when no figure or quotation points into it
_CONVINCING = 4  # terms shared with the answer's sentence, after which no other result is searched
_SECOND_OPINION = 2_000_000  # characters searched for a better place, once a claim has been found

_Retrieved = dict[str, tuple[Result, Source]]  # by comparison key
_Found = dict[Claim, tuple[Result, Support]]


def check(answer: str, outcomes: Sequence[Outcome], questions: Sequence[str] = ()) -> tuple[Citation, ...]:
    """The answer's sources, then its quotations and figures. `outcomes` come oldest first."""
    results = [outcome.result for outcome in outcomes if is_evidence(outcome.result)]
    retrieved = _retrieved(results)
    mentions = _mentions(answer, retrieved)
    cited = {retrieved[key][0].id for key in mentions if key in retrieved}
    own = _own_claims(blank(answer, mentions.values()), answer, questions) if results else []
    found = _find(own, sorted(results, key=lambda result: result.id in cited)[::-1])
    return (
        *(_source(answer, span, retrieved.get(key), found) for key, span in mentions.items()),
        *(_claim(claim, found) for claim in own),
    )


def _retrieved(results: list[Result]) -> _Retrieved:
    retrieved: _Retrieved = {}
    for result in results:
        for source in sources(result):
            key = same_source(source.url)
            if source.read or key not in retrieved or not retrieved[key][1].read:
                retrieved[key] = (result, source)
    return retrieved


def _mentions(answer: str, retrieved: _Retrieved) -> dict[str, Span]:
    """Where the answer first names each source, by comparison key."""
    prose = without_code(answer)
    named = [(same_source(span.of(answer)), span) for span in addresses(prose)]
    rest = blank(answer, (span for _, span in named))
    documents = [source.url for _, source in retrieved.values() if not is_web(source.url)]
    for spelling, path in _spellings(documents):
        pattern = rf"(?<![A-Za-z0-9_/-])(?:\./)?{re.escape(spelling)}(?![A-Za-z0-9])"
        if spelling in rest and (spans := [Span(*each.span()) for each in re.finditer(pattern, rest)]):
            named.append((same_source(path), spans[0]))
            rest = blank(rest, spans)
    # A bare file name is a citation only where there are documents to cite.
    for found in (_NAMED_FILE if documents else _LINKED_FILE).finditer(without_code(rest)):
        named.append((same_source(found[1]), Span(*found.span(1))))
    mentions: dict[str, Span] = {}
    for key, span in sorted(named, key=lambda each: each[1]):
        mentions.setdefault(key, span)
    return mentions


def _spellings(paths: list[str]) -> Iterator[tuple[str, str]]:
    """Longest first, so that `old notes.md` is not taken for `notes.md`."""
    names = {path.rpartition("/")[2]: path for path in paths} | {path: path for path in paths}
    for name in sorted(names, key=len, reverse=True):
        for spelling in (name, unicodedata.normalize("NFC", name), name.replace(" ", "%20")):
            yield spelling, names[name]


def _own_claims(masked: str, answer: str, questions: Sequence[str]) -> list[Claim]:
    """Those that do not merely repeat the user. Digits in a source's name are masked."""
    asked = "\n".join(questions)
    given = {amount for number in set(NUMBER.findall(asked)) for amount in readings(number)}
    said = wording(asked)
    quotations = [claim for claim in claims(answer) if claim.kind == "quotation" and claim.key not in said]
    own = [figure for figure in figures(masked) if given.isdisjoint(figure.values)]
    return sorted(quotations + own, key=lambda claim: claim.span)


def _find(wanted: list[Claim], results: list[Result]) -> _Found:
    found: _Found = {}
    searched = 0
    for result in results:
        searched += len(result.text)
        missing = [claim for claim in wanted if claim not in found]
        doubtful = [
            claim
            for claim, (_, support) in found.items()
            if claim.kind == "figure" and support.agreement < _CONVINCING and searched < _SECOND_OPINION
        ]
        for claim, support in locate(missing + doubtful, result.text).items():
            if claim not in found or support.agreement > found[claim][1].agreement:
                found[claim] = (result, support)
    return found


def _source(answer: str, span: Span, origin: tuple[Result, Source] | None, found: _Found) -> Citation:
    if origin is None:
        return Citation("source", span.of(answer), "never_retrieved")
    result, source = origin
    sentence = sentence_around(answer, span)
    supports = [
        support.sentence
        for claim, (holder, support) in sorted(
            found.items(), key=lambda each: each[0].span.start < sentence.start
        )
        if holder is result
    ]
    if not page(result) and (at := result.text.find(source.url)) >= 0:
        passage = _hit_around(result.text, at)
    elif supports:
        passage = supports[0]
    else:
        passage = _best_passage(result.text, blank(answer, addresses(answer)), sentence)
    return Citation("source", span.of(answer), "read" if source.read else "seen", result.id, *passage)


def _hit_around(text: str, at: int) -> Span:
    """The entry of a list of hits that holds that offset."""
    earliest, latest = max(at - 300, 0), min(at + 900, len(text))
    before, after = text.rfind("\n\n", earliest, at), text.find("\n\n", at, latest)
    return Span(earliest if before < 0 else before + 2, latest if after < 0 else after)


def _best_passage(text: str, answer: str, sentence: Span) -> Span:
    """For the sentence that cites it; or, from a list of references, for the whole answer."""
    said = sentence.of(answer)
    spans = list(islice(passages(text), _MOST_PASSAGES))
    ranked = best_first(text, spans, said if len(wording(said).split()) > 5 else answer)
    return next(iter(ranked or spans), Span(0, 0))


def _claim(claim: Claim, found: _Found) -> Citation:
    if claim not in found:
        return Citation(claim.kind, claim.text, "not_found")
    result, support = found[claim]
    return Citation(claim.kind, claim.text, "found", result.id, *support.sentence)
