"""The top line: the conversation, its model, and what it has cost."""

from textual.content import Content

from agent.accounting.ledger import Ledger
from agent.text.money import dollars
from tui.chat.opening import NAME
from tui.figures import joined
from tui.safe_text import one_line
from tui.widgets.rows import Row, muted, spread

_ROOM_FOR_TITLE = 20


def header_row(
    title: str, model: str, effort: str, ledger: Ledger, under_all: float | None, width: int
) -> Row:
    spent = ledger.spent
    cost = "cost unknown" if spent is None else ledger.shown()
    differs = spent and under_all and abs(under_all - spent) > spent / 50
    comparison = f"all would be ~{dollars(under_all)}" if differs else ""
    left = Content.assemble(NAME, "  ", one_line(title))
    facts = [
        one_line(model, 48) or "no model",
        "" if effort == "default" else f"{effort} effort",
        cost,
        comparison,
    ]
    if len(joined(facts)) > width - _ROOM_FOR_TITLE:
        facts.pop()
    return Row(spread(left, muted(joined(facts)), width), "/model")
