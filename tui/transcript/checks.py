"""How an answer's checks are drawn: a mark at each citation and, beneath it, the tally and the references."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from agent.claims.annotation import Marker, description
from agent.claims.cited_dois import Caution, cautions
from agent.claims.legend import SYMBOLS, retrieval
from agent.claims.marking import in_doubt, marked_in, tally
from agent.history.checks import Mark, Passage, Reference, TurnEnd
from agent.history.log import Log
from agent.history.turns import Turn
from tui.figures import counted
from tui.safe_text import one_line
from tui.transcript.blocks import Gap, Remark, Target, without_scheme
from tui.transcript.document import Block
from tui.transcript.inline import Link, web_link
from tui.transcript.lines import Line, Span, indented, shortened, wrap
from tui.transcript.markdown import Pins

_ROLES: dict[Mark, str] = {"confirmed": "good", "unconfirmed": "muted", "wrong": "bad"}
_MOST_REASONS = 5
# No tick: that a source was read says nothing for the answer.
_RETRIEVALS = {"read": ("•", "muted"), "seen": ("○", "warning"), "never_retrieved": ("✗", "bad")}


class ClaimLink(NamedTuple):
    turn: int
    claim: int


def marks(turn: Turn, markers: tuple[Marker, ...]) -> Pins:
    """Each marker with its claim's mark."""
    claims = marked_in(turn)

    def spans(marker: Marker) -> Iterator[Span]:
        each, link = claims[marker.claim], ClaimLink(turn.number, marker.claim)
        yield Span(marker.text, _ROLES[each.mark], link)
        yield Span(SYMBOLS[each.mark], _ROLES[each.mark], link, copied=False)
        if each.claim.is_from_image and each.mark == "unconfirmed":
            yield Span(" (read from the image)", "muted", link, copied=False)

    return tuple(tuple(spans(marker)) for marker in markers)


@dataclass(frozen=True, slots=True)
class ClaimsBlock:
    """A count of the claims, by their marks."""

    target: Target
    title: str
    counts: tuple[tuple[str, str], ...]  # each with its role
    first: int  # the claim to open: the first that is in doubt
    estimate: int = 1

    def lines(self, width: int) -> list[Line]:
        """No row ends in the middle of a count."""
        spans, used = [Span(self.title, "muted", "open")], len(self.title)
        for count, role in self.counts:
            fits = used + len(count) + 2 <= width
            used = (used if fits else 0) + len(count) + 2
            spans += Span("  " if fits else "\n  ", action="open"), Span(count, role, "open")
        return wrap(spans, width)


@dataclass(frozen=True, slots=True)
class ReferenceBlock:
    target: Target
    reference: Reference
    retrieval: str  # whether it was read, and how much of it the model saw
    passage: Passage | None
    cautions: tuple[Caution, ...] = ()
    estimate: int = 2

    @property
    def address(self) -> str:
        return self.reference.source.url if self.reference.source else self.reference.address

    @property
    def link(self) -> Link | None:
        return web_link(self.address)

    def lines(self, width: int) -> list[Line]:
        reference = self.reference
        symbol, role = _RETRIEVALS[reference.status]
        label = Span(f"[{one_line(reference.label, 12)}] ") if reference.label else Span(f"{symbol} ", role)
        room, address = width - len(label.text), without_scheme(one_line(self.address))
        title = one_line(reference.source.title if reference.source else description(reference), 400)
        action = "open" if self.passage else self.link
        style = "name" if action else ""
        verdict = f"{symbol} {self.retrieval}" if reference.label and role != "muted" else self.retrieval
        ending = [Span("  "), Span(verdict, role)]
        shown = shortened(address, max(room - len(verdict) - 2, room // 2))
        if not title or without_scheme(title) == address:
            lines = wrap([Span(shown or "Not in the answer's list", style, action), *ending], room)
        elif not address or address in title:
            lines = wrap([Span(title, style, action), *ending], room)
        else:
            lines = wrap([Span(title, style, action), Span(f"\n{shown}", "muted", self.link), *ending], room)
        for caution in self.cautions:
            lines += wrap(
                [Span(f"! {one_line(caution.text, 300)}", "bad" if caution.is_grave else "warning")], room
            )
        return indented(lines, label)


def check_blocks(log: Log, turn: Turn, position: int) -> Iterator[Block]:
    end = turn.end or TurnEnd()
    for index, reference in enumerate(end.references):
        how = retrieval(log, turn, reference).replace("search results only", "search only")
        shown = replace(reference, source=reference.source and log.completed(reference.source))
        target = Target(turn.number, position, index)
        yield ReferenceBlock(target, shown, how, _passage(end, index), cautions(log, reference))
    if claims := marked_in(turn):
        yield Gap()
        counts = tuple((text, _ROLES[mark]) for mark, text in tally(claims).items())
        judge = f" and {one_line(turn.verification.model, 60)}" if turn.verification else ""
        first = next(iter(in_doubt(claims)), 0)
        yield ClaimsBlock(Target(turn.number, position, -1), f"Claims, by words{judge}:", counts, first)
    notable = [each for each in claims if each.mark == "wrong" or each.is_on_other_page]
    for each in sorted(notable, key=lambda each: each.mark != "wrong")[:_MOST_REASONS]:
        text = f"{one_line(each.claim.text, 50)}  {one_line(each.reason, 200)}"
        yield Remark(text, _ROLES[each.mark], f"{SYMBOLS[each.mark]} ")
    for stray in end.stray_citations:
        text = f"“{one_line(stray.text)}”" if stray.kind == "quotation" else one_line(stray.text)
        yield Remark(f"{text}  not found in the sources", "warning", "? ")
    if not end.claims and (found := Counter(each.kind for each in end.citations if each.status == "found")):
        kinds = " and ".join(counted(number, kind) for kind, number in sorted(found.items()))
        yield Remark(f"{kinds} found in the sources, in any context", symbol="· ")


def _passage(end: TurnEnd, index: int) -> Passage | None:
    """Where a reference opens: at the first passage that a claim rests on."""
    reference = end.references[index]
    places = [
        *(each for claim in end.claims for each in claim.passages if each.reference == index),
        *(
            Passage(each.result_id, each.start, each.end)
            for each in end.citations
            if each.text == reference.address and each.result_id
        ),
        *(Passage(result_id, 0, 0) for result_id in reference.result_ids),
    ]
    return places[0] if places else None
