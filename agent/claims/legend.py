"""The symbols and words for what checking found. The screen and the exports use the same ones."""

from collections import Counter
from collections.abc import Iterable

from agent.history.checks import Claim, Judgement, Match, Reference, Retrieval
from agent.history.log import Log
from agent.history.turns import Turn
from agent.sources.coverage import coverage

TASK_ORIGINS = {"lead": "", "edited": "edited by the user", "added": "added by the user"}
SYMBOLS: dict[Match, str] = {"matched": "✓", "partial": "◐", "unmatched": "✗"}
MEANINGS: dict[Match, str] = {
    "matched": "The cited source has these words and figures close together.",
    "partial": "Only part of this was found in the cited source.",
    "unmatched": "Nothing close was found in the cited source, or that source was never read.",
}
CAVEAT = (
    "A match compares words and figures. It does not show that they mean the same in the source, "
    "or that the source is right."
)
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


def tally(claims: Iterable[Claim]) -> dict[Match, str]:
    """Such as "✓ 4 matched", for each status that occurs, from best to worst."""
    counts = Counter(claim.status for claim in claims)
    return {
        status: f"{symbol} {counts[status]} {status}" for status, symbol in SYMBOLS.items() if counts[status]
    }


def retrieval(log: Log, turn: Turn, reference: Reference) -> str:
    """Whether a source was read and, where that is known, how much of it the model had seen by then."""
    source, ids = reference.source, reference.result_ids
    readings = [("the model", source and coverage(log, turn.number, ids, source))]
    for name, worker in log.workers.items():
        own = [each.removeprefix(f"{name}.") for each in ids if each.startswith(f"{name}.")]
        readings.append((f"worker {name}", source and coverage(worker, len(worker.turns), own, source)))
    known = [(reader, seen) for reader, seen in readings if seen]
    if not known:
        return _RETRIEVALS[reference.status]
    reader, seen = max(known, key=lambda each: each[1].share or 0)
    return f"{reader} saw {'all of it' if seen.share == 1 else seen}"
