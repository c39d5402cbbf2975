"""Fetches the embedding model, once."""

import asyncio
import os
from importlib.util import find_spec
from pathlib import Path

from agent.errors import SatchelError
from agent.paths import cache_folder
from agent.progress import Advance

NAME = "all-MiniLM-L6-v2"
# One revision, because vectors that are stored must stay comparable with new ones.
_REVISION = f"/Xenova/{NAME}/resolve/751bff37182d3f1213fa05d7196b954e230abad9"
_SHA256 = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}


async def obtain(advance: Advance) -> Path:
    """The folder that holds the model."""
    folder = cache_folder() / "embedding" / NAME
    if not find_spec("onnxruntime"):
        raise SatchelError("ONNX Runtime, which runs the embedding model, is not installed.")
    if all((folder / Path(name).name).exists() for name in _SHA256):
        return folder
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise SatchelError("HF_HUB_OFFLINE is set, and the embedding model has not been downloaded.")
    import filelock

    from agent.network import hub

    try:
        folder.mkdir(parents=True, exist_ok=True)
        async with (
            filelock.AsyncFileLock(folder / "lock", run_in_executor=False),
            await asyncio.to_thread(hub.new_client) as client,
        ):
            for name, sha256 in _SHA256.items():
                remote = hub.RemoteFile(f"{_REVISION}/{name}", sha256)
                await hub.download(client, remote, folder / Path(name).name, advance)
    except OSError as error:
        raise SatchelError(f"Cannot save the embedding model in {folder}: {error.strerror}.") from error
    return folder
