"""Any request, past or next, down to the exact text."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import ClassVar, Self

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.widgets import Static, Tree

from agent.analysis.inspection import Expense, expenses, next_trace, ruler_at, setup_at
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.folding import prompt as folding
from agent.history.entries import Result, Setup, Steering
from agent.history.manifests import Trace, traces
from agent.sending import provider_search
from agent.tables import prompt as tables
from agent.verifying import prompt as verifying
from tui.safe_text import one_line, printable
from tui.screens.panel import Panel
from tui.screens.request_overview import bill, overview
from tui.screens.request_tree import Leaf, RequestTree
from tui.viewing import open_images
from tui.widgets.finder import Finder
from tui.widgets.pager import Pager
from tui.widgets.rows import MUTED
from tui.wording import request_name

Steer = Callable[[Steering, int, str | None], Awaitable[None]]
_SIDE_REQUESTS = {
    "summary": ("A request to the summariser", Setup(folding.INSTRUCTIONS)),
    "verify": ("A request to the judge of claims", Setup(verifying.INSTRUCTIONS)),
    "search": ("A web search by the provider", Setup(provider_search.INSTRUCTIONS)),
    "table": ("A request for a table's row", Setup(tables.INSTRUCTIONS, (tables.FILL_ROW,))),
}


class Inspector(Panel[None]):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(-1)", "Earlier", priority=True),
        Binding("right", "step(1)", "Later", priority=True),
        Binding("slash", "find", "Search"),
        Binding("p", "steer('pin')", "Pin"),
        Binding("d", "steer('drop')", "Drop"),
        Binding("c", "copy", "Copy"),
        Binding("o", "open", "Open the image"),
    ]

    def __init__(
        self, conversation: Conversation, draft: str, known: list[Trace], ranking: list[Expense], steer: Steer
    ) -> None:
        """`known` ends with the next request."""
        super().__init__("Request")
        self._conversation, self._draft, self._traces, self._ranking = conversation, draft, known, ranking
        self._steer, self._at = steer, len(known) - 1
        self._facts, self._tree = Static(id="facts"), RequestTree()
        self._sent, self._stored = Pager(), Pager()
        self._finder = Finder(self._sent, self._stored)
        self._stored.border_title = "Stored original"

    @classmethod
    async def prepare(cls, conversation: Conversation, draft: str, name: str, steer: Steer) -> Self:
        """`name` is a request's, such as 3.2 or #7, or a turn's number; empty for the next request."""
        past = await asyncio.to_thread(lambda: list(traces(conversation.log.requests)))
        ranking = await asyncio.to_thread(expenses, conversation.log, past, conversation.ruler)
        inspector = cls(
            conversation,
            draft,
            [*past, await asyncio.to_thread(next_trace, conversation, draft)],
            ranking,
            steer,
        )
        if name:
            names = {request_name(trace.record): at for at, trace in enumerate(past)}
            names |= {f"#{at + 1}": at for at in range(len(past))}  # every fold has the same name
            if (at := names.get(name, names.get(f"{name}.1"))) is None:
                raise SatchelError(f"There is no request {name}.", "The sidebar names them, like 3.2.")
            inspector._at = at
        return inspector

    def body(self) -> ComposeResult:
        yield self._facts
        yield Horizontal(self._tree, Vertical(Container(self._sent, self._stored, id="texts"), self._finder))

    def on_mount(self) -> None:
        self._show_request()

    def _show_request(self) -> None:
        log, trace = self._conversation.log, self._traces[self._at]
        answers = (each for each in reversed(self._traces[: self._at]) if each.record.purpose == "answer")
        if trace.position is None:
            name, setup = "The next request", self._conversation.setup
        elif trace.record.purpose in _SIDE_REQUESTS:
            name, setup = _SIDE_REQUESTS[trace.record.purpose]
        else:
            name, setup = f"Request {request_name(trace.record)}", setup_at(log, trace.position)
        place = f"  {self._at + 1} of {len(self._traces)}\n{one_line(bill(trace))}"
        self._facts.update(Content.assemble((name, "bold"), (place, MUTED)))
        ruler = self._conversation.ruler if trace.position is None else ruler_at(log, trace)
        self._tree.show(
            log, trace, setup, overview(log, next(answers, None), trace, ruler), self._ranking, ruler
        )
        self._tree.cursor_line = 0
        self._show_leaf(self._tree.root.children[0].data)

    def on_tree_node_highlighted(self, event: Tree.NodeHighlighted[Leaf]) -> None:
        node = event.node
        self._show_leaf(
            node.data or (node.children[0].data if node.children else Leaf("Sent", lambda: "Nothing."))
        )

    def _show_leaf(self, leaf: Leaf | None) -> None:
        if leaf:
            self._sent.border_title = Content(leaf.title)
            self._sent.load(leaf.text(), diff=leaf.is_diff)
            self._stored.load(leaf.original() if leaf.original else "")
            self._stored.display = leaf.original is not None
            if self._finder.field.value:
                self._finder.search()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "open":
            return self._conversation.log.has_images
        return action != "step" or not self._finder.field.has_focus

    def action_step(self, steps: int) -> None:
        if 0 <= self._at + steps < len(self._traces):
            self._at += steps
            self._show_request()

    def action_find(self) -> None:
        self._finder.field.focus()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(printable(self._sent.text))
        self.notify("Copied.")

    def action_open(self) -> None:
        node = self._tree.cursor_node
        position = node.data.position if node and node.data else -1
        entry = self._conversation.log.entries[position] if position >= 0 else None
        if isinstance(entry, Result) and entry.images:
            self.attempt(open_images(self.app, self._conversation, entry))
        else:
            self.notify("Choose a result with an image first.", severity="warning")

    def action_steer(self, action: Steering) -> None:
        log, node = self._conversation.log, self._tree.cursor_node
        position = node.data.position if node and node.data else -1
        if not (turn := log.turn_at(position)):
            self.notify("Choose a message or a result first.", severity="warning")
            return
        entry = log.entries[position]
        self.attempt(
            self._steer_and_show(action, turn.number, entry.id if isinstance(entry, Result) else None)
        )

    async def _steer_and_show(self, action: Steering, turn: int, result_id: str | None) -> None:
        await self._steer(action, turn, result_id)
        self._traces[-1] = await asyncio.to_thread(next_trace, self._conversation, self._draft)
        if self._at == len(self._traces) - 1:
            line, opened = self._tree.cursor_line, [node.is_expanded for node in self._tree.root.children]
            self._show_request()
            for node, was_open in zip(self._tree.root.children, opened, strict=True):
                node.expand() if was_open else node.collapse()
            self.call_after_refresh(self._tree.move_cursor_to_line, line)
