"""Makes one GGUF file of a Hugging Face repository: by choosing among its files, or by converting it."""

import asyncio
import hashlib
import re
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
import gguf
import httpx

from agent.errors import SatchelError
from agent.network import hub
from agent.progress import Advance
from agent.providers.local.convert import CONFIG, TENSORS, TOKENIZER, convert, is_convertible
from agent.providers.local.header import read_header

# Best first, for answering on a laptop's processor.
_QUANTISATIONS = ("q4_k_m", "q4_k", "q4_0", "q4", "mxfp4", "q5_k_m", "q5", "q6", "q8", "q3", "f16")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|imatrix\.gguf|-\d{5}-of-\d{5}")

Step = Callable[[str], Advance]  # begins a step, given a verb such as "Downloading"


async def install(repo: str, target: Path, step: Step) -> None:
    workspace = target.parent / "incomplete"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        step("Looking for")(0, 0)
        async with filelock.AsyncFileLock(target.parent / "lock", run_in_executor=False):
            if target.exists():  # another Satchel held the lock, and did the work
                return
            try:
                async with hub.new_client() as client:
                    await _build(client, repo, workspace, target, step)
            except _Unusable:
                await asyncio.to_thread(shutil.rmtree, workspace, ignore_errors=True)
                raise
            await asyncio.to_thread(shutil.rmtree, workspace, ignore_errors=True)
    except OSError as error:
        raise SatchelError(
            f"Cannot save the model in {target.parent}: {error.strerror or 'the disk is full'}.",
            "Make room, or set SATCHEL_HOME to a folder elsewhere, and try again.",
        ) from error


class _Unusable(SatchelError):
    """What was downloaded is not worth keeping."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, "Name a repository with a one-file GGUF model, or use --model local:FILE.")


async def _build(client: httpx.AsyncClient, repo: str, workspace: Path, target: Path, step: Step) -> None:
    files = await hub.list_files(client, repo)
    chosen = _best_gguf(files)
    refusal = f"{repo} holds neither a one-file GGUF model nor a model of SmolLM2's architecture."
    if not chosen and not files.keys() >= {CONFIG, TOKENIZER, TENSORS}:
        raise _Unusable(refusal)

    # An address names its revision, so a download is never resumed with the bytes of a newer file.
    folder = workspace / hashlib.sha256(files[chosen or TENSORS].url.lower().encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    if chosen:
        downloaded = folder / target.name
        await hub.download(client, files[chosen], downloaded, step("Downloading"))
        try:
            await asyncio.to_thread(read_header, downloaded)
        except SatchelError as error:
            raise _Unusable(f"{chosen} in {repo} is not a GGUF model.") from error
        downloaded.replace(target)
        return

    for name in (CONFIG, TOKENIZER):
        await hub.download(client, files[name], folder / name, lambda done, total: None)
    try:
        if not await asyncio.to_thread(is_convertible, folder):
            raise _Unusable(refusal)
        await hub.download(client, files[TENSORS], folder / TENSORS, step("Downloading"))
        await _convert(folder, target, step("Converting"))
    except (ValueError, LookupError, TypeError, gguf.QuantError) as error:
        raise _Unusable(f"The files of {repo} cannot be converted ({error}).") from error


def _best_gguf(names: Iterable[str]) -> str | None:
    def rank(name: str) -> tuple[int, int]:
        places = (place for place, mark in enumerate(_QUANTISATIONS) if mark in name.lower())
        return next(places, len(_QUANTISATIONS)), len(name)

    whole = (n for n in names if n.lower().endswith(".gguf") and not _NOT_A_WHOLE_MODEL.search(n.lower()))
    return min(whole, key=rank, default=None)


async def _convert(folder: Path, target: Path, advance: Advance) -> None:
    steps = convert(folder, target)
    # One thread runs the steps in order, so closing waits for a step that was under way at a cancellation.
    with ThreadPoolExecutor(1) as thread:
        try:
            while figures := await asyncio.wrap_future(thread.submit(next, steps, None)):
                advance(*figures)
        finally:
            await asyncio.wrap_future(thread.submit(steps.close))
