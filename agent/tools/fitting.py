"""Makes a result's images fit the model that is about to get them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from agent.accounting.image_tokens import image_rule
from agent.errors import ToolError
from agent.history.blobs import Image
from agent.history.entries import Result
from agent.processes.pool import run_in_child


async def fitted(result: Result, model: str) -> Result:
    """One that is stored already stays as it is, and the service shrinks it."""
    images = list(result.images)
    for at, image in enumerate(images):
        size = image_rule(model).fitted(image.width, image.height)
        if size != (image.width, image.height) and image.blob.unstored:
            with suppress(ToolError, TimeoutError):
                images[at] = await run_in_child(
                    partial(_shrunk, image.blob.unstored, size, image.page), seconds=30
                )
    return replace(result, images=tuple(images)) if images else result


def _shrunk(data: bytes, size: tuple[int, int], page: int) -> Image:
    from agent.reading.pictures import shrunk  # only the child loads Pillow

    return shrunk(data, size, page)
