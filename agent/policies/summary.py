from agent.history.turns import Outcome
from agent.policies.base import History, Policy, View
from agent.policies.tail import summary_and_tail


def _view(history: History) -> View:
    whole = Outcome.whole
    return summary_and_tail(history, whole, whole, fold_above=history.budget, fold_to=history.budget // 2)


POLICY = Policy("summary", "The stored summary, and the turns since, whole.", _view)
