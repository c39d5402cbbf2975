"""Reads a file that the user attaches. It is no tool: the model cannot ask for a file."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path

from agent.errors import SatchelError, ToolError
from agent.evidence.attachments import attach_call
from agent.history.blobs import Blob
from agent.history.entries import Result
from agent.reading.kinds import is_sheet
from agent.reading.reader import read_document
from agent.text.file_names import on_disk
from agent.text.unicode import mended
from agent.tools.base import whole
from agent.tools.sql.loading import described
from agent.tools.toolbox import result_of

MAX_MEGABYTES = 50


async def read_attachment(path: Path, name: str) -> Result:
    """`name` is what the model and the citations call it."""
    name = mended(name)
    try:
        data = await asyncio.to_thread(_bytes, path)
        document = await read_document(data, name=path.name, of_sheets=partial(described, name))
    except ToolError as error:
        raise SatchelError(f"Cannot attach {name}: {error}") from error
    if not document.text.strip():
        raise SatchelError(f"Cannot attach {name}: It holds no text.")
    findings = whole(document, {"Title": document.title, "File": name, "Date": document.date}, [name])
    if document.pages or is_sheet(name):
        findings = replace(findings, file=await asyncio.to_thread(Blob.of, data))
    return await asyncio.to_thread(result_of, "", attach_call(name), findings)


def _bytes(path: Path) -> bytes:
    path = on_disk(path)
    try:
        if path.is_dir():
            raise ToolError("It is a folder. --docs and /docs take those.")
        if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
            raise ToolError(f"It is larger than {MAX_MEGABYTES} MB.")
        if not path.is_file():
            raise ToolError("It is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise ToolError(f"{error.strerror}.") from error
