"""A request as a tree: category, then item. Each leaf knows its texts."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain

from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from agent.accounting.framing import framing_for
from agent.accounting.ruler import Ruler
from agent.analysis.inspection import Expense, name_of
from agent.history.entries import RequestRecord, Result, Sent, Setup
from agent.history.log import Log
from agent.history.manifests import Trace, original_text, sent_text
from agent.history.messages import ToolSchema
from agent.text.money import dollars, places_for
from agent.tools.mcp.costs import SchemaRow, schema_rows
from agent.tools.mcp.names import SEPARATOR
from tui.figures import about, compact, share
from tui.safe_text import one_line
from tui.sidebar.bars import PARTS, Part

_SHOWN_AT_ONCE = 30  # messages
_GUIDE = 2  # columns for each level


@dataclass(frozen=True, slots=True)
class Leaf:
    title: str
    text: Callable[[], str]
    original: Callable[[], str] | None = None  # if it differs from what was sent
    position: int = -1  # of the message, for pinning and dropping
    is_diff: bool = False


class RequestTree(Tree[Leaf]):
    def __init__(self) -> None:
        super().__init__("")
        self.show_root, self.guide_depth = False, _GUIDE

    def show(
        self, log: Log, trace: Trace, setup: Setup, overview: str, ranking: Sequence[Expense], ruler: Ruler
    ) -> None:
        self.clear()
        self.root.add_leaf("Changes and cache", Leaf("Overview", lambda: overview, is_diff=True))
        estimate = trace.record.estimate
        instructions, schemas, history, results = (
            self.root.add(
                self._swatch(part)
                + _label(part.name, f"{share(tokens, estimate.total)} {f'~{compact(tokens)}':>6}")
            )
            for part, tokens in zip(PARTS, estimate.parts, strict=True)
        )
        instructions.add_leaf("text", Leaf("Sent", lambda: setup.instructions))
        for node in (history, results) if len(trace.sent) <= _SHOWN_AT_ONCE else ():
            node.expand()
        _add_schemas(schemas, setup, trace.record)
        for sent in trace.sent:
            is_result = 0 <= sent.position < len(log.entries) and isinstance(
                log.entries[sent.position], Result
            )
            _add_message(results if is_result else history, log, sent, ruler.sent(log, sent))
        costs = self.root.add(
            "Results by cost", Leaf("Over the whole conversation", lambda: _ranked(ranking, ruler))
        )
        places = places_for(each.cost for each in ranking)
        for each in ranking:
            leaf = Leaf("Stored", each.result.text.__str__, position=each.position)
            costs.add_leaf(_label(f"{each.result.id}, sent {_times(each)}", dollars(each.cost, places)), leaf)

    def _swatch(self, part: Part) -> Text:
        return Text.assemble(
            ("█ ", Style(color=Color.parse(self.app.theme_variables[part.colour]).rich_color))
        )

    def render_label(self, node: TreeNode[Leaf], base_style: Style, style: Style) -> Text:
        """What follows a tab stands at the right edge, so that the figures line up."""
        name, *figures = super().render_label(node, base_style, style).split("\t")
        if not figures:
            return name
        name.truncate(
            self.size.width - _indent(node) - figures[0].cell_len - 2, overflow="ellipsis", pad=True
        )
        return Text(" ", style).join([name, *figures])


def _indent(node: TreeNode[Leaf]) -> int:
    return 0 if node.parent is None or node.parent.is_root else _GUIDE + _indent(node.parent)


def _add_schemas(parent: TreeNode[Leaf], setup: Setup, record: RequestRecord) -> None:
    """By tool, and with MCP servers by server first. A tool that was deferred is there too."""
    scale = record.estimate.schemas / (framing_for(record.model).schemas(setup.tools) or 1)
    rows = schema_rows(setup, record.model, scale)
    tools = {tool.name: tool for tool in chain(setup.tools, *(each.tools for each in setup.servers))}
    for row in rows:
        node = parent
        if len(rows) > 1:
            cost = f"~{compact(row.sent)}" + (
                f" of ~{compact(row.in_full)}" if row.sent < row.in_full else ""
            )
            node = parent.add(_label(row.name, cost), Leaf("Schemas", partial(_schema_costs, row, rows)))
        for each in row.tools:
            title = "Sent" if each.sent else "Not sent: the model gets it from find_tools"
            leaf = Leaf(title, partial(_schema_text, tools[each.name]))
            name = each.name.removeprefix(row.name + SEPARATOR)
            node.add_leaf(_label(name, f"~{compact(each.sent or each.in_full)}"), leaf)


def _schema_text(tool: ToolSchema) -> str:
    return json.dumps(asdict(tool), indent=2, ensure_ascii=False)


def _schema_costs(row: SchemaRow, rows: Sequence[SchemaRow]) -> str:
    return "\n\n".join(
        f"{name}: ~{sum(each.sent for each in part):,} tokens sent.\n"
        f"With every schema in full: ~{sum(each.in_full for each in part):,}."
        for name, part in ((row.name, [row]), ("All tools", rows))
    )


def _add_message(parent: TreeNode[Leaf], log: Log, sent: Sent, tokens: int) -> None:
    is_whole = sent.form in ("whole", "summary")
    leaf = Leaf(
        f"Sent: {sent.form}, {about(tokens)}",
        lambda: sent_text(log, sent),
        None if is_whole else lambda: original_text(log, sent),
        sent.position,
    )
    name = name_of(log.entries, sent)
    if turn := log.turn_at(sent.position) if sent.form != "summary" else None:
        name = f"{turn.number} · {name}"
    parent.add_leaf(_label(name, f"{'' if is_whole else sent.form} ~{compact(tokens)}"), leaf)


def _label(name: str, hint: str) -> Text:
    return Text.assemble(one_line(name, 40), "\t", (hint.strip(), "dim"))


def _times(expense: Expense) -> str:
    return "once" if expense.times == 1 else f"{expense.times} times"


def _ranked(ranking: Sequence[Expense], ruler: Ruler) -> str:
    entries = (
        f"{each.result.id}  {one_line(f'{each.result.call.name} {each.result.call.arguments}', 100)}\n"
        f"It has {about(ruler.message(each.result.message))}, and was sent {_times(each)}, "
        f"whole or shortened. That took {about(each.tokens)}. Cost: {dollars(each.cost)}."
        for each in ranking
    )
    return "\n\n".join(entries) or "No result has been sent yet."
