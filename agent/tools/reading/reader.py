"""The one way to read bytes that were fetched, indexed or attached, without blocking the loop."""

import asyncio
from functools import partial

from agent.tools.reading.child import run_in_child
from agent.tools.reading.document import Document
from agent.tools.reading.extract import extract, is_pdf

_QUICK_TO_READ = 500_000  # bytes


async def read_document(data: bytes, *, content_type: str = "", name: str = "", url: str = "") -> Document:
    """What could outlast a deadline, or crash a native parser, is worth the start of a process."""
    work = partial(extract, data, content_type=content_type, name=name, url=url)
    is_risky = len(data) > _QUICK_TO_READ or is_pdf(data)
    return await (run_in_child(work) if is_risky else asyncio.to_thread(work))
