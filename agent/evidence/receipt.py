"""The form in which a result is sent once its turn is over: what it was, and what the answer took from it."""

from agent.claims.checking import Findings
from agent.evidence.found_tools import found_tools_receipt
from agent.evidence.usage import usage
from agent.history.entries import Result
from agent.history.server_calls import FIND_TOOLS
from agent.sources.cautions import flags
from agent.sources.origin import RECALL, describe, page, sources
from agent.sources.places import Places, way_to_more
from agent.text.addresses import same_source
from agent.text.passages import Span
from agent.text.tokens import clip, count

_WORTHWHILE = 1.5  # times the limit: a smaller result stays as it is
_MOST_TRIED = 60  # sentences


def receipt(result: Result, question: str, findings: Findings, limit: int = 200) -> str | None:
    """About `limit` tokens, or up to twice that if the answer used much of it. None: it stays."""
    if result.images:
        return f'[Receipt for {result.id}: {result.text[:300]} recall id "{result.id}" shows it again.]'
    most = 2 * limit
    if is_recall := result.call.name == RECALL:
        limit //= 4  # what it found is stored elsewhere, under a receipt of its own
    if result.is_error or result.tokens <= limit * _WORTHWHILE:
        return None
    if result.call.name == FIND_TOOLS and (signatures := found_tools_receipt(result, most)):
        return signatures
    most = min(most, int(result.tokens / _WORTHWHILE))
    about = RECALL if is_recall else f"{describe(result, min(limit // 3, 60))}; {way_to_more(result)}"
    head = f"[Receipt for {result.id}: {about}]"
    needed, helpful = usage(result, question, findings)

    lines = [head, *_listed(result, findings, (most * 2 // 3 if needed else most) - count(head))]
    spent = count("\n".join(lines))
    quotations = _Quotations(result)
    quotations.add(needed, most - spent)
    quotations.add(helpful, min(limit, most) - spent)
    return clip("\n".join([*lines, *quotations.lines(quotations.kept)]), most)


def _listed(result: Result, findings: Findings, room: int) -> list[str]:
    """The addresses of a result that has several, those that the answer cites first."""
    if page(result):
        return []
    found = sources(result)
    cited = {same_source(each.source.url) for each in findings.end.references if each.source}
    if not result.sources and "search" not in result.call.name.lower():  # imported: these are mere links
        found = tuple(source for source in found if source.read or same_source(source.url) in cited)
    urls = []
    for source in sorted(found, key=lambda source: same_source(source.url) not in cited):
        if (cost := count(line := flags(source) + source.url) + 1) <= room:
            urls.append(line)
            room -= cost
    return urls


class _Quotations:
    """Whole sentences or rows. One that does not fit is left out, since a part of it could mislead."""

    def __init__(self, result: Result) -> None:
        self.kept: list[Span] = []
        self._text, self._places = result.text, Places(result)

    def add(self, spans: list[Span], room: int) -> None:
        for span in list(dict.fromkeys(spans))[:_MOST_TRIED]:
            if count("\n".join(self.lines([*self.kept, span]))) < room:
                self.kept.append(span)

    def lines(self, spans: list[Span]) -> list[str]:
        """In document order, with neighbours joined."""
        joined: list[Span] = []
        for span in sorted(spans):
            if joined and span.start <= joined[-1].end + 1:
                joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
            else:
                joined.append(span)
        return [f"{self._places.label(span)}: {span.of(self._text)}" for span in joined]
