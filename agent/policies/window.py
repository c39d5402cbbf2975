from collections.abc import Sequence

from agent.history.messages import AssistantMessage
from agent.history.turns import Item, Outcome, Turn
from agent.policies.base import History, Policy, View, shaped


def _view(history: History) -> View:
    kept = history.newest_within(history.earlier, history.budget, Outcome.whole)
    turns = shaped([*kept, history.current])
    if len(kept) < len(history.earlier):
        edge = history.earlier[-len(kept) - 1]
        room = history.budget - sum(history.size(turn.items()) for turn in kept)
        if ending := _ending(edge, room, history):
            turns = {edge.number: ending, **turns}
    return View(turns, warning=_warning(history, turns))


def _ending(turn: Turn, room: int, history: History) -> Sequence[Item]:
    """The question and as many of the last steps as fit. A step is a call with its results, never half."""
    question, *rest = turn.items()
    for start, item in enumerate(rest):
        if isinstance(item.message, AssistantMessage) and history.size([question, *rest[start:]]) <= room:
            return [question, *rest[start:]]
    return ()


def _warning(history: History, turns: dict[int, Sequence[Item]]) -> str:
    newest_first = (history.current, *reversed(history.earlier))
    latest = next((turn.outcomes[-1] for turn in newest_first if turn.outcomes), None)
    if (
        not latest
        or latest.steering
        or any(i.position == latest.position for i in turns.get(latest.turn, ()))
    ):
        return ""
    return f"The window drops {latest.result.id}, the latest result."


POLICY = Policy("window", "The newest history that fits the budget.", _view)
