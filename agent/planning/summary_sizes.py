"""How large a summary may grow, and how large one is expected to be before it is written."""

_PROSE_PER_TURN = 100  # a few sentences of findings
_APPENDIX_PER_TURN = 50  # a source, and a figure or two


def prose_limit(budget: int) -> int:
    return min(max(budget // 25, 200), 2_000)


def appendix_limit(budget: int) -> int:
    """For the sources and facts that code carries forward."""
    return min(max(budget // 8, 400), 6_000)


def modelled_prose_tokens(turns: int, budget: int) -> int:
    return min(_PROSE_PER_TURN * turns, prose_limit(budget))


def modelled_summary_tokens(turns: int, budget: int) -> int:
    return modelled_prose_tokens(turns, budget) + min(_APPENDIX_PER_TURN * turns, appendix_limit(budget))
