"""How far a worker has got, read from its log."""

from typing import Literal

from agent.history.entries import Notice
from agent.history.log import Log
from agent.history.runs import Task
from agent.history.turns import Turn

WorkerStatus = Literal["waiting", "working", "done", "cut short", "stopped", "failed"]


def worker_status(log: Log | None) -> WorkerStatus:
    if log is None or not log.turns:
        return "waiting"
    if log.open_turn:
        return "working"
    if is_written(turn := log.turns[-1]):
        return "done" if turn.steps[-1].reply.ending == "complete" else "cut short"
    return "failed" if failure(log) else "stopped"


def is_written(turn: Turn) -> bool:
    """Whether it ends in notes or a report, even hurried ones."""
    if not turn.steps or any(at > turn.steps[-1].position for at, _ in turn.interjections):
        return False
    reply = turn.steps[-1].reply
    return not reply.message.calls and bool(reply.message.text.strip()) and reply.ending != "partial"


def failure(log: Log) -> str:
    """The error that the log ends with, if it does."""
    last = next((entry for entry in reversed(log.entries) if isinstance(entry, Notice)), None)
    return last.text if last and last.level == "error" else ""


def open_tasks(log: Log, turn: Turn) -> list[str]:
    """The last word on each unfinished task. One that a resumed run has finished since is no longer open."""
    end = log.turns[turn.number].position if turn.number < len(log.turns) else None
    notices = (entry for entry in log.entries[turn.position : end] if isinstance(entry, Notice))
    reasons = dict(notice.left_open for notice in notices if notice.left_open)
    unfinished = (task for task in turn.tasks if worker_status(log.workers.get(task.worker)) != "done")
    return [_described(task, reasons[task.worker]) for task in unfinished if task.worker in reasons]


def left_open(log: Log, turn: Turn) -> list[str]:
    return [f"Left open: {task}" for task in open_tasks(log, turn)]


def left_open_notice(task: Task, reason: str) -> Notice:
    return Notice(f"Left open: {_described(task, reason)}", "warning", (task.worker, reason))


def _described(task: Task, reason: str) -> str:
    return f"“{' '.join(task.text.split())}” ({task.worker}), because {reason}."
