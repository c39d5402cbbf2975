"""Opens exactly the image that the model was sent, in the system's viewer."""

import asyncio
import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from textual.app import App

from agent.conversation import Conversation
from agent.history.entries import Result
from agent.history.sources import content_hash


async def open_images(app: App[Any], conversation: Conversation, result: Result) -> None:
    for image in result.images:
        data = await conversation.journal.read_blob(image.blob)
        ending = "png" if data.startswith(b"\x89PNG") else "jpg"  # never an imported log's word for it
        path = _folder() / f"{content_hash(data)[:12]}.{ending}"
        await asyncio.to_thread(path.write_bytes, data)
        app.open_url(path.as_uri())
        app.notify(
            f"The image of {result.id}, {image.width} × {image.height}: {path}", markup=False, timeout=12
        )


@cache
def _folder() -> Path:
    folder = tempfile.mkdtemp(prefix="satchel-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
