"""A table's columns, as the user types them."""

from collections.abc import Iterable

from agent.errors import SatchelError
from agent.history.tables import column_key
from agent.text.unicode import mended

MOST_COLUMNS = 30
_LONGEST = 500  # characters


def columns_from(typed: Iterable[str]) -> tuple[str, ...]:
    """Each once, in the order given."""
    columns: dict[str, str] = {}
    for each in filter(None, (" ".join(mended(text).split()) for text in typed)):
        if len(each) > _LONGEST:
            raise SatchelError(f"A column has {len(each):,} characters; the limit is {_LONGEST}.")
        columns.setdefault(column_key(each), each)
    if not columns:
        raise SatchelError(
            "The table has no column.", 'Name what to take from each paper, such as "Sample size".'
        )
    if len(columns) > MOST_COLUMNS:
        raise SatchelError(
            f"That is {len(columns):,} columns; the limit is {MOST_COLUMNS}.", "Make two tables."
        )
    return tuple(columns.values())
