"""A conversation as a Markdown report, as JSON that reads back, or as a CSV of its requests."""

import csv
import io
import re
from dataclasses import astuple
from datetime import UTC, datetime
from typing import Literal

from agent.history.entries import RequestRecord
from agent.history.log import Log
from store import archive
from store.report import report

_COLUMNS = (
    *("turn", "step", "purpose", "sent_at", "model", "policy", "cache"),
    *("instructions", "schemas", "history", "tool_results", "estimate"),
    *("input", "cached", "cache_written", "output", "cost"),
)
# Where a cell could start, in any locale's idea of a separator, with something other than a letter or digit.
_FORMULA_START = re.compile(r"(^|[,;])(?=\W)")


def export(log: Log, title: str, created: float, form: Literal["md", "json", "csv"]) -> str:
    if form == "json":
        return archive.dump(log.entries, title, created)
    if form == "md":
        return report(log, title, created)
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows(
        [_COLUMNS, *(_row(record) for _, record in log.requests)]
    )
    return table.getvalue()


def _row(record: RequestRecord) -> tuple[object, ...]:
    """An unknown figure is an empty cell."""
    usage = record.usage
    sent_at = (
        datetime.fromtimestamp(record.sent_at, UTC).isoformat(timespec="seconds") if record.sent_at else None
    )
    return (
        *(record.turn, record.step, record.purpose, sent_at),
        *(_inert(record.model), _inert(record.policy), record.cache),
        *(*astuple(record.estimate), record.estimate.total),
        *((usage.input, usage.cached, usage.cache_written, usage.output) if usage else [None] * 4),
        None if record.cost is None else f"{record.cost:.8f}",
    )


def _inert(text: str) -> str:
    return _FORMULA_START.sub(r"\1'", re.sub(r"\s", " ", text))
