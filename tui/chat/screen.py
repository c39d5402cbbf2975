"""The main screen: lays out the widgets, and routes what the user does to an action."""

from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalGroup
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widgets import Static, TextArea

from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Changed, Event, FromWorker, Logged, Sending
from agent.history.checks import TurnEnd
from agent.history.entries import Notice, Question, Rendition, RequestRecord, Result, Setup
from agent.history.request import Composition
from agent.history.runs import Reservation
from agent.policies import POLICIES
from agent.providers.base import TextDelta, ThinkingDelta
from agent.settings import Choices
from tui import commands
from tui.chat import prompt_rows
from tui.chat.controller import Controller
from tui.chat.drafts import Drafts
from tui.chat.forecaster import Forecaster
from tui.chat.header import header_row
from tui.chat.opening import ROOM_FOR_SIDEBAR
from tui.chat.view import Answer
from tui.chat.welcome import welcome
from tui.mentions import mention
from tui.safe_text import printable
from tui.sidebar.view import Sidebar
from tui.sidebar.workers import workers
from tui.transcript.view import Transcript
from tui.widgets.composer import Composer
from tui.widgets.key_bar import KeyBar
from tui.widgets.rows import CommandChosen, Rows
from tui.widgets.status import Status
from tui.workspace import Workspace

if TYPE_CHECKING:
    from tui.screens.interruption import Interruption
    from tui.screens.panel import Panel


class Chat(Screen[None]):
    AUTO_FOCUS = "Composer"
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(each.key, f"run('/{each.name}')", each.label, bool(each.label), priority=True, id=each.id)
            for each in commands.COMMANDS
            if each.key
        ),
        Binding("pageup", "page(-1)", show=False, priority=True, id="page-up"),
        Binding("pagedown", "page(1)", show=False, priority=True, id="page-down"),
    ]

    def __init__(self, workspace: Workspace, conversation: Conversation) -> None:
        super().__init__()
        self.workspace = workspace
        policy_keys = {name: commands.key_for(f"policy {name}", workspace.launch.keys) for name in POLICIES}
        self.transcript = Transcript(workspace.launch.keys)
        self.sidebar = Sidebar(policy_keys)
        self.composer, self.status = Composer(""), Status("status")
        self.controller = Controller(workspace, conversation, self)
        self.runner, self.startup = self.controller.runner, self.controller.startup
        self.forecaster = Forecaster(conversation, self.show_figures)
        (draft, pasted), attachments = workspace.draft, self.controller.attachments
        attachments.remember(draft, pasted)
        self.drafts = Drafts(
            workspace.drafts, draft, self._unsent, lambda: list(attachments.pasted.elements())
        )
        self.typed_ahead = ""  # before this screen was there
        self.wants_sidebar: bool | None = None  # None leaves it to the terminal's width
        self._header, self._hints = Rows("header"), Rows("hints")
        self._welcome, self._queued = Static(id="welcome"), Rows("queued")
        self._attached = Rows("attached")
        self._workers_sending: dict[str, Composition] = {}
        self._has_shown = False
        self._interruption: Interruption[Any] | None = None
        self._given_back = ""  # after the screen had gone
        self._subscriptions = ExitStack()

    @property
    def conversation(self) -> Conversation:
        return self.controller.conversation

    def compose(self) -> ComposeResult:
        yield self._header
        with Horizontal(id="body"):
            with Vertical(id="talk"):
                yield from (self._welcome, self.transcript)
                with VerticalGroup():  # or else each frame of a stream would render these too
                    yield from (self._hints, self._queued, self._attached)
                    yield from (self.status, self.sidebar.gauge, self.composer)
            yield self.sidebar
        yield KeyBar()

    def on_mount(self) -> None:
        workspace = self.workspace
        workspace.models.on_progress = self.status.progress
        workspace.models.on_warning = workspace.database.on_wait = lambda text: self.say(text, "warning")
        attached = "".join(f"{mention(str(path))} " for path in workspace.launch.attach)
        self.composer.fill(attached + self.drafts.earlier().removeprefix(attached) + self.typed_ahead)
        self.composer.remember(workspace.recent_questions)
        self.fit_sidebar()
        self.show(self.conversation)
        self.call_after_refresh(self._after_first_frame)

    def _after_first_frame(self) -> None:
        self._has_shown = True
        self.run_worker(self.startup.load())

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        """At launch, Textual would restyle every widget that it has just styled."""
        event.refresh_styles &= self._has_shown

    def show(self, conversation: Conversation) -> None:
        self._subscriptions.close()
        lead = self.controller.lead
        self._subscriptions.callback(conversation.subscribe(self._draw))
        self._subscriptions.callback(lead.subscribe(self._draw_workers))
        self.forecaster = forecaster = Forecaster(conversation, self.show_figures)

        async def forecast() -> None:
            await self.startup.libraries()
            await forecaster.keep_current()

        self.run_worker(forecast(), group="forecaster", exclusive=True)
        forecaster.follow_draft(self.draft())
        self.transcript.show(conversation.log)
        self.composer.remember([turn.question.text for turn in lead.log.turns[-100:]])
        for turn in lead.log.turns[-100:]:
            self.controller.attachments.remember_turn(turn)
        self._catch_up()
        if conversation.partial:
            self.transcript.stream(conversation.partial)

    async def close(self) -> None:
        """Stores whatever is under way."""
        self._subscriptions.close()
        await self.controller.stop()
        with self.workspace.database.impatiently():
            await self.drafts.save(self._given_back)

    # Showing

    def _draw(self, event: Event) -> None:
        if not self.is_attached:
            return
        figures = self.forecaster.figures
        match event:
            case TextDelta(text=text):
                self.transcript.stream(text)
            case ThinkingDelta(text=text):
                self.transcript.think(text)
            case Sending(plan=plan):
                figures.sending = plan
                self.transcript.discard_stream()
                self.forecaster.refresh()
            case Changed() if _is_switch_of_policy(figures.choices, self.conversation.choices):
                self.show_figures()  # every policy is forecast already
            case Logged(entry=Choices() | Setup() | Reservation()):
                pass
            case Logged(entry=Notice() | Rendition()):
                self.transcript.sync()
            case Logged(entry=Question()):  # the request is about to leave, and forecasts would delay it
                self._catch_up()
                self.drafts.save_soon(0)
            case Logged() | Changed():
                if _ends_request(event):
                    figures.sending = None
                self.forecaster.refresh()
                self._catch_up()
                self.drafts.save_soon(0 if self.conversation.queued else 0.7)

    def _draw_workers(self, event: Event) -> None:
        match event:
            case FromWorker(name=name, event=Sending(plan=plan)):
                self._workers_sending[name] = plan.estimate
            case FromWorker(name=name, event=Logged(entry=RequestRecord() | TurnEnd())):
                self._workers_sending.pop(name, None)
                self.forecaster.refresh()  # for the header's cost
            case FromWorker(event=Logged(entry=Result())):
                pass
            case _:
                return
        if self.is_attached:
            self._show_workers()
            self.transcript.sync()

    def _show_workers(self) -> None:
        rows = workers(self.controller.lead.log, self._workers_sending, self.conversation.log)
        self.sidebar.run.show_if_any(rows)

    def show_attachments(self) -> None:
        if not self.is_attached:
            return
        states = self.controller.attachments.states(self.composer.text if self._is_asking else "")
        self.forecaster.follow_attachments([each for each in states.values() if isinstance(each, Result)])
        forecast = self.forecaster.figures.forecasts.get(self.conversation.choices.policy)
        self._attached.show_if_any(
            prompt_rows.attached(states, forecast.plan if forecast else None, self.conversation.ruler)
        )

    def _catch_up(self) -> None:
        is_empty = not self.conversation.log.turns
        if is_empty:
            self._welcome.update(welcome(self.conversation, self.workspace.launch.keys))
        self._welcome.display, self.transcript.display = is_empty, not is_empty
        self._queued.show_if_any(prompt_rows.queued(self.conversation.queued))
        self.transcript.sync()
        self.show_figures()

    def show_figures(self) -> None:
        figures = self.forecaster.figures
        figures.choices = choices = self.conversation.choices
        self.sidebar.show(figures)
        if (forecast := figures.forecasts.get(choices.policy)) and forecast.plan is not figures.marked:
            figures.marked = forecast.plan
            self.transcript.mark(forecast.plan.form_of, forecast.plan.situation.ruler)
        self._show_header()
        self._show_workers()
        self.show_attachments()

    @on(Rows.Resized)
    def _show_header(self) -> None:
        model = self.workspace.models.label(self.conversation.choices.model)
        title, width = self.conversation.journal.title, self._header.size.width or self.app.size.width - 2
        if self.conversation is not self.controller.lead:
            title = f"Worker {title} · Esc returns to the lead · /stop {title} stops it"
        ledger, under_all = self.forecaster.ledger, self.forecaster.under_all.cost
        self._header.show(
            [header_row(title, model, self.conversation.choices.effort, ledger, under_all, width)]
        )

    def toggle_sidebar(self) -> None:
        self.wants_sidebar = not self.sidebar.display
        self.fit_sidebar()

    def fit_sidebar(self) -> None:
        is_wide = self.app.size.width >= ROOM_FOR_SIDEBAR
        self.sidebar.display = is_wide if self.wants_sidebar is None else self.wants_sidebar
        self.sidebar.gauge.display = not self.sidebar.display

    def say(self, text: str, severity: SeverityLevel = "information") -> None:
        self.notify(
            printable(text), severity=severity, markup=False, timeout=4 if severity == "information" else 12
        )

    def complain(self, error: Exception) -> None:
        self.say(str(error) if isinstance(error, SatchelError) else f"Satchel met a bug: {error!r}", "error")

    # Doing

    async def ask(self, panel: "Panel[Answer]") -> Answer | None:
        from tui.screens.interruption import Interruption

        if isinstance(panel, Interruption):
            panel.interrupt(self.composer)
            self._interruption = panel
        return await panel.answer(self)

    def intercepts(self, event: events.Key | events.Paste) -> bool:
        """Sees all that is typed or pasted, on any screen, before that screen does."""
        if isinstance(event, events.Paste):
            self.controller.attachments.note_paste(event.text)
        return self.app.screen is self._interruption and self._interruption.takes(event)

    def give_back(self, text: str) -> None:
        if self.is_attached:
            self.composer.fill("\n".join(filter(None, [text, self.composer.text])))
        else:
            self._given_back = text

    def action_run(self, command: str) -> None:
        if command == "/stop":
            self.composer.focus()
        self.run_worker(self.perform(command))

    async def perform(self, command: str) -> None:
        from tui.chat.actions import perform

        try:
            await perform(self.controller, command)
        except Exception as error:
            self.complain(error)

    def action_page(self, direction: int) -> None:
        self.transcript.action_page_down() if direction > 0 else self.transcript.action_page_up()

    def on_composer_submitted(self, event: Composer.Submitted) -> None:
        if commands.parse(event.text):
            self.action_run(event.text)
        elif event.text.strip().lower() in ("exit", "quit"):
            self.action_run("/quit")
        elif not self.conversation.choices.model:
            self.give_back(event.text)
            self.action_run("/model")
        elif event.text.strip():
            self.composer.remember([event.text])
            self.controller.submit(event.text)
        if not self.composer.text and (earlier := self.drafts.earlier()):
            self.composer.fill(earlier)

    def on_text_area_changed(self, event: TextArea.Changed) -> None:
        suggestion, hints = prompt_rows.hints(self.composer.text)
        self.composer.suggestion = suggestion if self.composer.cursor_at_end_of_text else ""
        self._hints.show_if_any(hints)
        self.controller.attachments.follow(self.composer.text if self._is_asking else "")
        self.show_attachments()
        self.forecaster.follow_draft(self.draft())
        self.drafts.save_soon()

    def draft(self) -> str:
        text = self.composer.text
        return "" if commands.parse(text) else text

    def _unsent(self) -> list[str]:
        talks = dict.fromkeys((self.controller.lead, self.conversation))
        return [*(text for each in talks for text in each.queued), self.composer.text]

    @property
    def _is_asking(self) -> bool:
        return (commands.parse(self.composer.text) or ("research",))[0] == "research"

    def on_resize(self) -> None:
        self.fit_sidebar()

    def on_command_chosen(self, event: CommandChosen) -> None:
        if commands.parse(self.composer.text):
            self.composer.clear()
        self.composer.focus()
        self.action_run(event.command)

    def on_transcript_result_chosen(self, event: Transcript.ResultChosen) -> None:
        from tui.screens.reader import result_reader

        if (result := self.conversation.log.result(event.result_id)) and result.images:
            self.action_run(f"/open {result.id}")
        elif result:
            result_reader(result, (event.start, event.end)).open(self)

    def on_transcript_claim_chosen(self, event: Transcript.ClaimChosen) -> None:
        from tui.screens.claims import Claims

        Claims(self.conversation.log, event.turn, event.claim).open(self)

    def on_transcript_worker_chosen(self, event: Transcript.WorkerChosen) -> None:
        self.action_run(f"/worker {event.name}")

    def on_transcript_steer_chosen(self, event: Transcript.SteerChosen) -> None:
        self.action_run(f"/{event.action} {event.result_id or event.turn}")

    def on_transcript_copy_chosen(self, event: Transcript.CopyChosen) -> None:
        self.action_run(f"/copy {event.turn}")

    def on_transcript_fork_chosen(self, event: Transcript.ForkChosen) -> None:
        self.action_run(f"/fork {event.turn}")


def _ends_request(event: Event) -> bool:
    """The judge's may end while the next answer is on its way."""
    entry = event.entry if isinstance(event, Logged) else None
    return isinstance(entry, TurnEnd) or (isinstance(entry, RequestRecord) and entry.purpose != "verify")


def _is_switch_of_policy(before: Choices, after: Choices) -> bool:
    return before != after == replace(before, policy=after.policy)
