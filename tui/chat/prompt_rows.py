"""The lines above the prompt: what a half-typed word could become, attached files, and queued messages."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from textual.content import Content

from agent.accounting.ruler import Ruler
from agent.history.entries import Result
from agent.history.messages import ToolOutput
from agent.planning.plan import Plan
from tui import commands, mentions
from tui.figures import about
from tui.safe_text import one_line
from tui.widgets.rows import Row, muted

_HINTS = 8


def hints(text: str) -> tuple[str, list[Row]]:
    """What Tab would add, and the rows."""
    if matches := commands.starting_with(text):
        rows = [Row(Content(f"{each.usage:<28}") + muted(each.meaning), f"/{each.name}") for each in matches]
        return f"/{matches[0].name}"[len(text) :] if text != "/" else "", _fewer(rows, "F1 lists all")
    endings = mentions.completions(text, 200)
    typed = text[max(text.rfind("@"), text.rfind("/")) + 1 :]
    rows = [Row(Content(one_line(typed + ending).replace("\\ ", " "))) for ending in endings]
    agreed = takewhile(lambda letters: len(set(letters)) == 1, zip(*endings, strict=False))
    shared = "".join(letters[0] for letters in agreed).removesuffix("\\")
    return shared or next(iter(endings), ""), _fewer(rows, "Type more to narrow them")


def _fewer(rows: list[Row], note: str) -> list[Row]:
    return rows if len(rows) <= _HINTS else [*rows[: _HINTS - 1], Row(muted(note))]


def attached(
    states: Mapping[str, Result | BaseException | None], plan: Plan | None, ruler: Ruler
) -> list[Row]:
    """`plan` is the next request's, which may send less than all of a file."""
    items = [item for item in plan.items if item.turn == plan.turn] if plan else []
    sent = [item for item in items if isinstance(item.message, ToolOutput)]
    is_planned = len(sent) == sum(isinstance(state, Result) for state in states.values())
    rows = []
    for name, state in states.items():
        if isinstance(state, BaseException):
            rows.append(Row(Content.styled(f"⚠ {one_line(str(state), 300)}", "$text-warning")))
            continue
        size = about(ruler.message(state.message)) if state else "reading…"
        item = sent.pop(0) if state and is_planned else None
        if state and state.images and plan and not plan.situation.limits.most_images:
            size = "⚠ a picture, and this model takes no images"
        elif item and item.form != "whole":
            size += f", of which ~{ruler.message(item.message):,} will be sent"
        rows.append(Row(Content(f"Attached: {one_line(name.rpartition('/')[2], 40)}") + muted(f" · {size}")))
    return rows


def queued(texts: Sequence[str]) -> list[Row]:
    return [Row(muted(f"Queued for the next step: {one_line(text)}")) for text in texts]
