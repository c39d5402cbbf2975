"""A replay as lines of text, for `satchel replay` and the chat alike."""

from collections.abc import Sequence

from agent.analysis.best_policy import Comparison
from agent.text.money import dollars, places_for

HEADER = ("Policy", "First req.", "All input", "No cache", "Warm", "Expired", "Sources", "Folds")
_AGREEING = 0.05


def totals(comparison: Comparison) -> list[list[str]]:
    places = places_for(cost for run in comparison.runs for cost in (run.uncached, run.warm, run.expired))
    return [
        [
            run.policy,
            f"~{sum(run.first_requests):,}",
            f"~{run.input:,}",
            *(dollars(cost, places) for cost in (run.uncached, run.warm, run.expired)),
            f"{run.sources} of {comparison.sources}",
            str(run.folds),
        ]
        for run in comparison.runs
    ]


def beside_header(comparison: Comparison, under_all: float | None, causes: Sequence[str]) -> str:
    """How the header's "all would be" stands to this table."""
    warm = next(run.warm for run in comparison.runs if run.policy == "all")
    if not (under_all and warm):
        return ""
    figure = f"The header's figure for all, ~{dollars(under_all)},"
    if abs(under_all - warm) <= warm * _AGREEING:
        return f"{figure} matches Warm."
    if causes:
        return f"{figure} differs from Warm because it counts {', and '.join(causes)}."
    return f"{figure} differs from Warm because it models the cache and the ceiling more roughly."


def by_turn(comparison: Comparison, most: int = 60) -> list[tuple[int, tuple[int, ...]]]:
    """Each turn's first request under each policy. A long conversation is sampled evenly."""
    turns = list(enumerate(zip(*(run.first_requests for run in comparison.runs), strict=True), 1))
    return [*turns[:: -(len(turns) // most + 1)]][::-1]


def bar(value: float, largest: float, width: int) -> str:
    eighths = max(round(value / largest * width * 8), 1) if value else 0
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()
