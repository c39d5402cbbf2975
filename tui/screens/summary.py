"""The stored summary: its text, its versions, and what it kept."""

import difflib
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static, Tab, Tabs

from agent.conversation import Conversation
from agent.folding.audit import as_markdown
from agent.history.entries import Summary
from agent.steering import actions as steering
from tui.safe_text import printable
from tui.screens.dialogs import Ask, Edit
from tui.screens.panel import Panel
from tui.widgets.options import Options
from tui.widgets.pager import Pager
from tui.widgets.rows import MUTED
from tui.wording import ORIGINS, audit_totals, no_summary, summary_facts

_FATES = {
    "lost": ("-", "Lost: no longer in the summary. recall still finds them"),
    "restored": ("+", "Restored: the summariser left these out, and Satchel put them back"),
    "kept": (" ", "Kept by the summariser"),
}


class SummaryScreen(Panel[str]):
    """Gives a focus, perhaps empty, if the user asks for a fold."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "next_view", "Next tab"),
        Binding("e", "edit", "Edit"),
        Binding("f", "fold", "Fold now"),
        Binding("r", "restore", "Go back to this"),
        Binding("c", "copy", "Copy"),
    ]

    def __init__(self, conversation: Conversation) -> None:
        super().__init__("Summary")
        self._conversation = conversation
        self._versions, self._facts, self._pager = Options(id="versions"), Static(id="facts"), Pager()
        self._tabs = Tabs(*(Tab(name.capitalize(), id=name) for name in ("text", "changes", "audit")))

    def body(self) -> ComposeResult:
        conversation = self._conversation
        if conversation.log.summary is None:
            budget = conversation.limits.budget(conversation.choices.budget)
            yield Static(no_summary(conversation.log, conversation.choices.policy, budget), classes="empty")
        else:
            yield self._facts
            yield Horizontal(Vertical(self._tabs, self._pager), self._versions)

    def on_mount(self) -> None:
        if self._conversation.log.summary:
            self._list_versions()
            self._pager.focus()

    @property
    def _history(self) -> list[Summary]:
        """Newest first."""
        return [summary for _, summary in reversed(self._conversation.log.summaries)]

    @property
    def _chosen(self) -> Summary:
        return self._history[self._versions.highlighted or 0]

    def _list_versions(self) -> None:
        history = self._history
        self._versions.set_options(
            Content.assemble(
                (f"Version {len(history) - age}{'' if age else ' · in use'}\n", "bold"),
                (f"{summary.coverage}\n{ORIGINS[summary.origin]}", "dim"),
            )
            for age, summary in enumerate(history)
        )
        self._versions.highlighted = 0
        self._show()

    def _show(self) -> None:
        summary, older = self._chosen, self._history[(self._versions.highlighted or 0) + 1 :]
        self._facts.update(
            Content.assemble(
                summary_facts(summary, self._conversation.ruler), "\n", (self._status(summary), MUTED)
            )
        )
        if self._tabs.active == "changes":
            self._pager.load(_changes(older[0].text if older else "", summary.text), diff=True)
        elif self._tabs.active == "audit":
            self._pager.load(_audit(summary), diff=True)
        else:
            self._pager.load_markdown(as_markdown(summary.text))
        self.refresh_bindings()

    def _status(self, summary: Summary) -> str:
        policy = self._conversation.choices.policy
        unused = "" if policy in ("summary", "evidence") else f" The {policy} policy does not send it."
        return f"{audit_totals(summary) or 'It had no source or figure to keep'}.{unused}"

    def on_option_list_option_highlighted(self) -> None:
        self._show()

    def on_tabs_tab_activated(self) -> None:
        self._show()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "restore":
            return bool(self._versions.highlighted)
        return action not in ("next_view", "edit", "copy") or self._conversation.log.summary is not None

    def action_next_view(self) -> None:
        self._tabs.action_next_tab()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(printable(self._chosen.text))
        self.notify("Copied.")

    def action_edit(self) -> None:
        self.attempt(self._edit(self._chosen))

    def action_restore(self) -> None:
        self.attempt(self._restore(self._chosen))

    def action_fold(self) -> None:
        self.attempt(self._fold())

    async def _edit(self, summary: Summary) -> None:
        text = await Edit("Edit the summary: this is what gets sent", summary.text, "Save").answer(self)
        if text and text != summary.text:
            await steering.edit_summary(self._conversation, summary, text)
            self._list_versions()

    async def _restore(self, summary: Summary) -> None:
        await steering.restore_summary(self._conversation, summary)
        self._list_versions()

    async def _fold(self) -> None:
        writer = self._conversation.models.label(self._conversation.summary_model)
        note = f"What should {writer} give most room to? You can leave this empty."
        focus = await Ask("Fold now", note).answer(self)
        if focus is not None:
            self.dismiss(focus)


def _changes(before: str, after: str) -> str:
    diff = list(difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=2))
    return "\n".join(diff[2:]) or "The text is the same as in the version before."


def _audit(summary: Summary) -> str:
    sections = []
    for fate, (sign, title) in _FATES.items():
        if facts := [
            f"{sign} {fact.kind.replace('url', 'source'):<11}{fact.text}"
            for fact in summary.audit
            if fact.fate == fate
        ]:
            sections.append("\n".join([title, *facts]))
    return "\n\n".join(sections) or "These turns had no source, identifier or cited figure to check."
