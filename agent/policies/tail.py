"""The summary and the turns after it, for the policies that fold."""

from agent.history.turns import Shape
from agent.policies.base import Fold, History, View, shaped


def summary_and_tail(history: History, old: Shape, new: Shape, *, fold_above: int, fold_to: int) -> View:
    """A fold goes well below its trigger, because each one costs a request and forfeits the cache."""
    tail = history.unsummarised
    current = shaped([history.current], new)
    if not history.may_fold or len(history.newest_within(tail, fold_above, old)) == len(tail):
        return View(shaped(tail, old) | current, with_summary=True)
    kept = history.newest_within(tail, fold_to, old)
    fold = Fold(tail[: len(tail) - len(kept)], old, history.summary)
    return View(shaped(kept, old) | current, with_summary=True, fold=fold)
