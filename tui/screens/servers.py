"""The MCP servers: each one's state, its tools, and what they cost."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from agent.conversation import Conversation
from agent.events import Changed, Event
from agent.tools.mcp.costs import SchemaRow, schema_rows
from agent.tools.mcp.names import short_name
from agent.tools.mcp.server import Server
from tui.figures import counted
from tui.safe_text import one_line
from tui.screens.panel import Panel
from tui.widgets.options import Options
from tui.widgets.rows import muted


class ServersScreen(Panel[None]):
    DEFAULT_CSS = """
    ServersScreen .frame { max-width: 120; padding: 0 1; }
    ServersScreen OptionList { height: auto; max-height: 40%; padding: 0; }
    ServersScreen VerticalScroll { height: 1fr; margin-top: 1; }
    ServersScreen #tools, ServersScreen OptionList { text-wrap: nowrap; text-overflow: ellipsis; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "switch", "Switch on or off", priority=True),
        Binding("r", "start", "Start again"),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", "Scroll the tools", priority=True),
    ]

    def __init__(self, conversation: Conversation, switch: Callable[[str], Awaitable[None]]) -> None:
        super().__init__("MCP servers")
        self._conversation, self._switch = conversation, switch
        self._offer = conversation.toolbox.mcp
        self._servers = list(self._offer.running)
        self._width = max(len(server.name) for server in self._servers) + 6
        self._costs: dict[str, SchemaRow] = {}
        self._list, self._problem, self._tools = Options(), Static(), Static(id="tools")
        self._details = VerticalScroll(self._problem, self._tools, can_focus=False)

    def body(self) -> ComposeResult:
        yield Static(muted(f"{'':{self._width + 28}}{'tokens sent':>12}{'in full':>10}"))
        yield from (self._list, self._details)

    def on_mount(self) -> None:
        self._unsubscribe = self._conversation.subscribe(self._hear)
        self._hear(Changed())

    def on_unmount(self) -> None:
        self._unsubscribe()

    def _hear(self, event: Event) -> None:
        if isinstance(event, Changed):
            self.run_worker(self._reload(), group="reload", exclusive=True)

    async def _reload(self) -> None:
        self._costs = await asyncio.to_thread(self._measure)
        highlighted = self._list.highlighted or 0
        self._list.set_options(map(self._line, self._servers))
        self._list.highlighted = highlighted
        self._show_details()

    def _measure(self) -> dict[str, SchemaRow]:
        conversation, setup = self._conversation, self._conversation.setup
        model = conversation.choices.model
        scale = conversation.models.scale(model)
        unsent = replace(setup, tools=(), servers=tuple(server.listing for server in self._servers))
        off = [replace(row, sent=0) for row in schema_rows(unsent, model, scale)]
        return {row.name: row for row in (*off, *schema_rows(setup, model, scale))}

    def _line(self, server: Server) -> Content:
        is_on, cost = self._offer.is_on(server.name), self._costs.get(server.name)
        figures, state = "", "new tools" if self._offer.has_changed(server.name) else server.state
        if cost:
            sent = f"~{cost.sent:,}" if is_on else "0"
            figures = f"{counted(len(cost.tools), 'tool'):>12}{sent:>12}{f'~{cost.in_full:,}':>10}"
        return Content.assemble(
            (f"{'on' if is_on else 'off':<4}{server.name:<{self._width}}", "bold" if is_on else ""),
            f"{'✗ failed' if server.state == 'failed' else state:<12}",
            figures,
        )

    @property
    def _chosen(self) -> Server:
        return self._servers[self._list.highlighted or 0]

    def on_option_list_option_highlighted(self) -> None:
        self._details.scroll_home(animate=False)
        self._show_details()

    def _show_details(self) -> None:
        server, consent = self._chosen, self._offer.running.consent
        self._problem.update(Content.styled(one_line(server.problem, 600), "$text-error"))
        self._problem.display = bool(server.problem)
        rows = self._costs[server.name].tools if server.name in self._costs else ()
        width = max((len(short_name(row.name)) for row in rows), default=0)
        lines = []
        for row in rows:
            tool = server.tools.get(row.name)
            leave = "allowed" if row.name in consent.allowed | consent.granted else "asks"
            lines.append(
                Content.assemble(
                    f"{short_name(row.name):<{width}}{f'~{row.in_full:,}':>8}  ",
                    (f"{'reads':<9}", "") if tool and tool.is_read_only else (f"{leave:<9}", "$text-warning"),
                    muted(one_line(tool.schema.description) if tool else ""),
                )
            )
        self._tools.update(Content("\n").join(lines))

    def action_switch(self) -> None:
        self.attempt(self._switch(self._chosen.name))

    def action_start(self) -> None:
        self._chosen.restart()

    def action_page(self, direction: int) -> None:
        self._details.scroll_relative(y=direction * self._details.size.height, animate=False)
