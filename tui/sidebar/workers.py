"""The sidebar's section for a research run: a bar and a cost for each worker."""

from collections.abc import Mapping

from textual.content import Content

from agent.history.log import Log
from agent.history.request import Composition
from agent.history.turns import Turn
from agent.research.status import worker_status
from agent.spending.account import shown
from tui.figures import compact
from tui.sidebar.bars import stacked_bar
from tui.sidebar.panels import WIDTH, heading
from tui.widgets.rows import MUTED, Row, muted, spread
from tui.wording import spent_on

_BAR = 12
_STYLES = {
    "working": "$text-primary",
    "failed": "$text-error",
    "stopped": "$text-warning",
    "cut short": "$text-warning",
}


def workers(lead: Log, sending: Mapping[str, Composition], watched: Log) -> list[Row]:
    """Of the last turn, or of the turn whose worker is watched. A bar is the worker's latest request."""
    turn = next(
        (each for each in reversed(lead.turns) if watched is lead or _sent(lead, each, watched)), None
    )
    if turn is None or not turn.tasks or turn.cap is None:
        return []
    logs, unit = {task.worker: lead.workers.get(task.worker, Log()) for task in turn.tasks}, turn.cap.unit
    latest = {
        name: sending.get(name) or (log.requests[-1][1].estimate if log.requests else Composition())
        for name, log in logs.items()
    }
    largest = max(estimate.total for estimate in latest.values()) or 1
    spent = {name: [record for _, record in log.requests] for name, log in logs.items()}
    so_far = spent_on(lead.requests_of(turn), unit)
    rows = [heading("Workers", muted(f"{'request':>7}{'spent':>9}"), "/worker lead")]
    for name, log in logs.items():
        state, tokens = worker_status(log), latest[name].total
        label = Content.styled(
            f"{'▶' if log is watched else ' '} {name:<4}", "bold" if log is watched else MUTED
        )
        bar = stacked_bar(latest[name], max(tokens * _BAR // largest, 1)) if tokens else Content()
        figures = Content.assemble(
            (f"{state:<9}", _STYLES.get(state, MUTED)),
            f"{f'~{compact(tokens)}' if tokens else '':>7}{spent_on(spent[name], unit):>9}",
        )
        rows.append(Row(spread(label + bar, figures, WIDTH), f"/worker {name}"))
    return [
        *rows,
        Row(muted(f"The run has spent {so_far} of {shown(turn.cap.amount, unit)}.")),
    ]


def _sent(lead: Log, turn: Turn, worker: Log) -> bool:
    return any(lead.workers.get(task.worker) is worker for task in turn.tasks)
