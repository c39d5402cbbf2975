"""The form in which a large result is first sent: the passages that matter to the question, verbatim."""

import re
from collections.abc import Iterator
from itertools import islice

from agent.evidence.origin import argument, describe
from agent.history.entries import Result
from agent.text.passages import Pages, Span, passages
from agent.text.ranking import Ranking, narrow, rerank
from agent.text.terms import query_terms
from agent.text.tokens import clip, count

_HEADING = re.compile(r"\n(#{1,4}) +(\S[^\n]{0,70})")
_URL = re.compile(r"https?://[!-~]+")
_PARTICULAR = 0.2  # a question whose best passage scores less than this is about the page as a whole
_RIVAL = 0.7  # of the best score: if a quarter of the page reaches it, the question only names the subject
_LEADERS = 3  # matches that are shown in full even then
_WEAK = 0.2  # of the best score: below it, a passage is no longer a match
_NEIGHBOUR = 0.15  # a passage often continues the subject of the one beside it without naming it
_RERANKED = 30
_SAMPLE = 80  # tokens
_SMALLEST = 20


def excerpt(result: Result, question: str, limit: int) -> str | None:
    """At most `limit` tokens of the result, or None if it should be sent as it is."""
    if result.is_error or result.tokens <= limit:
        return None
    text, spans = result.text, list(passages(result.text))
    queries = [_URL.sub(" ", question), argument(result, "query")]
    selection = _Selection(result, limit)
    matches, particular = _matches(text, spans, queries)

    for_coverage = int(selection.room * (0.1 if particular else 0.55))
    for rank, span in enumerate(matches):
        if selection.room <= for_coverage:
            break
        most = selection.room if particular else selection.room - for_coverage if rank < _LEADERS else 0
        selection.add(span, " ".join(queries), max(most, _SAMPLE))
    if particular:  # once the matches run out, more of the page is padding that every step would pay for
        selection.room = min(selection.room, max(2 * for_coverage, selection.room - limit // 2))
    for span in spans[:1]:
        selection.add(span, "", 2 * _SAMPLE)
    for span in islice(_spread(spans), limit // 4):
        selection.add(span, "", max(_SAMPLE, limit // len(spans)))
    for span in spans[: limit // 4]:  # room that samples left over, on a page barely above the limit
        selection.add(span, "", selection.room)
    return selection.render()


def _matches(text: str, spans: list[Span], queries: list[str]) -> tuple[list[Span], bool]:
    """The passages that match, best first, and whether the queries ask for anything in particular."""
    asked = [query_terms(query) for query in queries]
    ranking = Ranking(text, spans, (term for each in asked for term in each))
    total: dict[int, float] = {}
    for scores in map(ranking.scores, asked):
        for index, score in scores.items():
            total[index] = total.get(index, 0) + score
    best = max(total.values(), default=0)
    near = {index + step for index in total for step in (-1, 0, 1)} - {-1, len(spans)}
    ranked = sorted(
        (-total.get(index, 0) - _NEIGHBOUR * max(total.get(index - 1, 0), total.get(index + 1, 0)), index)
        for index in near
    )
    rivals = sum(score >= best * _RIVAL for score in total.values())
    particular = best >= _PARTICULAR and rivals <= max(len(spans) // 4, _LEADERS)
    matches = [spans[index] for score, index in ranked if -score >= best * _WEAK]
    order = rerank([span.of(text) for span in matches[:_RERANKED]], " ".join(queries))
    return [matches[index] for index in order] + matches[_RERANKED:], particular


def _spread(spans: list[Span]) -> Iterator[Span]:
    """The first, the last, the middle, the quarters and so on: wherever it stops, the page is covered."""
    yield from spans[:1] + spans[-1:]
    parts = 2
    while parts < 2 * len(spans):
        yield from (spans[len(spans) * odd // parts] for odd in range(1, parts, 2))
        parts *= 2


def _outline(text: str, limit: int) -> str:
    """Headings with their offsets. To fit, deeper levels go first, and then every other heading."""
    headings = [(len(each[1]), f"{each[2].strip()} @{each.start(1)}") for each in _HEADING.finditer(text)]
    while len(headings) > 1:
        if len(headings) < limit and count(line := "; ".join(label for _, label in headings)) <= limit:
            return f"\nOutline: {line}"
        deepest = max(level for level, _ in headings)
        upper = [each for each in headings if each[0] < deepest]
        headings = upper if len(upper) > 3 else headings[::2]
    return ""


class _Selection:
    """The passages chosen so far, and the tokens left for more."""

    def __init__(self, result: Result, limit: int) -> None:
        self._text, self._limit, self._pages = result.text, limit, Pages(result.text)
        self._head = (
            f"[Excerpt of {result.id} ({result.tokens:,} tokens): {describe(result, min(limit // 8, 60))}\n"
            f'For more, call recall with id "{result.id}" and a query or an offset.'
            f"{_outline(result.text, limit // 15)}]"
        )
        self._gap_tokens = count(self._gap(len(self._text) // 2, len(self._text))) + 2
        self._chosen: dict[Span, Span] = {}  # a passage, and the part of it that is shown
        self.room = limit - count(self._head) - self._gap_tokens

    def add(self, passage: Span, query: str, most: int) -> None:
        shown = self._chosen.get(passage)
        if shown == passage or self.room < _SMALLEST + self._gap_tokens:
            return
        paid = count(shown.of(self._text)) + self._gap_tokens if shown else 0
        part = narrow(self._text, passage, query, min(most, self.room + paid - self._gap_tokens))
        if shown and part != passage:
            return
        joined = sum(
            0 <= max(part.start - each.end, each.start - part.end) < 4 for each in self._chosen.values()
        )
        self._chosen[passage] = part
        self.room -= count(part.of(self._text)) + 1 + self._gap_tokens * (1 - joined) - paid

    def render(self) -> str:
        while count(rendered := "\n".join(self._lines())) > self._limit and self._chosen:
            self._chosen.popitem()
        return clip(rendered, self._limit) if not self._chosen else rendered

    def _lines(self) -> Iterator[str]:
        yield self._head
        start = end = 0
        for part in [*sorted(self._chosen.values()), Span(len(self._text), len(self._text))]:
            if part.start - end > 20 or self._text[end : part.start].strip():
                if end:
                    yield self._text[start:end]
                yield self._gap(end, part.start)
                start = part.start
            end = part.end
        if end > start:
            yield self._text[start:end]

    def _gap(self, start: int, end: int) -> str:
        return f"[left out: {start}-{end}{self._pages.label(Span(start, end))}]"
