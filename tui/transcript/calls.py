"""The rows of a step's tool calls, attachments and research tasks."""

from dataclasses import dataclass
from typing import Literal

from agent.claims.legend import TASK_ORIGINS
from agent.history.entries import ATTACH, Result, Steering
from agent.history.log import Log
from agent.history.messages import ToolCall
from agent.history.runs import DELEGATE, Task
from agent.history.server_calls import unwrapped
from agent.history.turns import Step
from tui.figures import about, counted, joined
from tui.safe_text import one_line
from tui.transcript.blocks import Target, first_rows, status_spans, without_scheme
from tui.transcript.costs import cost_of
from tui.transcript.lines import BLANK, Line, Span, banded, decoration, indented, shortened, wrap

Command = Literal["toggle", "open", "pin", "drop"]

_PREVIEW_ROWS = 10
_TASK_ROWS = 3
_PROPOSED = "proposed task"
_MAIN_ARGUMENTS = ("url", "sql", "file", "id", "query", "task", "source")
_PARTS = {"page": "p. {}", "pages": "pp. {}", "section": "§ {}", "region": "{}"}


@dataclass(frozen=True, slots=True)
class CallBlock:
    target: Target
    title: tuple[str, str]  # a name, and what follows it
    result: Result | None
    tokens: int
    running: bool
    expanded: bool
    sent: str  # in what form it was sent, and will be
    steering: Steering | None
    estimate: int = 2

    def expandable(self, width: int) -> bool:
        return self.result is not None

    def lines(self, width: int) -> list[Line]:
        name, subject = self.title
        symbol = "◌ " if self.result is None else "▾ " if self.expanded else "▸ "
        title = (
            Span(symbol, "muted", "toggle", False),
            Span(f"{name} ", "name", "toggle"),
            Span(shortened(subject, width - len(name) - 3), "", "toggle"),
        )
        details = wrap(self._state(), width - 2)
        if self.expanded and self.result:
            details += self._preview(self.result, width - 2)
        return [Line(title), *indented(details, decoration("  "))]

    def _state(self) -> list[Span]:
        result = self.result
        if result is None:
            doing = "not started yet" if self.title[0] == _PROPOSED else "running…"
            return [Span(doing, "code") if self.running else Span("no result", "muted")]
        status = status_spans(
            self.steering, result.id, "image" if result.images else "", about(self.tokens), self.sent
        )
        failure = Span("not run", "muted") if result.halt == "not_run" else Span("failed", "bad")
        return [failure, Span(" · ", "muted"), *status] if result.is_error else status

    def _preview(self, result: Result, width: int) -> list[Line]:
        lines, more = first_rows(result.text.strip(), width - 2, _PREVIEW_ROWS)
        buttons = _buttons(
            (
                "o",
                "open the image"
                if result.images
                else f"open all {counted(len(result.text), 'character')}"
                if more
                else "open",
                "open",
            ),
            ("p", "unpin" if self.steering == "pin" else "pin", "pin"),
            ("d", "restore" if self.steering == "drop" else "drop", "drop"),
        )
        lines[-1] = lines[-1]._replace(ending="\n")
        return banded([*lines, BLANK, *wrap(buttons, width - 2)], width, "code-block")


@dataclass(frozen=True, slots=True)
class TaskBlock:
    """A worker of a research run. Choosing it opens that worker's conversation."""

    target: Target
    task: Task
    activity: str  # what it is doing; empty once it has stopped
    facts: str
    estimate: int = 3

    def lines(self, width: int) -> list[Line]:
        name = f"{one_line(self.task.worker, 8)} "
        room = width - len(name) - 2
        text = wrap([Span(one_line(self.task.text, _TASK_ROWS * room), "", "open")], room)
        state = [Span(f"{shortened(self.activity, room - 2)}\n", "code")] if self.activity else []
        rows = indented([*text, *wrap([*state, Span(self.facts, "muted")], room)], Span(name, "name", "open"))
        return indented(rows, Span("◇ " if self.activity else "◆ ", "muted", "open", False))


def call_title(call: ToolCall, step: Step) -> tuple[str, str]:
    call = unwrapped(call)
    if call.name == ATTACH:
        return "attached", _subject(call)
    if call.name != DELEGATE:
        return one_line(call.name, 40), _subject(call)
    if step.tasks is None:
        return _PROPOSED, _subject(call)
    workers = [task.worker for task in step.tasks if task.call_id == call.id]
    return ("notes", f"of {one_line(', '.join(workers))}") if workers else ("removed task", _subject(call))


def task_block(target: Target, task: Task, worker: Log | None, *, running: bool) -> TaskBlock:
    worker = worker or Log()
    results = counted(len(worker.outcomes), "result") if worker.outcomes else ""
    facts = joined([TASK_ORIGINS[task.origin], results, cost_of([record for _, record in worker.requests])])
    return TaskBlock(target, task, _activity(worker) if running else "", facts or "no request sent")


def _activity(worker: Log) -> str:
    if not (turn := worker.open_turn):
        return "" if worker.turns else "waiting…"
    for step in turn.steps[-1:]:
        done = {outcome.result.call.id for outcome in step.outcomes}
        if call := next((call for call in step.reply.message.calls if call.id not in done), None):
            return " ".join(call_title(call, step))
    return "working…"


def _subject(call: ToolCall) -> str:
    arguments = call.parsed()
    if arguments is None:
        return one_line(call.arguments)
    values = [*(arguments.get(name) for name in _MAIN_ARGUMENTS), *arguments.values()]
    main = next((each for each in values if each and isinstance(each, str)), "")
    parts = [
        form.format(arguments[name])
        for name, form in _PARTS.items()
        if arguments.get(name) not in (None, "", main)
    ]
    if main in (arguments.get("file"), arguments.get("id")) and arguments.get("query"):
        parts.append(f"“{arguments['query']}”")
    return one_line(joined([without_scheme(main), *parts]))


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
