"""Which cap a conversation's next request is under."""

from agent.accounting.allowance import Allowance, spent_in
from agent.conversation import Conversation
from agent.history.log import Log
from agent.history.runs import Cap, Unit
from agent.history.turns import Turn


def allowance(conversation: Conversation, ended: Turn | None = None) -> Allowance | None:
    """Under the turn's own cap, which was set within --max-cost; or else under --max-cost.

    The turn is the open one, unless the request is still part of the latest, which has `ended`.
    """
    log, turn = conversation.log, ended or conversation.log.open_turn
    if turn is None or turn.cap is None:
        return overall_allowance(conversation)
    return under(conversation, turn.cap, spent_in_turn(log, turn, turn.cap.unit))


def spent_in_turn(log: Log, turn: Turn, unit: Unit) -> float:
    """By the latest turn and its workers."""
    workers = [log.workers[task.worker].entries for task in turn.tasks if task.worker in log.workers]
    return sum(spent_in(entries, unit) for entries in (log.entries[turn.position :], *workers))


def overall_allowance(conversation: Conversation) -> Allowance | None:
    log, max_cost = conversation.log, conversation.settings.max_cost
    if max_cost is None:
        return None
    spent = sum(spent_in(each.entries, "dollars") for each in (log, *log.workers.values()))
    return under(conversation, Cap(max_cost), spent)


def under(conversation: Conversation, cap: Cap, spent: float = 0) -> Allowance:
    return Allowance(cap, spent, conversation.models.listed, conversation.settings.cache)
