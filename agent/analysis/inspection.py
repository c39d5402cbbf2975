"""Answers from the request records: what changed, why the cache missed, and what each result has cost."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.accounting.ledger import total
from agent.accounting.prices import cache_minimum, cache_seconds, price
from agent.accounting.ruler import Ruler
from agent.conversation import Conversation
from agent.evidence.attachments import attached_name
from agent.history.entries import ATTACH, Entry, Interjection, Question, Reply, Result, Sent, Setup
from agent.history.log import Log
from agent.history.manifests import Trace
from agent.planning.planner import plan_request
from agent.providers.services import service_of

DRAFT = -2  # in place of a position
FORMS = {
    "whole": "whole",
    "excerpt": "as an excerpt",
    "receipt": "as a receipt",
    "stub": "as a stub",
    "cut": "cut short",
    "summary": "whole",
    "dropped": "as a note that you dropped it",
}


@dataclass(frozen=True, slots=True)
class Changes:
    shared: int  # leading messages that are the same in both requests
    added: Sequence[Sent]
    rewritten: Sequence[tuple[Sent, Sent]]
    removed: Sequence[Sent]


@dataclass(frozen=True, slots=True)
class Expense:
    position: int
    result: Result
    times: int
    tokens: int  # over all those times
    cost: float | None


def next_trace(conversation: Conversation, draft: str) -> Trace:
    """The request that sending `draft` would make. The draft is not in the log, so it is spelled out."""
    situation = conversation.situation(draft)
    trace, current = replace(plan_request(situation).trace, setup=situation.setup), situation.turns[-1]
    if current.position < len(conversation.log.entries):
        return trace
    question = replace(trace.sent[-1], position=DRAFT, note=current.question.message.text)
    return replace(trace, sent=(*trace.sent[:-1], question))


def name_of(entries: Sequence[Entry], sent: Sent) -> str:
    if sent.form == "summary":
        return "summary"
    match entries[sent.position] if 0 <= sent.position < len(entries) else None:
        case Result(call=call, is_error=False) as result if call.name == ATTACH:
            return f"{result.id} {attached_name(result)}"
        case Result(id=result_id, call=call):
            return f"{result_id} {call.name}"
        case Reply(message=message) if message.calls:
            return "attaching" if message.calls[0].name == ATTACH else "tool call"
        case Reply():
            return "answer"
        case Question():
            return "question"
        case Interjection(speaker=speaker):
            return "your message" if speaker == "user" else "note from Satchel"
    return "your question" if sent.position == DRAFT else "text"


def setup_at(log: Log, position: int) -> Setup:
    return next((each for each in reversed(log.entries[:position]) if isinstance(each, Setup)), Setup(""))


def ruler_at(log: Log, trace: Trace) -> Ruler:
    if trace.record.purpose != "answer":
        return Ruler(trace.record.model)
    return Ruler.of(trace.record, trace.setup or setup_at(log, trace.position or 0))


def changes(before: Trace, after: Trace) -> Changes:
    old, new = ({sent.position: sent for sent in trace.sent} for trace in (before, after))
    pairs = zip(before.sent, after.sent, strict=False)
    shared = next((at for at, (a, b) in enumerate(pairs) if a != b), min(len(before.sent), len(after.sent)))
    return Changes(
        shared,
        added=[sent for at, sent in new.items() if at not in old],
        rewritten=[(old[at], sent) for at, sent in new.items() if at in old and old[at] != sent],
        removed=[sent for at, sent in old.items() if at not in new],
    )


def cache_story(log: Log, before: Trace | None, after: Trace, sent_at: float) -> str:
    """Why the request did, or would, miss the cache: the first cause, in the provider's order."""
    record, minimum = after.record, cache_minimum(after.record.model)
    if record.purpose != "answer":
        return "This request stands apart from the dialogue, and is not cached."
    if record.cache == "off":
        return "Caching is off (--cache)."
    if before is None:
        return "This is the first request, so nothing was cached before it."
    if before.record.model != record.model:
        return f"The model changed from {before.record.model}, and each model has its own cache."
    if (idle := sent_at - before.record.sent_at) > cache_seconds(record.model, record.cache):
        return f"The cache expired: the request before was {idle / 60:,.0f} minutes earlier."
    if before.record.estimate.total < minimum:
        return f"The request before was under this model's minimum for caching, {minimum:,} tokens."
    if setup_at(log, before.position or 0) != (after.setup or setup_at(log, after.position or 0)):
        return "The instructions or tools changed. They come first, so nothing can be read from the cache."
    if before.record.effort != record.effort:
        return f"The effort changed to {record.effort}, which misses the message cache."
    shared = changes(before, after).shared
    if shared < len(before.sent):
        ruler = ruler_at(log, before)
        lost = sum(ruler.sent(log, sent) for sent in before.sent[shared:])
        return (
            f"{_first_change(log, before.sent[shared], after)} The cache holds only an unchanged start, "
            f"so the ~{lost:,} tokens that were sent from message {shared + 1} on cannot be read from it."
        )
    if not record.tools_allowed and service_of(record.model).api == "messages":
        return "Tools were turned off for the last step, which on this API misses the message cache."
    if record.usage and not record.usage.cached:
        return (
            "Nothing earlier changed, yet the server reports no cached tokens: it may not cache, or not say."
        )
    return "Nothing earlier changed, so only the new messages miss the cache."


def _first_change(log: Log, old: Sent, after: Trace) -> str:
    new = next((sent for sent in after.sent if sent.position == old.position), None)
    if old.form == "summary":
        is_replaced = after.sent[0].form == "summary"
        return "The summary has been rewritten." if is_replaced else "The summary is no longer sent."
    turn = log.turn_at(old.position)
    name = f"{f'Turn {turn.number}' if turn else 'A withdrawn turn'}'s {name_of(log.entries, old)}"
    if new is None:
        return f"{name} is no longer sent."
    if new == old:
        return f"{name} now has another message before it."
    if new.form == old.form:
        ruler = ruler_at(log, after)
        return f"{name} now takes ~{ruler.sent(log, new):,} tokens instead of ~{ruler.sent(log, old):,}."
    return f"{name} was sent {FORMS[old.form]}, and now goes {FORMS[new.form]}."


def expenses(log: Log, traces: Sequence[Trace], ruler: Ruler) -> list[Expense]:
    """Each result's share of the input of every request that carried it, dearest first."""
    results = {at: entry for at, entry in enumerate(log.entries) if isinstance(entry, Result)}
    found: dict[int, list[tuple[int, float | None]]] = defaultdict(list)
    sizes: dict[Sent, int] = {}
    for trace in traces:
        record = trace.record
        usage = record.charged
        # A request that was free, or had no price, stays so.
        cost = record.cost and price(record.model, replace(usage, output=0), record.cache)
        weight = record.estimate.instructions + record.estimate.schemas + sum(s.weight for s in trace.sent)
        for sent in trace.sent:
            if sent.position in results:
                size = sizes.get(sent) or sizes.setdefault(sent, ruler.sent(log, sent))
                found[sent.position].append((size, cost and cost * sent.weight / weight))
    ranked = [
        Expense(
            at, results[at], len(sends), sum(tokens for tokens, _ in sends), total(cost for _, cost in sends)
        )
        for at, sends in found.items()
    ]
    return sorted(ranked, key=lambda each: (each.cost or 0, each.tokens), reverse=True)
