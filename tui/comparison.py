"""A replay as lines of text, for `satchel replay` and the chat alike."""

from agent.analysis.best_policy import Comparison
from tui.figures import dollars

HEADER = ("Policy", "First req.", "All input", "No cache", "Warm", "Expired", "Sources", "Folds")


def totals(comparison: Comparison) -> list[list[str]]:
    return [
        [
            run.policy,
            f"~{sum(run.first_requests):,}",
            f"~{run.input:,}",
            *map(dollars, (run.uncached, run.warm, run.expired)),
            f"{run.sources} of {comparison.sources}",
            str(run.folds),
        ]
        for run in comparison.runs
    ]


def by_turn(comparison: Comparison, most: int = 60) -> list[tuple[int, tuple[int, ...]]]:
    """Each turn's first request under each policy. A long conversation is sampled evenly."""
    turns = list(enumerate(zip(*(run.first_requests for run in comparison.runs), strict=True), 1))
    return [*turns[:: -(len(turns) // most + 1)]][::-1]


def bar(value: float, largest: float, width: int) -> str:
    eighths = max(round(value / largest * width * 8), 1) if value else 0
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()
