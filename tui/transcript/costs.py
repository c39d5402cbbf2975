"""What some requests came to, in one line."""

from collections.abc import Sequence

from agent.history.entries import RequestRecord
from tui.figures import counted, dollars, joined


def cost_of(records: Sequence[RequestRecord]) -> str:
    if not records:
        return ""
    billed = [record.usage for record in records if record.usage]
    about = "" if len(billed) == len(records) else "~"
    sent = sum(record.usage.input if record.usage else record.estimate.total for record in records)
    costs = [record.cost for record in records if record.cost is not None]
    about_cost = about if len(costs) == len(records) else "~"
    parts = (
        counted(len(records), "request"),
        f"{about}{sent:,} in",
        f"{about}{sum(usage.output for usage in billed):,} out" if billed else "",
        f"{about_cost}{dollars(sum(costs))}" if costs else "",
    )
    return joined(parts)
