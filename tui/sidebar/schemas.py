"""The sidebar's breakdown of Schemas by MCP server."""

from collections.abc import Sequence
from dataclasses import replace

from textual.content import Content

from agent.tools.mcp.costs import DEFERRING, SchemaRow
from tui.figures import counted
from tui.safe_text import one_line
from tui.sidebar.panels import BLANK, WIDTH
from tui.widgets.rows import MUTED, Row, muted, spread

_MOST_SERVERS = 5


def schemas(rows: Sequence[SchemaRow]) -> list[Row]:
    """Nothing, without servers. The smallest of many share a line."""
    if len(rows) < 2:
        return []
    own, *servers = (row for row in rows if row.name != DEFERRING)
    deferring = [replace(row, tools=()) for row in rows if row.name == DEFERRING]
    servers.sort(key=lambda server: -server.in_full)
    if len(servers) > _MOST_SERVERS:
        servers, rest = servers[: _MOST_SERVERS - 1], servers[_MOST_SERVERS - 1 :]
        servers.append(_sum(counted(len(rest), "more server"), rest))
    title = spread(Content.styled("Schemas", "bold"), muted(f"{'sent':>8}{'in full':>10}"), WIDTH)
    return [BLANK, Row(title, "/mcp"), *map(_row, [own, *servers, *deferring, _sum("all", rows)])]


def _sum(name: str, rows: Sequence[SchemaRow]) -> SchemaRow:
    return SchemaRow(name, sum(row.sent for row in rows), sum(row.in_full for row in rows))


def _row(row: SchemaRow) -> Row:
    name = Content.assemble(
        one_line(row.name), (f" {counted(len(row.tools), 'tool')}" if row.tools else "", MUTED)
    )
    in_full = f"~{row.in_full:,}" if row.in_full else "0"
    figures = Content.assemble(f"~{row.sent:,}", (f"{in_full:>10}", MUTED))
    return Row(spread(name, figures, WIDTH), "/mcp")
