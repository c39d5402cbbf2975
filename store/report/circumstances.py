"""What a report tells of a turn besides its question and its answer."""

from collections.abc import Iterator
from typing import NamedTuple

from agent.evidence.legend import ATTACH, TASK_ORIGINS
from agent.evidence.origin import argument
from agent.history.entries import Notice, Question, Resumption, Withdrawal
from agent.history.log import Log
from agent.history.turns import Turn

_LEFT_OPEN = "Left open:"
_ENDINGS = {
    "max_tokens": "This answer stopped at the model's output limit.",
    "refusal": "The model declined to go on.",
    "cut_short": "The budget ran out before the research was finished.",
    "partial": "This answer was interrupted.",
}


class Remark(NamedTuple):
    label: str
    text: str


def from_user(turn: Turn) -> Iterator[Remark]:
    """What the user added to the question."""
    for result in (outcome.result for outcome in turn.outcomes):
        if result.call.name == ATTACH and not result.is_error:
            yield Remark("Attached", argument(result, "file"))
    yield from (Remark("Added later", said.text) for _, said in turn.interjections if said.speaker == "user")


def workings(turn: Turn) -> Iterator[Remark]:
    for task in turn.tasks:
        yield Remark(", ".join(filter(None, [f"Task {task.worker}", TASK_ORIGINS[task.origin]])), task.text)
    for _, said in turn.interjections:
        if said.speaker == "satchel":
            yield Remark("Satchel told the model", said.text)


def ending(turn: Turn) -> str:
    """Why the answer is not whole, if it is not."""
    if not turn.steps:
        return ""
    reply = turn.steps[-1].reply
    stopped_midway = reply.message.calls and turn.answer
    return _ENDINGS.get(reply.ending, _ENDINGS["partial"] if stopped_midway else "")


def left_open(log: Log, turn: Turn) -> list[str]:
    """The questions that a research run did not settle, as of its last attempt."""
    lines: list[str] = []
    for position in range(turn.position + 1, len(log.entries)):
        match log.entries[position]:
            case Question() | Withdrawal():
                break
            case Resumption():
                lines = []
            case Notice(text, "warning") if text.startswith(_LEFT_OPEN):
                lines += text.removeprefix(_LEFT_OPEN).splitlines()
    return [line.strip().removeprefix("- ") for line in lines if line.strip()]
