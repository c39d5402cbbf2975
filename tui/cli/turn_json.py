"""What `ask`, `run`, `research` and `table` print with --json."""

from collections.abc import Sequence
from dataclasses import asdict

from agent.claims.cited_dois import cautions
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.history.entries import RequestRecord
from agent.history.log import Log
from agent.history.messages import Json
from agent.history.request import Composition
from agent.history.tables import Cell, Table
from agent.history.turns import Turn
from agent.research.status import left_open, worker_status
from tui.cli.claims_json import claims_json


def estimate_json(estimate: Composition) -> Json:
    return asdict(estimate) | {"total": estimate.total}


def report_json(
    conversation: Conversation,
    turns: Sequence[Turn],
    records: Sequence[tuple[str, RequestRecord]],
    failure: SatchelError | None,
) -> Json:
    return {
        "conversation": conversation.journal.id,
        "answer": turns[-1].answer,
        "requests": [_request_json(worker, record) for worker, record in records],
        "turns": [_turn_json(conversation.log, turn) for turn in turns],
        "error": failure and str(failure),
    }


def _request_json(worker: str, record: RequestRecord) -> Json:
    usage = record.usage
    return {
        "turn": record.turn,
        "step": record.step,
        "policy": record.policy,
        "model": record.model,
        "purpose": record.purpose,
        "estimate": estimate_json(record.estimate),
        "usage": usage and {"input": usage.input, "cached": usage.cached, "output": usage.output},
        "thinking": usage and usage.thinking,
        "effort": record.effort,
        "searches": record.searches,
        "cost": record.cost,
        "worker": worker or None,
    }


def _turn_json(log: Log, turn: Turn) -> Json:
    citations = turn.end.citations if turn.end else ()
    return {
        "turn": turn.number,
        "question": turn.question.text,
        "answer": turn.answer,
        "ending": turn.steps[-1].reply.ending if turn.steps else None,
        "citations": [{"kind": each.kind, "text": each.text, "status": each.status} for each in citations],
        "claims": claims_json(turn.end, log.result, turn.verification),
        "cautions": cautions_json(log, turn),
        "research": _research_json(log, turn),
        "table": turn.table and _table_json(turn.table),
    }


def _table_json(table: Table) -> Json:
    rows = [
        {
            "source": row.source.url,
            "cells": [_cell_json(row.cell(column)) for column in table.columns],
            "error": row.failure or None,
        }
        for row in table.rows
    ]
    return {"columns": table.columns, "rows": rows}


def _cell_json(cell: Cell | None) -> Json:
    """One that is not filled has no mark."""
    known = cell or Cell("", "", "not_reported")
    return {
        "value": known.value,
        "quote": known.quote,
        "page": known.page or None,
        "mark": cell and cell.mark,
        "reason": known.reason,
        "partial": known.is_partial,
    }


def cautions_json(log: Log, turn: Turn) -> list[Json]:
    return [
        {"source": each.source.url if each.source else each.address, "label": each.label, **caution._asdict()}
        for each in (turn.end.references if turn.end else ())
        for caution in cautions(log, each)
    ]


def _research_json(log: Log, turn: Turn) -> Json | None:
    if not (turn.research and turn.cap):
        return None
    tasks = [
        {"worker": task.worker, "task": task.text, "state": worker_status(log.workers.get(task.worker))}
        for task in turn.tasks
    ]
    return {"cap": asdict(turn.cap), "tasks": tasks, "left_open": left_open(log, turn)}
