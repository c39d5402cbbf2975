from agent.policies.base import History, Policy, View, shaped


def _view(history: History) -> View:
    return View(shaped([*history.earlier, history.current]))


POLICY = Policy("all", "Everything, whole.", _view)
