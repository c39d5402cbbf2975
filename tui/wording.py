"""Sentences that the chat and the headless commands share."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

from agent.accounting.ledger import Ledger
from agent.accounting.ruler import Ruler
from agent.events import Folding, Retrying, Stalled
from agent.history.entries import RequestRecord, Summary
from agent.history.log import Log
from agent.history.runs import Unit
from agent.sources.cautions import gravest
from agent.spending.account import billed_in
from agent.text.money import dollars
from tui.figures import about, compact, counted, joined

if TYPE_CHECKING:
    from store.documents.catalogue import Catalogued
    from store.documents.corpus import Refreshed

ENDINGS = {
    "partial": "Partial: this answer was interrupted.",
    "cut_short": "Cut short: the model was told to answer before it had finished.",
    "max_tokens": "Cut off: the answer reached the model's length limit.",
    "refusal": "The model declined to answer.",
}
DOUBTS = {
    "seen": "seen in search results only",
    "never_retrieved": "never retrieved",
    "not_found": "not found in the sources",
}
ORIGINS = {
    "fold": "folded",
    "requested": "folded on request",
    "edit": "edited by you",
    "restored": "restored",
}


def request_name(record: RequestRecord) -> str:
    return {"summary": "fold", "verify": "judge", "search": "web", "table": "row"}.get(
        record.purpose, f"{record.turn}.{record.step}"
    )


def spent_on(records: Sequence[RequestRecord], unit: Unit) -> str:
    """As the header would give it, in a cap's unit."""
    return Ledger.of(records).shown() if unit == "dollars" else compact(int(billed_in(records, unit)))


def retrying(event: Retrying, seconds_left: float) -> str:
    minutes, seconds = divmod(max(ceil(seconds_left), 0), 60)
    wait = f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
    return f"Retrying in {wait} (attempt {event.attempt} of {event.attempts}): {event.cause}"


def stalled(event: Stalled) -> str:
    return f"Nothing from {event.model} for {event.seconds:,.0f} s. Still waiting"


def folding(event: Folding) -> str:
    piece = f", piece {event.piece} of {event.pieces}" if event.pieces > 1 else ""
    return f"Folding up to turn {event.through} into the summary{piece}"


def indexed(refreshed: "Refreshed") -> str:
    skipped = [f"\nSkipped {name}: {reason}" for name, reason in refreshed.skipped]
    ready = counted(refreshed.indexed + refreshed.unchanged, "document")
    return f"{ready} to search ({refreshed.indexed:,} newly indexed).{''.join(skipped)}"


def document_state(entry: "Catalogued") -> str:
    return "; ".join(filter(None, (gravest(entry.source.record), _shortfall(entry))))


def _shortfall(entry: "Catalogued") -> str:
    """Why a document of the library is less than its whole text, if it is."""
    source = entry.source
    if entry.problem:
        return f"not indexed: {entry.problem}"
    if entry.content is None:
        return "not indexed yet"
    if source.behind is not None:
        return "a model's earlier answer"
    if source.version == "abstract":
        return "no file: title and abstract only"
    return (
        f"{source.scanned_pages} of {source.pages} pages are scans, with no text"
        if source.scanned_pages
        else ""
    )


def summary_facts(summary: Summary, ruler: Ruler) -> str:
    before, after = ruler.like(summary.message, summary.replaced_tokens), ruler.message(summary.message)
    sizes = f"{about(before)} shortened to ~{after:,}"
    return joined(
        [summary.coverage.capitalize(), sizes, f"cost {dollars(summary.cost)}", ORIGINS[summary.origin]]
    )


def audit_totals(summary: Summary) -> str:
    """Such as "sources: 9 kept, 2 restored · figures: 4 kept"."""
    parts = []
    for kind, name in (("url", "sources"), ("identifier", "identifiers"), ("figure", "figures")):
        fates = Counter(fact.fate for fact in summary.audit if fact.kind == kind and fact.is_used)
        if fates:
            parts.append(f"{name}: " + ", ".join(f"{number} {fate}" for fate, number in fates.items()))
    return joined(parts)


def no_summary(log: Log, policy: str, budget: int) -> str:
    if not log.turns:
        return "There is no summary yet, because the conversation has not begun."
    if policy in ("summary", "evidence"):
        return (
            f"There is no summary yet. The {policy} policy writes one when you next send with more history "
            f"than its budget of {budget:,} tokens allows."
        )
    return f"There is no summary yet: the {policy} policy writes none. The summary and evidence policies do."
