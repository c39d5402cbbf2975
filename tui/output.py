"""Writing to a terminal or a pipe. No control code from a page or a model gets through."""

import json
import sys
from collections.abc import Iterable, Sequence

from agent.progress import Progress
from tui.safe_text import printable


def out(text: str, end: str = "\n") -> None:
    print(printable(text), end=end, flush=True)


def tell(text: str) -> None:
    """Progress and errors, on stderr."""
    print(printable(text), file=sys.stderr, flush=True)


def out_json(value: object) -> None:
    print(json.dumps(value), flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], left: Iterable[int] = (0,)) -> str:
    """Columns are aligned right, but for those in `left`."""
    lines, left = [header, *rows], set(left)
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[at]) if at in left else cell.rjust(widths[at]) for at, cell in enumerate(line)
        ).rstrip()
        for line in lines
    )


class ProgressLine:
    """A bar that redraws itself on a terminal; elsewhere, a line for each tenth."""

    def __init__(self) -> None:
        self._last: tuple[str, int] | None = None

    def __call__(self, progress: Progress) -> None:
        fraction = progress.done / progress.total if progress.total else 0
        is_live = sys.stderr.isatty()
        state = progress.label, int(fraction * (100 if is_live else 10))
        if state == self._last:
            return
        bar = f" {'█' * int(fraction * 20):░<20} {fraction:.0%}" if progress.total else ""
        if is_live and self._last and self._last[0] == progress.label:
            sys.stderr.write("\x1b[A\x1b[K")
        self._last = state
        tell(progress.label + bar)
