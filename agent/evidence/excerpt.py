"""The form in which a large result is first sent: the passages that matter to the question, verbatim."""

import re
from collections.abc import Iterator
from itertools import islice

from agent.embedding.vectors import EFFORT, Vectors
from agent.history.entries import Rendition, Result
from agent.retrieval.matches import Matcher, Scope
from agent.sources.origin import argument, describe
from agent.sources.places import quotes_others
from agent.text.gist import is_particular
from agent.text.outline import Outline
from agent.text.passages import Pages, Span, passages, spread
from agent.text.ranking import narrow
from agent.text.tokens import clip, count

_URL = re.compile(r"https?://[!-~]+")
_NOTE = re.compile(r"^\[?Note: ", re.MULTILINE)  # says what could not be read
_OPENING = 3  # passages
_WHOLE = 3_500  # tokens: cutting less would save less than one further read costs
_LARGEST_SHARE = 0.65  # of the result, for the same reason
_WHOLE_FOR_GIST = 2  # times the limit: a summary of samples is worth less than half of a real one
_GIST = re.compile(r"[\W\d]*(abstract|(executive )?summary|conclusions?)\b", re.IGNORECASE)
_FOR_GIST = 0.4  # of the room for samples
_LEADERS = 3  # matches that are shown in full even when the question is broad
_SAMPLE = 80  # tokens
_SMALLEST = 20
_FOR_SAMPLES: dict[Scope, float] = {"particular": 0, "faint": 0.4, "subject": 0.55, "none": 0.8}
_CAVEATS: dict[Scope, str] = {
    "particular": "",
    "faint": "The match is weak, so the rest is sampled. ",
    "subject": "The question is broad, so the whole is sampled. ",
    "none": "No passage matches the question well, so the whole is sampled. ",
}


def is_worth_cutting(result: Result, limit: int) -> bool:
    if result.is_error or result.is_wanted_whole or quotes_others(result):
        return False
    return result.tokens > min(limit * 1.2, _WHOLE)


def excerpt(
    result: Result, question: str, limit: int, vectors: Vectors | None = None, effort: int = EFFORT
) -> Rendition | None:
    """At most `limit` tokens of the result, or None if it should be sent as it is."""
    if not is_worth_cutting(result, limit):
        return None
    text, queries = result.text, [_URL.sub(" ", question), argument(result, "query")]
    particular = list(filter(is_particular, queries))
    if not particular and result.tokens <= limit * _WHOLE_FOR_GIST:
        return None
    limit = min(limit, int(result.tokens * _LARGEST_SHARE))
    spans, outline = list(passages(text)), Outline(text)
    if particular:
        matches, scope = Matcher(text, spans, outline, particular).best(vectors, effort)
    else:
        matches, scope = Matcher(text, spans, outline, queries).best(None, 0).passages[:_LEADERS], "subject"
    selection = _Selection(result, outline, _head(result, outline, scope, limit), limit)

    for note in (span for span in spans[:_OPENING] if _NOTE.search(span.of(text))):
        selection.add(note, "Note", 2 * _SAMPLE)
    for_samples = int(selection.room * _FOR_SAMPLES[scope])
    for rank, span in enumerate(matches):
        if selection.room <= for_samples:
            break
        is_in_full = rank < _LEADERS or scope != "subject"
        most = max(selection.room - for_samples, _SAMPLE) if is_in_full else _SAMPLE
        selection.add(span, " ".join(queries), most)
    for span in spans[:1]:  # it says what the text is
        selection.add(span, "", 2 * _SAMPLE)
    if for_samples:
        kept_back = selection.room * (1 - _FOR_GIST)
        for span in _gist(spans, outline):
            selection.add(span, "", int(selection.room - kept_back))
        body = [span for span in spans if not outline.is_padding(span)] or spans
        for span in islice(spread(body), limit // 4):
            selection.add(span, "", max(_SAMPLE, limit // len(body)))
        for span in body[: limit // 4]:  # room that samples left over
            selection.add(span, "", selection.room)
    return Rendition(result.id, "excerpt", selection.render(), shown=tuple(selection.shown()))


def _gist(spans: list[Span], outline: Outline) -> list[Span]:
    """The text's own account of itself. An abstract often has no heading, and is then in the opening."""
    titled = [span for span in spans if any(map(_GIST.match, outline.path(span)[-2:]))]
    return [*titled, *spans[: 2 * _OPENING]]


def _head(result: Result, outline: Outline, scope: Scope, limit: int) -> str:
    sections = outline.line(limit // 15)
    return (
        f"[Excerpt of {result.id} ({result.tokens:,} tokens): {describe(result, min(limit // 8, 60))}\n"
        f'{_CAVEATS[scope]}For more, call recall with id "{result.id}".'
        + (f"\nOutline: {sections}]" if sections else "]")
    )


class _Selection:
    """The passages chosen so far, and the tokens left for more."""

    def __init__(self, result: Result, outline: Outline, head: str, limit: int) -> None:
        self._text = text = result.text
        self._outline, self._pages = outline, Pages(result.pages, len(text))
        self._head, self._limit = head, limit
        middle = Span(len(text) // 2, len(text) // 2 + 1)
        self._gap_tokens = count(self._gap(len(text) // 3, middle)) + 2
        self._chosen: dict[Span, Span] = {}  # a passage, and the part of it that is shown
        self.room = limit - count(head) - self._gap_tokens

    def add(self, passage: Span, query: str, most: int) -> None:
        shown = self._chosen.get(passage)
        if shown == passage or min(most, self.room - self._gap_tokens) < _SMALLEST:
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

    def shown(self) -> list[Span]:
        """In order, with neighbours joined."""
        runs: list[Span] = []
        for part in sorted(self._chosen.values()):
            end = runs[-1].end if runs else 0
            if self._is_blank(end, part.start):
                part = Span(runs.pop().start if runs else 0, part.end)
            runs.append(part)
        if runs and self._is_blank(runs[-1].end, len(self._text)):
            runs[-1] = Span(runs[-1].start, len(self._text))
        return runs

    def _is_blank(self, start: int, end: int) -> bool:
        return end - start <= 20 and not self._text[start:end].strip()

    def _lines(self) -> Iterator[str]:
        yield self._head
        end, length = 0, len(self._text)
        for run in self.shown():
            if run.start > end:
                yield self._gap(end, run)
            yield run.of(self._text)
            end = run.end
        if end < length:
            yield self._gap(end, Span(length, length))

    def _gap(self, start: int, following: Span) -> str:
        """It says where the text goes on, so that the model can cite the page and knows the section."""
        gap, opening = Span(start, following.start), following.of(self._text)
        page, section = self._pages.at(following.start), self._outline.path(following)[-1:]
        place = [f"page {page}"] if page and not opening.startswith("[Page ") else []
        if section != self._outline.path(Span(start - 1, start))[-1:] and "# " not in opening[:20]:
            place += section
        onward = f"; next: {', '.join(place)}" if place and opening else ""
        return f"[left out: {gap.start}-{gap.end}{self._pages.label(gap)}{onward}]"
