"""The one way to read bytes that were fetched, indexed or attached, without blocking the loop."""

from collections.abc import Callable
from functools import partial

from agent.errors import ToolError
from agent.processes.pool import run_in_child
from agent.reading.document import Document
from agent.reading.extract import extract
from agent.reading.table import Sheets

_LARGE = 5_000_000  # bytes


async def read_document(
    data: bytes,
    *,
    content_type: str = "",
    name: str = "",
    url: str = "",
    seconds: float = 300,
    of_sheets: Callable[[Sheets], Document] = Sheets.document,
) -> Document:
    """The wait for a free child is no part of the seconds, so call this outside any deadline of your own."""
    work = partial(extract, data, content_type=content_type, name=name, url=url, of_sheets=of_sheets)
    try:
        return await run_in_child(work, seconds=seconds, reuse=len(data) < _LARGE)
    except TimeoutError:
        raise ToolError(f"It took over {seconds:g} seconds to read.") from None
