"""Brings back the turn that a retry or an edit replaced."""

from collections.abc import Iterator
from itertools import takewhile

from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.history.entries import Entry, Question, Steer, Summary, Withdrawal
from agent.history.log import Log
from agent.history.runs import Delegation
from agent.history.turns import Turn


async def undo(conversation: Conversation, *then: Entry) -> None:
    """The log only grows, so the turn is logged again. Doing it again brings the replacement back."""
    log = conversation.log
    if (turn := log.withdrawn) is None or turn.number != len(log.turns):
        raise SatchelError(
            "There is nothing to undo.", "/undo takes back a /retry or an /edit of the last turn."
        )
    await conversation.record(Withdrawal(), *_again(log, turn), *then)


def _again(log: Log, turn: Turn) -> Iterator[Entry]:
    yield turn.question
    yield from filter(None, (turn.research, turn.table, turn.cap))
    steps = {step.position: step for step in turn.steps}
    for item in turn.items()[1:]:
        yield log.entries[item.position]
        if (step := steps.get(item.position)) and step.tasks is not None:
            yield Delegation(step.tasks)
    for outcome in turn.outcomes:
        yield from filter(None, (outcome.excerpt, outcome.receipt))
    yield from filter(None, (turn.end, turn.verification))
    yield from steers(turn)
    yield from _summaries_of(log, turn)[-1:]


def steers(turn: Turn) -> list[Steer]:
    """The turn's pins and drops, as they stand."""
    parts = [(None, turn.steering), *((each.result.id, each.steering) for each in turn.outcomes)]
    return [Steer(turn.number, result_id, action) for result_id, action in parts if action]


def _summaries_of(log: Log, turn: Turn) -> list[Summary]:
    """Those that went when the turn did, because they covered it."""
    until_replaced = takewhile(
        lambda entry: not isinstance(entry, Question), log.entries[turn.position + 1 :]
    )
    return [entry for entry in until_replaced if isinstance(entry, Summary) and entry.through == turn.number]
