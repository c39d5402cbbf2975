from agent.history.turns import Item, Outcome
from agent.policies.base import History, Policy, View, shaped
from agent.policies.tail import summary_and_tail


def as_excerpt(outcome: Outcome) -> Item:
    return outcome.rendered(outcome.excerpt)


def as_receipt(outcome: Outcome) -> Item:
    return outcome.rendered(outcome.receipt)


def _view(history: History) -> View:
    """Earlier turns get half of the budget: the rest is for the excerpts and recalls of the current one."""
    share = history.budget // 2
    verbatim = history.newest_within(history.earlier, share, as_receipt)
    # Another policy may have folded what fits here word for word.
    if len(verbatim) == len(history.earlier) and not history.summary_is_wanted:
        return View(shaped(verbatim, as_receipt) | shaped([history.current], as_excerpt))
    # The summary comes out of that share, but never so much of it that every turn would fold.
    room = max(share - history.summary_size, share * 2 // 3)
    return summary_and_tail(history, as_receipt, as_excerpt, fold_above=room, fold_to=room // 4)


POLICY = Policy("evidence", "The dialogue; new results as excerpts, old ones as receipts.", _view)
