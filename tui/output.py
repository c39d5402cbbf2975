"""Writing to a terminal or a pipe. No control code from a page or a model gets through."""

import io
import json
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from agent.errors import SatchelError
from agent.progress import Progress
from tui.safe_text import printable


def prepare_streams() -> None:
    """A stream that the shell closed gets the null device, or the next file opened would take its place."""
    is_out_closed = sys.stdout is None
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115, PTH123
    if is_out_closed:
        raise SatchelError("Standard output is closed.", "To discard it, send it to /dev/null.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


def give_up_unwritten() -> None:
    """Python would try it again as it exits, and complain."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def out(text: str, end: str = "\n") -> None:
    _write(printable(text) + end)


def out_json(value: object) -> None:
    _write(json.dumps(value) + "\n")


def _write(text: str) -> None:
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:  # the reader has what it wanted, as `head` does; click exits in silence
        raise
    except OSError as error:
        raise SatchelError(f"Cannot write the output: {error.strerror}.", "Send it elsewhere.") from None


def tell(text: str) -> None:
    """Progress and errors, on stderr. The work goes on if they cannot be written."""
    with suppress(OSError):
        print(printable(text), file=sys.stderr, flush=True)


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
            with suppress(OSError):
                sys.stderr.write("\x1b[A\x1b[K")
        self._last = state
        tell(progress.label + bar)
