"""What a turn is drawn with, apart from its Markdown."""

from dataclasses import dataclass

from agent.history.entries import Steering
from tui.figures import counted, joined
from tui.transcript.inline import with_links
from tui.transcript.lines import BLANK, Line, Span, banded, decoration, indented, wrap

_QUESTION_ROWS = 8
_QUESTION_LABELS = 17  # cells, for "You" on the left and the turn on the right
_INTERJECTION_ROWS = 40
_STEERED = {"pin": "pinned", "drop": "dropped"}


@dataclass(frozen=True, slots=True)
class Target:
    """Somewhere that the cursor can rest: a question, a tool call, a task, the claims or a reference."""

    turn: int
    position: int
    part: int = 0  # which call or task of a step, or which row of the checks


def status_spans(steering: Steering | None, *facts: str) -> list[Span]:
    said = joined(facts)
    if steering is None:
        return [Span(said, "muted")]
    return [Span(f"{said} · " if said else "", "muted"), Span(_STEERED[steering], "code")]


def without_scheme(text: str) -> str:
    return text.removeprefix("https://").removeprefix("http://").removeprefix("www.")


def first_rows(text: str, width: int, count: int) -> tuple[list[Line], bool]:
    """At most `count` rows, and whether there is more."""
    head = text[: (count + 1) * max(width, 2)]
    lines = wrap(with_links(head), width)
    return lines[:count], len(lines) > count or len(head) < len(text)


@dataclass(frozen=True, slots=True)
class Gap:
    estimate: int = 1

    def lines(self, width: int) -> list[Line]:
        return [BLANK] * self.estimate


@dataclass(frozen=True, slots=True)
class Remark:
    """A notice, a footer or a note on an answer. An empty one has no rows, and keeps its block's place."""

    text: str
    role: str = "muted"
    symbol: str = ""
    estimate: int = 1

    def lines(self, width: int) -> list[Line]:
        if not self.text:
            return []
        text = self.text if len(self.text) <= 4_000 else self.text[:4_000] + "…"
        lines = wrap(with_links(text, self.role), width - len(self.symbol))
        return indented(lines, decoration(self.symbol, self.role))


@dataclass(frozen=True, slots=True)
class Thought:
    """The last words of the model's reasoning."""

    text: str
    estimate: int = 3

    def lines(self, width: int) -> list[Line]:
        bar = decoration("┊ ", "rule")
        return [BLANK, *indented(wrap([Span(self.text, "muted emphasis")], width - 2)[-2:], bar, bar)]


@dataclass(frozen=True, slots=True)
class QuestionBlock:
    target: Target
    text: str
    expanded: bool
    sent: str  # in what form it was sent, and will be
    steering: Steering | None
    estimate: int = 2

    def expandable(self, width: int) -> bool:
        return first_rows(self.text, width - _QUESTION_LABELS, _QUESTION_ROWS)[1]

    def lines(self, width: int) -> list[Line]:
        number, room = f"turn {self.target.turn}", width - _QUESTION_LABELS
        lines, more = first_rows(self.text, room, _QUESTION_ROWS)
        if more:
            size = joined([counted(self.text.count("\n") + 1, "line"), counted(len(self.text), "character")])
            label = f"▾ {size}, in full below" if self.expanded else f"▸ {size}"
            lines[-1] = lines[-1]._replace(ending="\n")
            lines += wrap([Span(label, "muted", "toggle", False)], room)
        if self.sent or self.steering:
            lines += wrap(
                [span._replace(copied=False) for span in status_spans(self.steering, self.sent)], room
            )
        return _from_user(lines, number, width)


@dataclass(frozen=True, slots=True)
class InterjectionBlock:
    """What the user said during a turn."""

    text: str
    estimate: int = 1

    def lines(self, width: int) -> list[Line]:
        lines, more = first_rows(self.text, width - _QUESTION_LABELS, _INTERJECTION_ROWS)
        if more:
            lines.append(Line((decoration(f"… {counted(len(self.text), 'character')} in all", "muted"),)))
        return _from_user(lines, "added", width)


def _from_user(lines: list[Line], label: str, width: int) -> list[Line]:
    first, *rest = indented(lines, decoration("You  ", "heading"))
    label_span = decoration(label.rjust(width - 2 - first.width), "muted")
    return banded([first._replace(spans=(*first.spans, label_span)), *rest], width, "question")
