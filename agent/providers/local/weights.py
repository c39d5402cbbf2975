"""Finds the weights that `local[:REPO|FILE]` names, and downloads them if they are not here yet."""

import asyncio
import importlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from agent.errors import SatchelError, Unavailable
from agent.paths import cache_folder
from agent.progress import Progress, paced
from agent.providers.local.header import read_header

__all__ = ["BASIC", "DEFAULT", "Progress", "Weights", "is_downloaded", "obtain"]

_REPO = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)


@dataclass(frozen=True, slots=True)
class KnownModel:
    repo: str
    label: str
    download_bytes: int


# Apache-2.0, trained for tool calls, and it answers without thinking first, which is slow on a CPU.
DEFAULT = KnownModel("ibm-granite/granite-4.1-3b-GGUF", "Granite 4.1 3B", 2_099_501_664)
BASIC = KnownModel("HuggingFaceTB/SmolLM2-1.7B-Instruct", "SmolLM2 1.7B (basic)", 3_422_777_952)

_FALLING_BACK = (
    f"{BASIC.label} stands in: expect weaker answers. "
    f"To try {DEFAULT.label} again, run once with --model local:{DEFAULT.repo}"
)


@dataclass(frozen=True, slots=True)
class Weights:
    path: Path
    label: str


async def obtain(
    name: str, progress: Callable[[Progress], None], warn: Callable[[str], None] = lambda text: None
) -> Weights:
    """`name` is what follows `local:`. Weights that are already here are used without the network."""
    name = name.strip()
    if not name:
        return await _default_or_basic(progress, warn)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises for an unknown user)
    if _REPO.fullmatch(name) and not name.lower().endswith(".gguf") and not path.is_file():
        return await _from_hub(name, progress)
    if not os.path.isfile(path):  # noqa: PTH113 (Path's own raises for a name that is too long)
        raise SatchelError(
            f"{name} is neither a file nor the name of a Hugging Face repository.",
            "Use --model local:OWNER/NAME or --model local:PATH.gguf.",
        )
    await asyncio.to_thread(read_header, path)
    return Weights(path.absolute(), path.stem)


def is_downloaded(name: str) -> bool:
    repos = [name] if name else [DEFAULT.repo, BASIC.repo]
    return Path(name).expanduser().is_file() or any(_path(repo).exists() for repo in repos)


async def _default_or_basic(progress: Callable[[Progress], None], warn: Callable[[str], None]) -> Weights:
    if _path(BASIC.repo).exists() and not _path(DEFAULT.repo).exists():
        warn(f"{DEFAULT.label} is not downloaded. {_FALLING_BACK}")
    else:
        try:
            return await _from_hub(DEFAULT.repo, progress)
        except Unavailable as error:
            warn(f"{DEFAULT.label} could not be downloaded. {error.cause} {_FALLING_BACK}")
    return await _from_hub(BASIC.repo, progress)


async def _from_hub(repo: str, progress: Callable[[Progress], None]) -> Weights:
    labels = {known.repo.lower(): known.label for known in (DEFAULT, BASIC)}
    weights = Weights(_path(repo), labels.get(repo.lower(), repo.partition("/")[2]))
    if not weights.path.exists():
        installer = await asyncio.to_thread(importlib.import_module, "agent.providers.local.install")
        await installer.install(repo, weights.path, lambda verb: paced(f"{verb} {weights.label}", progress))
    return weights


def _path(repo: str) -> Path:
    return cache_folder() / "models" / repo.lower() / "model.gguf"
