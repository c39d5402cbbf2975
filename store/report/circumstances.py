"""What a report tells of a turn besides its question and its answer."""

from collections.abc import Iterator
from typing import NamedTuple

from agent.claims.legend import TASK_ORIGINS
from agent.history.turns import Turn
from agent.sources.origin import argument

WORKINGS = "How this answer was made"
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
    yield from (Remark("Attached", argument(result, "file")) for result in turn.attached)
    yield from (Remark("Added later", said.text) for _, said in turn.interjections if said.speaker == "user")


def workings(turn: Turn) -> Iterator[Remark]:
    for task in turn.tasks:
        yield Remark(", ".join(filter(None, [f"Task {task.worker}", TASK_ORIGINS[task.origin]])), task.text)
    for _, said in turn.interjections:
        if said.is_objection:  # it quotes what was taken back
            yield Remark("Corrected", "A draft was sent back once, for claims that did not match.")
        elif said.speaker == "satchel":
            yield Remark("Satchel told the model", said.text)


def ending(turn: Turn) -> str:
    """Why the answer is not whole, if it is not."""
    if not turn.steps:
        return ""
    reply = turn.steps[-1].reply
    stopped_midway = reply.message.calls and turn.answer
    return _ENDINGS.get(reply.ending, _ENDINGS["partial"] if stopped_midway else "")
