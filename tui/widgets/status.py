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
    _countdown: Timer | None = None

    def say(self, text: str = "", aside: str = "Esc stops", style: str = "$text-primary") -> None:
        if self._countdown:
            self._countdown.stop()
        self._write(text, aside, style)

    def count_down(self, event: Retrying) -> None:
        due = time.monotonic() + event.seconds

        def tick() -> None:
            self._write(retrying(event, due - time.monotonic()), "Esc cancels", "$text-warning")

        self.say()
        tick()
        self._countdown = self.set_interval(1, tick)

    def progress(self, progress: Progress) -> None:
        done, total = progress.done, progress.total
        if not total:
            self.say(f"{progress.label}…", "Esc cancels")
            return
        amount = (
            f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB" if total > 1e6 else f"{done} of {compact(total)}"
        )
        self.say(progress.label, f"{'━' * (done * _BAR // total):─<{_BAR}} {amount} · Esc cancels")

    def _write(self, text: str, aside: str, style: str) -> None:
        line = spread(Content.styled(f"● {one_line(text, 400)}", style), muted(aside), self.size.width)
        self.show([Row(line if text else Content())])
