"""The line above the prompt that says what is going on."""

import time

from textual.content import Content
from textual.timer import Timer

from agent.events import Retrying
from agent.progress import Progress
from tui.figures import compact
from tui.safe_text import one_line
from tui.widgets.rows import Row, Rows, muted, spread
from tui.wording import retrying

_BAR = 16


class Status(Rows):
    """A download or an index shows its progress over what is being done, which comes back afterwards."""

    _countdown: Timer | None = None
    _doing = ("", "", "")

    @property
    def is_busy(self) -> bool:
        return bool(self._doing[0])

    def say(self, text: str = "", hint: str = "Esc stops", style: str = "$text-primary") -> None:
        if self._countdown:
            self._countdown.stop()
        self._doing = text, hint, style
        self._write(*self._doing)

    def count_down(self, event: Retrying) -> None:
        due = time.monotonic() + event.seconds

        def tick() -> None:
            self._write(retrying(event, due - time.monotonic()), "Esc cancels", "$text-warning")

        self.say("Retrying")
        tick()
        self._countdown = self.set_interval(1, tick)

    def progress(self, progress: Progress) -> None:
        done, total = progress.done, progress.total
        if not total:
            self._write(f"{progress.label}…", "Esc cancels", "$text-primary")
            return
        if done == total:
            self.end_progress()
            return
        amount = (
            f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB" if total > 1e6 else f"{done} of {compact(total)}"
        )
        bar = f"{'━' * (done * _BAR // total):─<{_BAR}}"
        self._write(progress.label, f"{bar} {amount} · Esc cancels", "$text-primary")

    def end_progress(self) -> None:
        self._write(*self._doing)

    def _write(self, text: str, hint: str, style: str) -> None:
        if not self.is_attached:
            return
        line = spread(Content.styled(f"● {one_line(text, 400)}", style), muted(hint), self.size.width)
        self.show([Row(line if text else Content())])
