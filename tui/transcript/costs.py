"""What some requests came to, in one line."""

from collections.abc import Sequence

from agent.accounting.ledger import Ledger
from agent.history.entries import RequestRecord
from tui.figures import counted, joined


def cost_of(records: Sequence[RequestRecord]) -> str:
    if not records:
        return ""
    ledger, usages = Ledger.of(records), [record.charged for record in records]
    about = "" if all(record.usage for record in records) else "~"
    at_most = "≤" if any(record.is_worst_case for record in records) else about
    output, thinking = sum(each.output for each in usages), sum(each.thinking for each in usages)
    parts = (
        counted(len(records), "request"),
        f"{about}{sum(each.input for each in usages):,} in",
        f"{at_most}{output:,} out{f' ({thinking:,} thinking)' if thinking else ''}" if output else "",
        "" if ledger.spent is None else ledger.shown(),
    )
    return joined(parts)
