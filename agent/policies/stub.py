from agent.history.turns import Outcome
from agent.policies.base import History, Policy, View, shaped


def _view(history: History) -> View:
    split = max(len(history.earlier) - history.keep_turns, 0)
    old, recent = history.earlier[:split], history.earlier[split:]
    return View(shaped(old, Outcome.stub) | shaped([*recent, history.current]), unsettled=len(recent))


POLICY = Policy("stub", "Every message, but old results become one line each.", _view)
