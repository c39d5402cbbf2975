"""The form in which a result is sent once its turn is over: what it was, and what the answer took from it."""

from agent.evidence.claims import claims
from agent.evidence.origin import RECALL, describe, page, sources
from agent.evidence.support import Support, locate
from agent.history.entries import Result
from agent.text.addresses import addresses, same_source
from agent.text.passages import Pages, Span, passages, sentences
from agent.text.ranking import best_first
from agent.text.tokens import clip, count

_WORTHWHILE = 1.5  # times the limit: a smaller result stays as it is
# Characters kept on each side of a figure, as room runs short. Only the narrow ones may pass the limit.
_WIDE_MARGINS, _NARROW_MARGINS = (400, 120, 60), (30, 12)
_PASSAGES_READ = 4


def receipt(result: Result, question: str, answer: str, limit: int = 200) -> str | None:
    """About `limit` tokens, or up to twice that if the answer used many figures. None: it stays."""
    is_recall = result.call.name == RECALL
    if is_recall:
        limit //= 4  # what it found is stored elsewhere, under a receipt of its own
    if result.is_error or result.tokens <= limit * _WORTHWHILE:
        return None
    most = min(2 * limit, int(result.tokens / _WORTHWHILE))
    more = "" if is_recall else "; recall has the rest"
    head = f"[Receipt for {result.id}: {describe(result, min(limit // 3, 60))}{more}]"
    used = list(locate(claims(answer), result.text).values())

    listed = _listed(result, answer, (most * 2 // 3 if used else most) - count(head))
    lines = [head, *listed]
    spent = count("\n".join(lines))
    pages = Pages(result.text)
    if used:
        lines += _behind(result.text, pages, used, min(limit, most) - spent, most - spent)
    elif not is_recall:
        lines += _supporting(result.text, pages, f"{question}\n{answer}", limit - spent)
    return clip("\n".join(lines), most)


def _listed(result: Result, answer: str, room: int) -> list[str]:
    """The addresses of a result that has several, those that the answer cites first."""
    if page(result):
        return []
    found = sources(result)
    cited = {same_source(span.of(answer)) for span in addresses(answer)}
    if not result.sources and "search" not in result.call.name.lower():  # imported: these are mere links
        found = tuple(source for source in found if source.read or same_source(source.url) in cited)
    urls = []
    for source in sorted(found, key=lambda source: same_source(source.url) not in cited):
        if (cost := count(source.url) + 1) <= room:
            urls.append(source.url)
            room -= cost
    return urls


def _behind(text: str, pages: Pages, used: list[Support], usual: int, room: int) -> list[str]:
    """Whole sentences if they fit; else the words around each claim; else the best attested of those."""
    for margin in _WIDE_MARGINS + _NARROW_MARGINS:
        lines = _quote(text, pages, [_trim(text, support, margin) for support in used])
        if count("\n".join(lines)) < (usual if margin in _WIDE_MARGINS else room):
            return lines
    ranked = sorted(used, key=lambda support: -support.agreement)
    return _fitting(text, pages, [_trim(text, support, _NARROW_MARGINS[-1]) for support in ranked], room)


def _trim(text: str, support: Support, margin: int) -> Span:
    exact, sentence = support.exact, support.sentence
    start, end = max(sentence.start, exact.start - margin), min(sentence.end, exact.end + margin)
    if start > sentence.start:
        start = text.find(" ", start, exact.start) + 1 or start
    if end < sentence.end and (space := text.rfind(" ", exact.end, end)) > 0:
        end = space
    return Span(start, end)


def _supporting(text: str, pages: Pages, said: str, room: int) -> list[str]:
    spans = list(passages(text))
    best = (best_first(text, spans, said) or spans)[:_PASSAGES_READ]
    parts = [sentence for span in best for sentence in sentences(text, span)]
    return _fitting(text, pages, best_first(text, parts, said) or parts, room)


def _fitting(text: str, pages: Pages, ranked: list[Span], room: int) -> list[str]:
    kept: list[Span] = []
    for span in ranked:
        if count("\n".join(_quote(text, pages, [*kept, span]))) < room:
            kept.append(span)
    return _quote(text, pages, kept)


def _quote(text: str, pages: Pages, spans: list[Span]) -> list[str]:
    """In document order, with neighbours joined."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end + 1:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return [f"@{span.start}{pages.label(span)}: {span.of(text)}" for span in joined]
