"""Reads the cells out of a reply, and checks each against the document."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from agent.claims.values import check_value, is_yes_or_no
from agent.history.messages import AssistantMessage, Json
from agent.history.tables import Cell, Row, column_key
from agent.tables.prompt import FILL_ROW
from agent.text.unicode import mended

_LONGEST = 2_000  # characters, of a value or a quotation
_NOTHING = re.compile(
    r"(n/?a|nr|null|not (reported|stated|specified|mentioned|given|found|provided|available))?", re.IGNORECASE
)


def cells_in(
    reply: AssistantMessage, row: Row, columns: Sequence[str], text: str, *, is_partial: bool
) -> Iterator[Cell]:
    """A column that the reply passes over has none."""
    given = list(_given(reply))
    named = {_name(each.get("column")): each for each in given}
    for column in columns:
        cell = named.get(_name(column)) or _shortened(column, columns, named)
        if cell is None or "value" not in cell:
            continue
        value, quote = _text(cell["value"]), _text(cell.get("quote"))
        if _NOTHING.fullmatch(value.strip(" .-–—")):
            yield Cell(column, "", "not_reported", is_partial=is_partial)
            continue
        mark, reason, span, page = check_value(text, value, quote)
        # A paper seldom says what it is not, so a "No" may have nothing to quote.
        has_failed = mark == "wrong" or not (span or (is_yes_or_no(value) and value[0] not in "Yy"))
        passage, offset = (span.of(text)[: 2 * _LONGEST], span.start) if span else ("", 0)
        is_final = not has_failed or row.cell(column) is not None
        yield Cell(column, value, mark, reason, quote, passage, offset, page or 0, is_partial, is_final)


def _given(reply: AssistantMessage) -> Iterator[Json]:
    for call in reply.calls:
        cells = (call.parsed() or {}).get("cells") if call.name == FILL_ROW.name else None
        if isinstance(cells, str):  # small models write the list as a string
            with suppress(ValueError, RecursionError):
                cells = json.loads(cells)
        yield from (each for each in (cells if isinstance(cells, list) else ()) if isinstance(each, dict))


def _name(column: object) -> str:
    return column_key(str(column).replace("_", " ")).strip("-?:.* ")


def _shortened(column: str, columns: Sequence[str], named: dict[str, Json]) -> Json | None:
    """A model may give only the start of a long column, which is enough if no other starts so."""
    for name, cell in named.items():
        if name and [each for each in columns if _name(each).startswith(name)] == [column]:
            return cell
    return None


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list):
        return "; ".join(map(str, value))[:_LONGEST]
    return "" if value is None else " ".join(mended(str(value)).split())[:_LONGEST]
