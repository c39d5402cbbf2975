"""The symbols and words for what checking found. The screen and the exports use the same ones."""

from agent.history.checks import Conflict, Doubt, Judgement, Mark, Reason, Reference, Retrieval
from agent.history.log import Log
from agent.history.turns import Turn
from agent.sources.coverage import coverage

TASK_ORIGINS = {"lead": "", "edited": "edited by the user", "added": "added by the user"}
SYMBOLS: dict[Mark, str] = {"confirmed": "✓", "unconfirmed": "○", "wrong": "✗"}
MEANINGS: dict[Mark, str] = {
    "confirmed": "The cited place says this.",
    "unconfirmed": "It is reworded, and nothing has confirmed it. This is no alarm.",
    "wrong": "It conflicts with its source, or has none.",
}
CAVEAT = "A ✓ shows that the source says so, not that the source is right."
_REASONS: dict[Conflict | Doubt, str] = {
    "figure": "Another figure: the source has {found}, not {said}.",
    "unit": "Another unit or scale: the source has {found}, not {said}.",
    "name": "Another name: the source has {found}, not {said}.",
    "direction": "Another direction: the source has {found} where this has {said}.",
    "order": "The other way round: the source has {found}.",
    "no_figure": "The source has no such figure as {said}.",
    "no_quotation": "The source does not have the quoted words {said}.",
    "no_page": "There is no page {0.said}: the source has {0.found}.",
    "unread": "The cited source was never read.",
    "absent": "Nothing in the cited source is close.",
    "wording": "The source has {found} where this has {said}.",
    "qualifier": "The source has {found} where this has {said}.",
    "misplaced": "The source has {said}, but perhaps for something else.",
    "rounded": "{said} is rounded from the source's {found}.",
    "computed": "{said} is not in the source, and follows from {0.found}.",
    "other_page": "Its support is on page {0.found}, not on page {0.said}.",
    "image": "The model read it from an image, which words cannot check.",
    "loose": "An earlier release found most of these words close together, by a looser rule.",
    "part": "Only part of this was found in the cited source, which lacks {said}.",
}
_RETRIEVALS: dict[Retrieval, str] = {
    "read": "read",
    "seen": "seen in search results only",
    "never_retrieved": "never retrieved",
}
JUDGEMENTS: dict[Judgement, str] = {
    "supported": "supported",
    "partly_supported": "partly supported",
    "unsupported": "unsupported",
    "contradicted": "contradicted",
    "unconfirmed": "no usable verdict",
}


def explained(reason: Reason) -> str:
    if reason.kind == "wording" and not reason.found:
        return f"“{reason.said}” is not in the passage."
    said, found = (f"“{words}”" if words else "no such word" for words in (reason.said, reason.found))
    return _REASONS[reason.kind].format(reason, said=said, found=found)


def retrieval(log: Log, turn: Turn, reference: Reference) -> str:
    """Whether a source was read and, where that is known, how much of it the model had seen by then."""
    source, ids = reference.source, reference.result_ids
    readings = [("the model", source and coverage(log, turn.number, ids, source))]
    for name, worker in log.workers.items():
        own = [each.removeprefix(f"{name}.") for each in ids if each.startswith(f"{name}.")]
        readings.append((f"worker {name}", source and coverage(worker, len(worker.turns), own, source)))
    known = [(reader, seen) for reader, seen in readings if seen]
    if not known:
        return "queried" if source and source.is_queried else _RETRIEVALS[reference.status]
    reader, seen = max(known, key=lambda each: each[1].share or 0)
    everything = "all but its scanned pages" if source and source.scanned_pages else "all of it"
    if source and source.version == "abstract":
        everything = "the abstract"
    return f"{reader} saw {everything if seen.share == 1 else seen}"
