"""Checks an answer with no model call: its references, its claims, and the figures that cite nothing."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from agent.claims.answer.borrowing import with_borrowed_cites
from agent.claims.answer.cites import cites
from agent.claims.answer.masks import blank, without_code_blocks
from agent.claims.answer.reference_list import reference_lists
from agent.claims.answer.statements import statements
from agent.claims.citations import literal_citations, source_citations
from agent.claims.claims import Checked, ClaimChecker
from agent.claims.matching.meaning import Nearness
from agent.claims.references import References
from agent.claims.uncited import Dialogue, Haystack
from agent.embedding.embedder import Embedder
from agent.history.checks import Reference, TurnEnd
from agent.history.entries import Result
from agent.history.log import Log
from agent.sources.works import Works
from agent.text.numbers import decimal_mark

# So that closing each turn of a long conversation does not go through all of its results again.
_GATHERED: WeakKeyDictionary[Log, Haystack] = WeakKeyDictionary()


class Findings(NamedTuple):
    end: TurnEnd
    claims: Sequence[Checked] = ()
    uncited: Sequence[str] = ()  # the statements that cite nothing, but for headings
    recalled: Sequence[str] = ()  # the claims that rest on an earlier turn's results


def check(answer: str, results: Iterable[Result], questions: Sequence[str] = ()) -> TurnEnd:
    """`results` come oldest first. A figure that only repeats one of the questions needs no source."""
    return _examine(answer, Haystack(Works(results)), Dialogue(questions), ()).end


def check_latest(log: Log, answer: str | None = None, embedder: Embedder | None = None) -> TurnEnd:
    """Of the latest turn's answer, or of `answer` in its place. The turn may be open; nothing is logged."""
    return examine_latest(log, log.turns[-1].answer if answer is None else answer, embedder).end


def examine_latest(log: Log, answer: str, embedder: Embedder | None = None) -> Findings:
    if not answer.strip():
        return Findings(TurnEnd())
    questions = [
        "\n".join(
            [turn.question.text, *(each.text for _, each in turn.interjections if each.speaker == "user")]
        )
        for turn in log.turns
    ]
    earlier = log.turns[:-1]
    references = (each for turn in earlier if turn.end for each in turn.end.references)
    dialogue = Dialogue(questions, [turn.answer for turn in earlier])
    findings = _examine(answer, _gathered(log), dialogue, references, embedder)
    own = {outcome.result.id for outcome in log.turns[-1].outcomes}
    recalled = (
        each for each in findings.end.claims if any(one.result_id not in own for one in each.passages)
    )
    return findings._replace(recalled=[each.text for each in recalled])


def _gathered(log: Log) -> Haystack:
    results = {outcome.result.id: outcome.result for outcome in log.evidence}
    haystack = _GATHERED.get(log)
    if haystack is None or not haystack.works.results.keys() <= results.keys():  # a turn was taken back
        haystack = _GATHERED[log] = Haystack(Works())
    haystack.works.add(results.values())
    return haystack


def _examine(
    answer: str,
    haystack: Haystack,
    dialogue: Dialogue,
    earlier: Iterable[Reference],
    embedder: Embedder | None = None,
) -> Findings:
    prose = without_code_blocks(answer)
    lists = reference_lists(prose)
    references = References(
        answer, haystack.works, [entry for each in lists for entry in each.entries], earlier
    )
    prose = blank(prose, (each.span for each in lists))
    named = [span for span in references.named if span.of(prose).strip()]
    cited = cites(prose, named, references.labels)
    mark = decimal_mark(prose)
    stated = with_borrowed_cites(prose, statements(prose, cited))
    claims = list(ClaimChecker(references, mark, Nearness(embedder) if embedder else None).check(stated))
    references.complete()

    uncited = blank(
        prose, [*(each.claim.span for each in claims), *(each.span for each in cited if not each.words)]
    )
    literals = literal_citations(claims, uncited, mark, haystack, dialogue, references)
    end = TurnEnd(
        (*source_citations(answer, references, claims, literals), *literals),
        tuple(each.claim for each in claims),
        tuple(references.all),
        (*lists[-1].span,) if lists else None,
    )
    said = [each.text for each in stated if not (each.clauses or prose.endswith("# ", 0, each.span.start))]
    return Findings(end, claims, said)
