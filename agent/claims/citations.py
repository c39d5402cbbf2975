"""Lists each source, figure and quotation of an answer once, with whether and where it was found."""

from collections.abc import Iterator, Sequence

from agent.claims.answer.literals import LiteralSpan, literals
from agent.claims.claims import Checked
from agent.claims.matching.arithmetic import derivation
from agent.claims.matching.cited_text import CitedText
from agent.claims.matching.search import Search
from agent.claims.references import References, retrieval
from agent.claims.uncited import Dialogue, Haystack, Occurrence
from agent.history.checks import Citation
from agent.sources.works import Work
from agent.text.addresses import same_source
from agent.text.amounts import Amount
from agent.text.passages import Span

_MOST_SAID = 2_000  # characters of an answer, by which to choose a passage of a source that it merely lists


def source_citations(
    answer: str, references: References, claims: Sequence[Checked], found: Sequence[Citation]
) -> Iterator[Citation]:
    """One for each address that the answer gives."""
    passages = [each for checked in claims for each in checked.claim.passages]
    places = [
        (each.result_id, Span(each.start, each.end), references.works[each.reference]) for each in passages
    ]
    done: set[str] = set()
    for span, address in references.named.items():
        if (key := same_source(address)) in done:
            continue
        done.add(key)
        if (work := references.work_at(address)) is None:
            yield Citation("source", span.of(answer), "never_retrieved")
            continue
        cited = (Occurrence(name, at) for name, at, other in places if other and other.source == work.source)
        place = next(cited, None) or _likeliest(work, answer, found)
        yield Citation("source", span.of(answer), retrieval(work), place.result_id, *place.span)


def literal_citations(
    claims: Sequence[Checked],
    uncited: str,
    mark: str,
    haystack: Haystack,
    dialogue: Dialogue,
    references: References,
) -> list[Citation]:
    """In the answer's order. `uncited` is the answer with its claims and references blank.

    What a claim gives counts as found only in the source that it cites. With nothing retrieved, the answer
    is plainly from memory, and nothing is listed.
    """
    if not haystack.works.results:
        return []
    found: dict[str, tuple[int, Citation]] = {}  # by the particular's key, with where the answer has it
    inputs: list[tuple[int, Amount]] = []  # the figures that were found, each after where the answer has it
    lacking: list[LiteralSpan] = []
    for claim, comparisons in claims:
        inputs += ((claim.span[0], amount) for each in comparisons for amount in each.figures)
        for each, home in (pair for comparison in comparisons for pair in comparison.places.items()):
            if not each.is_slight and (each.key not in found or not home):
                place = Occurrence(home.part.result.id, home.span) if home else None
                found[each.key] = claim.span[0], _citation(each, place)
    cited = [result for work in references.works if work for result in work.results]
    for each in literals(uncited, mark):
        if not (each.is_slight or each.key in found or dialogue.came_from_user(each)):
            citation = _citation(each, haystack.find(each, cited))
            if each.amount and citation.status == "found":
                inputs.append((each.span.start, each.amount))
            elif each.amount:
                lacking.append(each)
            found[each.key] = each.span.start, citation
    for each in lacking:
        nearest = [amount for _, amount in sorted(inputs, key=lambda one: abs(one[0] - each.span.start))]
        if each.amount and derivation(each.amount, nearest):
            found[each.key] = each.span.start, Citation("figure", each.text, "computed")
    return [citation for _, citation in sorted(found.values(), key=lambda each: each[0])]


def _citation(particular: LiteralSpan, place: Occurrence | None) -> Citation:
    if place is None:
        return Citation(particular.kind, particular.text, "not_found")
    return Citation(particular.kind, particular.text, "found", place.result_id, *place.span)


def _likeliest(work: Work, answer: str, found: Sequence[Citation]) -> Occurrence:
    """For a source that no claim draws on."""
    ids = [result.id for result in work.results]
    if work.source.read and (figure := next((each for each in found if each.result_id in ids), None)):
        return Occurrence(figure.result_id, Span(figure.start, figure.end))
    text = CitedText.of(work)
    if work.source.read and (sentence := Search(answer[:_MOST_SAID], [text]).closest()):
        return Occurrence(sentence.part.result.id, sentence.span)
    if text.parts and not work.source.read:
        return Occurrence(text.parts[0].result.id, text.parts[0].span)
    return Occurrence(ids[0], Span(0, 0))
