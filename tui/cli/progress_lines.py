"""What a headless command says on stderr about each event."""

from collections.abc import Iterable

from agent.accounting.ruler import Ruler
from agent.claims.marking import Marked, marked, marked_in, tally
from agent.events import Event, Folding, FromWorker, Logged, Retrying, Sending, Stalled
from agent.evidence.tables import CELL_SYMBOLS, TABLE_CALL
from agent.history.checks import TurnEnd
from agent.history.entries import Notice, Reply, Result
from agent.history.runs import Cap, Delegation
from agent.history.tables import RowChange, Table
from agent.history.turns import Turn
from agent.spending.account import shown
from tui.figures import about
from tui.safe_text import one_line
from tui.wording import DOUBTS, ENDINGS, folding, retrying, stalled


def progress_lines(event: Event, ruler: Ruler) -> list[str]:
    match event:
        case Sending(plan=plan):
            return [f"Request {plan.turn}.{plan.step}: ~{plan.estimate.total:,} tokens"]
        case Retrying():
            return [retrying(event, event.seconds)]
        case Stalled(seconds=seconds) if seconds:
            return [stalled(event)]
        case FromWorker(event=Logged(entry=Cap() | TurnEnd())):
            return []
        case FromWorker(name=name):
            return [f"{name}: {line}" for line in progress_lines(event.event, ruler)]
        case Logged(entry=Table(rows=rows)):
            return [
                f"{one_line(row.source.url)}: {one_line(row.failure, 300)}" for row in rows if row.failure
            ]
        case Logged(entry=Cap(amount=amount, unit=unit)):
            return [f"This run takes at most {shown(amount, unit)}."]
        case Logged(entry=Delegation(tasks=tasks)):
            return [f"Task {task.worker}: {one_line(task.text, 300)}" for task in tasks]
        case Logged(entry=RowChange(index=index, row=row)):
            marks = " ".join(
                CELL_SYMBOLS[cell.mark] + ("" if cell.is_final else " (asking again)") for cell in row.cells
            )
            return [f"Row {index + 1}, {one_line(row.source.url)}: {one_line(row.failure, 300) or marks}"]
        case Folding():
            return [folding(event)]
        case Logged(entry=Result() as result) if result.call != TABLE_CALL:
            outcome = (
                f"failed: {one_line(result.text)}"
                if result.is_error
                else about(ruler.message(result.message))
            )
            return [f"{result.id} {result.call.name} {one_line(result.call.arguments, 100)}: {outcome}"]
        case Logged(entry=Reply(ending=ending)) if ending in ENDINGS:
            return [ENDINGS[ending]]
        case Logged(entry=Notice(text=text, level=level)) if level != "error":  # an error is raised as well
            return [f"Warning: {text}" if level == "warning" else text]
        case Logged(entry=TurnEnd() as end):
            return _doubts(end)
    return []


def _doubts(end: TurnEnd) -> list[str]:
    sources = [each for each in end.citations if each.kind == "source" and each.status in DOUBTS]
    lines = [f"{one_line(each.text)}: {DOUBTS[each.status]}" for each in (*sources, *end.stray_citations)]
    return [*lines, *_wrong(marked(end))]


def verdict_lines(turn: Turn) -> list[str]:
    """What the judge changed. The words' findings were told when the turn ended."""
    if not turn.verification:
        return []
    claims = marked_in(turn)
    judge, tallied = one_line(turn.verification.model), ", ".join(tally(claims).values())
    counts = f"Turn {turn.number}, judged by {judge}: {tallied}"
    return [*_wrong(each for each in claims if each.judge), counts]


def _wrong(claims: Iterable[Marked]) -> list[str]:
    wrong = (each for each in claims if each.mark == "wrong")
    return [f"Wrong: {one_line(each.claim.text, 120)} {one_line(each.reason, 200)}" for each in wrong]
