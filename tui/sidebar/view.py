"""Draws the sidebar, and the one-line gauge that stands in for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Label

from agent.analysis.forecast import Forecast
from agent.history.log import Log
from agent.planning.plan import Plan
from agent.settings import Choices
from agent.tools.mcp.costs import SchemaRow
from tui.sidebar import panels
from tui.sidebar.schemas import schemas
from tui.widgets.rows import MUTED, CommandChosen, Row, Rows


@dataclass(slots=True)
class Figures:
    """All that the sidebar shows."""

    log: Log
    choices: Choices
    forecasts: Mapping[str, Forecast] = field(default_factory=dict)
    schemas: Sequence[SchemaRow] = ()
    sending: Plan | None = None
    draft: int = 0  # tokens
    price_tier: int | None = None
    marked: Plan | None = None  # the plan that the transcript's marks follow
    problem: str = ""  # why there is no forecast


class Sidebar(VerticalScroll, can_focus=False):
    def __init__(self, policy_keys: Mapping[str, str]) -> None:
        super().__init__()
        self._policy_keys = policy_keys
        self.gauge = Rows("gauge")
        self._next, self._requests = Rows("next"), Rows("requests")
        self._policies, self._summary = Rows("policies"), Rows("summary")
        self.run = Rows("workers")
        self._budget, self._keep_turns = (Input(id=name, compact=True) for name in ("budget", "keep-turns"))
        self._figures: Figures | None = None

    def compose(self) -> ComposeResult:
        yield from (self._next, self.run, self._requests, self._policies)
        yield HorizontalGroup(Label("Budget"), self._budget, Label("Keep turns"), self._keep_turns)
        yield self._summary

    def show(self, figures: Figures) -> None:
        self._figures, choices = figures, figures.choices
        self._show_next(figures)
        self._show_requests()
        self._policies.show(
            panels.policies(choices.policy, figures.forecasts, figures.draft, self._policy_keys)
        )
        self._summary.show(panels.summary(figures.log.summary))
        for field_, value in ((self._budget, choices.budget), (self._keep_turns, choices.keep_turns)):
            if not field_.has_focus:
                field_.value = f"{value:,}"

    def _show_next(self, figures: Figures) -> None:
        policy, sending = figures.choices.policy, figures.sending
        if sending and sending.situation.choices.policy == policy:
            plan, estimate, title = (
                sending,
                sending.estimate,
                f"Sending request {sending.turn}.{sending.step}",
            )
        elif forecast := figures.forecasts.get(policy):
            plan, estimate, title = forecast.plan, forecast.estimate(figures.draft), "Next request"
        else:
            note = panels.wrapped(figures.problem or "Counting…", MUTED)
            self._next.show(
                [panels.heading("Next request", Content()), *note, *[panels.BLANK] * (6 - len(note))]
            )
            self.gauge.show([Row(Content.styled(policy, "bold $text-primary"), "/sidebar")])
            return
        limits, rows = plan.situation.limits, panels.composition(title, estimate, plan.situation.limits)
        if (budget := limits.budget(figures.choices.budget)) < figures.choices.budget:
            rows += panels.wrapped(f"This window caps the budget at {budget:,}", MUTED)
        warnings = panels.warnings(estimate.total, limits, figures.price_tier, plan.warnings)
        rows += [row for text in warnings for row in panels.wrapped(f"⚠ {text}", "$text-warning")]
        self._next.show(rows + schemas(figures.schemas))
        self.gauge.show([panels.gauge(estimate, limits, policy, bool(warnings))])

    def _show_requests(self) -> None:
        if figures := self._figures:
            sending = figures.sending.trace.record if figures.sending else None
            room = max(self._requests.size.height - 1 - bool(sending), 1)
            before = max(len(figures.log.requests) - room, 0)
            records = [record for _, record in figures.log.requests[before:]]
            self._requests.show(panels.requests(records, sending, before))

    def on_rows_resized(self) -> None:
        self._show_requests()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.post_message(CommandChosen(f"/{event.input.id} {event.value}"))

    def on_input_blurred(self) -> None:
        if self._figures:
            self.show(self._figures)  # what was typed and not entered is not in force
