"""One request in words: its bill, what changed since the one before, and why the cache missed."""

import time
from collections.abc import Iterable

from agent.accounting.ledger import Ledger
from agent.accounting.prices import SEARCH_FEE
from agent.accounting.ruler import Ruler
from agent.analysis.inspection import FORMS, cache_story, changes, name_of
from agent.history.entries import Sent
from agent.history.log import Log
from agent.history.manifests import Trace
from agent.text.money import dollars
from tui.figures import about, joined, share

_LISTED = 40
_COUNTING = "Figures with ~ are estimates for this model's tokeniser, with what its API adds to each message."


def bill(trace: Trace) -> str:
    record, usage = trace.record, trace.record.usage
    if usage:
        billed = (
            f"billed {usage.input:,} in ({share(usage.cached, usage.input)} cached), {usage.output:,} out"
        )
        billed += f" ({usage.thinking:,} thinking)" if usage.thinking else ""
    elif record.is_worst_case:
        billed = f"no bill came, so all {record.charged.output:,} tokens of its output limit are counted"
    else:
        billed = "not sent yet" if trace.position is None else "no bill came"
    cost = "" if trace.position is None else Ledger.of([record]).shown()
    cost += f" with {dollars(SEARCH_FEE * record.searches)} for searching" if record.searches else ""
    effort = "" if record.effort == "default" else f"{record.effort} effort"
    return joined(
        [record.policy, effort, f"~{record.estimate.total:,} estimated", billed, cost, record.model]
    )


def overview(log: Log, before: Trace | None, trace: Trace, ruler: Ruler) -> str:
    """Lines start with + and - so that a pager colours them."""
    story = cache_story(log, before, trace, trace.record.sent_at or time.time())
    if before is None or trace.record.purpose != "answer":
        return f"Cache\n{story}\n\n{_COUNTING}"
    changed = changes(before, trace)

    def line(sign: str, sent: Sent) -> str:
        return f"{sign} {name_of(log.entries, sent)}, {FORMS[sent.form]}: {about(ruler.sent(log, sent))}"

    rewritten = (f"{line('-', old)}\n{line('+', new)}" for old, new in changed.rewritten)
    sections = [
        f"Cache\n{story}",
        f"Since request {before.record.turn}.{before.record.step}\n"
        + _unchanged(changed.shared, len(before.sent)),
        _listed("Rewritten", rewritten),
        _listed("Left out", (line("-", sent) for sent in changed.removed)),
        _listed("New", (line("+", sent) for sent in changed.added)),
        _COUNTING,
    ]
    return "\n\n".join(filter(None, sections))


def _unchanged(shared: int, messages: int) -> str:
    if shared == messages:
        return "All that it sent is sent again, unchanged."
    return f"Its message {shared + 1:,} of {messages:,} is the first that has changed."


def _listed(title: str, each: Iterable[str]) -> str:
    lines = list(each)
    more = [f"and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
    return "\n".join([title, *lines[:_LISTED], *more]) if lines else ""
