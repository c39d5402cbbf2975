"""The entries that are made from a turn once, with no model call, whichever policy is in force.

Making them always is what lets a late switch to `evidence` work, and lets the sidebar price it.
"""

from collections.abc import Callable, Iterator
from itertools import count

from agent.accounting.limits import Limits
from agent.embedding.embedder import Embedder
from agent.evidence.step_excerpts import excerpts
from agent.evidence.tables import table_entries
from agent.history.checks import TurnEnd
from agent.history.entries import Entry, Rendition, Reply, Result
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.tables import Table


def unanswered_calls(log: Log) -> dict[str, ToolCall]:
    """The latest step's calls that have no result yet, by the id that each result will get."""
    steps = log.turns[-1].steps
    if not steps:
        return {}
    answered = {outcome.result.call.id for outcome in steps[-1].outcomes}
    waiting = [call for call in steps[-1].reply.message.calls if call.id not in answered]
    ids = (f"r{number}" for number in count(len(log.result_ids) - len(answered) + 1))
    return dict(zip((each for each in ids if each not in log.result_ids), waiting, strict=False))


def closing_entries(
    log: Log,
    limits: Limits,
    partial: str = "",
    on_result: Callable[[], None] = lambda: None,
    embedder: Embedder | None = None,
) -> list[Entry]:
    """Ends the open turn, however far it got. `partial` is the answer that was streaming, if one was."""
    from agent.claims.checking import examine_latest  # its patterns would slow every launch
    from agent.evidence.receipt import receipt

    turn = log.turns[-1]
    if turn.table and not turn.steps:
        return _table_end(log, turn.table, limits)
    entries: list[Entry] = [*_interrupted(log)]
    if partial.strip():
        entries.append(Reply(AssistantMessage(partial), "partial"))
    findings = examine_latest(log, partial if partial.strip() else turn.answer, embedder)
    for step in turn.steps:
        entries += excerpts(turn, step, limits)
        for outcome in step.outcomes:
            text = receipt(outcome.result, turn.question.text, findings, limits.receipt)
            # A resumed turn is closed again, and only a receipt that its new answer changes is made anew.
            if text and not (outcome.receipt and outcome.receipt.text == text):
                entries.append(Rendition(outcome.result.id, "receipt", text))
            on_result()
    return [*entries, findings.end]


def _table_end(log: Log, table: Table, limits: Limits) -> list[Entry]:
    """Its cells are checked already."""
    result_id = next(
        f"r{number}" for number in count(len(log.result_ids) + 1) if f"r{number}" not in log.result_ids
    )
    receipt = f"[Receipt for {result_id}: the quotation behind each cell of the table; recall has them]"
    entries = table_entries(table, result_id, limits.excerpts_per_step)
    return [*entries, Rendition(result_id, "receipt", receipt), TurnEnd()]


def _interrupted(log: Log) -> Iterator[Result]:
    for result_id, call in unanswered_calls(log).items():
        yield Result(
            result_id, call, "The call was interrupted before it finished.", is_error=True, halt="interrupted"
        )
