"""A conversation as a report, its sources, JSON that reads back, or a sheet of a table or its requests."""

import csv
import io
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import islice
from pathlib import PurePath

from agent.errors import SatchelError
from agent.history.entries import RequestRecord
from agent.history.log import Log
from store import archive
from store.forms import Form, form_of
from store.report import markdown
from store.report.choice import chosen_turns
from store.report.contents import gather, sources_of
from store.report.page import page
from store.report.records import bibtex, csl_json
from store.report.spreadsheet import Sheet, as_csv, as_workbook
from store.report.tables import has_table, sheets_of

_COLUMNS = (
    *("turn", "step", "purpose", "sent_at", "model", "policy", "cache"),
    *("instructions", "schemas", "history", "tool_results", "estimate"),
    *("input", "cached", "cache_written", "output", "cost", "worker"),
)
# Where a cell could start, in any locale's idea of a separator, with something other than a letter or digit.
_FORMULA_START = re.compile(r"(^|[,;])(?=\W)")


def export(
    log: Log,
    title: str,
    created: float,
    form: Form,
    *,
    turns: str = "",
    own_title: str = "",
    blobs: Mapping[str, bytes] | None = None,
) -> str | bytes:
    """`turns` is as the user typed it, such as "2-4". With it or `own_title`, Markdown is a report."""
    if form == "table" or form == "xlsx":
        return (as_csv if form == "table" else as_workbook)(_sheets(log, turns))
    if form in ("json", "csv"):
        if turns or own_title:
            raise SatchelError(
                f"A {form.upper()} export holds the whole conversation.",
                "Turns and a title are for md, html, bib and csl.",
            )
        return (
            archive.dump(log.entries, title, created, log.workers, blobs)
            if form == "json"
            else _requests(log)
        )
    if form == "md" and not (turns or own_title):
        return markdown.conversation(log, title, created)
    chosen = log.turns if not turns else chosen_turns(log, turns)
    report = gather(log, chosen, created, own_title or ("" if len(chosen) == 1 else title))
    match form:
        case "md":
            return markdown.report(report)
        case "html":
            return page(log, report)
        case "bib":
            return bibtex(sources_of(log, report))
        case "csl":
            return csl_json(sources_of(log, report))


def form_for(log: Log, target: str, turns: str = "") -> Form:
    """By a form's name or a file's ending. A CSV file gets any table, unless it is named for requests."""
    form, stem = form_of(target) or "md", PurePath(target).stem.lower()
    if form != "csv" or "." not in target or "request" in stem:
        return form
    return "table" if turns or "table" in stem or any(map(has_table, log.turns)) else form


def _sheets(log: Log, turns: str) -> list[Sheet]:
    """Without `turns`, of the latest turn that has a table."""
    chosen = (
        filter(has_table, chosen_turns(log, turns))
        if turns
        else islice(filter(has_table, log.turns[::-1]), 1)
    )
    if not (sheets := [sheet for turn in chosen for sheet in sheets_of(log, turn)]):
        raise SatchelError(
            f"There is no table in {'those turns' if turns else 'this conversation'}.",
            "/table makes one. For the requests, name the file requests.csv.",
        )
    return sheets


def _requests(log: Log) -> str:
    """A worker's request counts in the turn that gave it its task."""
    turns = {task.worker: turn.number for turn in log.turns for task in turn.tasks}
    rows = (_row(record, turns.get(worker, record.turn), worker) for worker, record in log.all_requests)
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([_COLUMNS, *rows])
    return table.getvalue()


def _row(record: RequestRecord, turn: int, worker: str) -> tuple[object, ...]:
    """An unknown figure is an empty cell."""
    usage = record.usage
    sent_at = (
        datetime.fromtimestamp(record.sent_at, UTC).isoformat(timespec="seconds") if record.sent_at else None
    )
    return (
        *(turn, record.step, record.purpose, sent_at),
        *(_inert(record.model), _inert(record.policy), record.cache),
        *(*record.estimate.parts, record.estimate.total),
        *((usage.input, usage.cached, usage.cache_written, usage.output) if usage else [None] * 4),
        None if record.cost is None else f"{record.cost:.8f}",
        _inert(worker),
    )


def _inert(text: str) -> str:
    return _FORMULA_START.sub(r"\1'", re.sub(r"\s", " ", text))
