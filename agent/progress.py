"""How far a download or a conversion has got."""

import time
from collections.abc import Callable
from dataclasses import dataclass

_SECONDS_BETWEEN_REPORTS = 0.1


@dataclass(frozen=True, slots=True)
class Progress:
    label: str
    done: int  # bytes
    total: int  # 0 when unknown


Advance = Callable[[int, int], None]  # done, total


def paced(label: str, report: Callable[[Progress], None]) -> Advance:
    """Passes on the first and last figures of a step, and about ten a second in between."""
    due = 0.0

    def advance(done: int, total: int) -> None:
        nonlocal due
        now = time.monotonic()
        if now >= due or done == total:
            due = now + _SECONDS_BETWEEN_REPORTS
            report(Progress(label, done, total))

    return advance
