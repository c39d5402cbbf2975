"""What a turn is drawn with, apart from its Markdown."""

from dataclasses import dataclass
from typing import Literal

from agent.history.checks import Citation
from agent.history.entries import Form, Result, Steering
from agent.history.messages import ToolCall
from tui.figures import counted, joined
from tui.safe_text import one_line
from tui.transcript.inline import web_link, with_links
from tui.transcript.lines import BLANK, Line, Span, banded, decoration, indented, shortened, wrap

Mark = tuple[Form, int]  # what the model will see of an entry, and the tokens that takes
Command = Literal["toggle", "open", "pin", "drop"]

_QUESTION_ROWS = 8
_QUESTION_LABELS = 17  # cells, for "You" on the left and the turn on the right
_PREVIEW_ROWS = 10
_STEERED = {"pin": "pinned", "drop": "dropped"}
_MAIN_ARGUMENTS = ("url", "sql", "query", "id")
_VERDICTS = {
    "read": ("✓", "read", "good"),
    "seen": ("○", "seen in search only", "warning"),
    "never_retrieved": ("✗", "never retrieved", "bad"),
    "not_found": ("?", "not found in the sources", "warning"),
}


@dataclass(frozen=True, slots=True)
class Target:
    """Somewhere that the cursor can rest: a question, a tool call or a citation."""

    turn: int
    position: int
    part: int = 0  # which call of a reply, or which citation


def sent_as(mark: Mark | None) -> str:
    match mark:
        case None:
            return ""
        case "whole", _:
            return "sent whole"
        case "summary", _:
            return "in the summary"
        case "dropped", _:
            return "not sent"
        case "cut", tokens:
            return f"cut to {counted(tokens, 'token')}"
    form, tokens = mark
    said_with_a_vowel = f"{tokens:,}".split(",")[0] in ("11", "18") or str(tokens)[0] == "8"
    return f"sent as {'an' if said_with_a_vowel else 'a'} {tokens:,}-token {form}"


def _status(steering: Steering | None, *facts: str) -> list[Span]:
    said = joined(facts)
    if steering is None:
        return [Span(said, "muted")]
    return [Span(f"{said} · " if said else "", "muted"), Span(_STEERED[steering], "code")]


def _buttons(*buttons: tuple[str, str, Command]) -> list[Span]:
    return [
        span
        for key, label, command in buttons
        for span in (
            Span(key, "code", command, False),
            Span(f" {label}", "muted", command, False),
            decoration("   "),
        )
    ][:-1]


def _without_scheme(text: str) -> str:
    return text.removeprefix("https://").removeprefix("http://").removeprefix("www.")


def _first_rows(text: str, width: int, count: int) -> tuple[list[Line], bool]:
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
    mark: Mark | None
    steering: Steering | None
    estimate: int = 2

    def expandable(self, width: int) -> bool:
        return _first_rows(self.text, width - _QUESTION_LABELS, _QUESTION_ROWS)[1]

    def lines(self, width: int) -> list[Line]:
        number, room = f"turn {self.target.turn}", width - _QUESTION_LABELS
        lines, more = _first_rows(self.text, room, _QUESTION_ROWS)
        if more:
            size = joined([counted(self.text.count("\n") + 1, "line"), counted(len(self.text), "character")])
            label = f"▾ {size}, in full below" if self.expanded else f"▸ {size}"
            lines[-1] = lines[-1]._replace(ending="\n")
            lines += wrap([Span(label, "muted", "toggle", False)], room)
        if self.mark or self.steering:
            lines += wrap(
                [span._replace(copied=False) for span in _status(self.steering, sent_as(self.mark))], room
            )
        first, *rest = indented(lines, decoration("You  ", "heading"))
        label_span = decoration(number.rjust(width - 2 - first.width), "muted")
        return banded([first._replace(spans=(*first.spans, label_span)), *rest], width, "question")


@dataclass(frozen=True, slots=True)
class CallBlock:
    target: Target
    call: ToolCall
    result: Result | None
    running: bool
    expanded: bool
    mark: Mark | None
    steering: Steering | None
    estimate: int = 2

    def expandable(self, width: int) -> bool:
        return self.result is not None

    def lines(self, width: int) -> list[Line]:
        name = one_line(self.call.name, 40)
        symbol = "◌ " if self.result is None else "▾ " if self.expanded else "▸ "
        title = (
            Span(symbol, "muted", "toggle", False),
            Span(f"{name} ", "name", "toggle"),
            Span(shortened(self._argument(), width - len(name) - 3), "", "toggle"),
        )
        details = wrap(self._state(), width - 2)
        if self.expanded and self.result:
            details += self._preview(self.result, width - 2)
        return [Line(title), *indented(details, decoration("  "))]

    def _argument(self) -> str:
        arguments = self.call.parsed()
        if arguments is None:
            return one_line(self.call.arguments)
        values = [*(arguments.get(name) for name in _MAIN_ARGUMENTS), *arguments.values()]
        return _without_scheme(
            one_line(next((each for each in values if each and isinstance(each, str)), ""))
        )

    def _state(self) -> list[Span]:
        result = self.result
        if result is None:
            return [Span("running…", "code") if self.running else Span("no result", "muted")]
        status = _status(self.steering, result.id, counted(result.tokens, "token"), sent_as(self.mark))
        return [Span("failed", "bad"), Span(" · ", "muted"), *status] if result.is_error else status

    def _preview(self, result: Result, width: int) -> list[Line]:
        lines, more = _first_rows(result.text.strip(), width - 2, _PREVIEW_ROWS)
        buttons = _buttons(
            ("o", f"open all {counted(len(result.text), 'character')}" if more else "open", "open"),
            ("p", "unpin" if self.steering == "pin" else "pin", "pin"),
            ("d", "restore" if self.steering == "drop" else "drop", "drop"),
        )
        lines[-1] = lines[-1]._replace(ending="\n")
        return banded([*lines, BLANK, *wrap(buttons, width - 2)], width, "code-block")


@dataclass(frozen=True, slots=True)
class CitationBlock:
    target: Target
    citation: Citation
    estimate: int = 1

    def lines(self, width: int) -> list[Line]:
        citation = self.citation
        symbol, verdict, role = _VERDICTS[citation.status]
        is_source = citation.kind == "source"
        text = _without_scheme(one_line(citation.text)) if is_source else one_line(citation.text)
        text = shortened(text, width - len(verdict) - 6)
        action = "open" if citation.result_id else web_link(citation.text) if is_source else None
        spans = [
            Span(f"{symbol} ", role),
            Span(f"“{text}”" if citation.kind == "quotation" else text, "name" if action else "", action),
            Span(f"  {verdict}", "muted" if citation.status == "read" else role),
        ]
        return wrap(spans, width)
