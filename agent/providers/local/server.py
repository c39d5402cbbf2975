"""Runs llama.cpp's server on loopback, in a child process that ends with the app."""

import asyncio
import contextlib
import importlib.util
import json
import re
import secrets
import signal
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from agent.errors import SatchelError
from agent.providers.local.header import Header, read_header
from agent.providers.local.weights import Weights

# The window is allocated whole: for the default model, 16,384 tokens take 1.3 GB.
_LARGEST_DEFAULT_WINDOW = 16_384
_CHILD = Path(__file__).with_name("child.py")
_SMOLLM2_TEMPLATE = Path(__file__).with_name("smollm2-tools.jinja")
_LOGGED_ERROR = re.compile(r"^(?:[\d.]+ )?E +(.+)", re.MULTILINE)
_USE_A_SERVER = "run a server such as Ollama and use --model ollama:NAME."


def available() -> bool:
    return importlib.util.find_spec("xllamacpp") is not None


def require() -> None:
    """Call it before a download, which would be wasted without a server to run it."""
    if not available():
        raise SatchelError(
            "The embedded model needs the xllamacpp package, which is not installed. It comes ready-built "
            "for Linux and macOS on x86-64 and ARM64, and for Windows on x86-64.",
            f"Install it with `pip install xllamacpp`, or {_USE_A_SERVER}",
        )


@dataclass(frozen=True, slots=True)
class LocalServer:
    base_url: str
    api_key: str = field(repr=False)
    window: int
    _process: asyncio.subprocess.Process

    @classmethod
    async def start(cls, weights: Weights, window: int | None = None) -> Self:
        """Returns once the model is loaded. The window is never more than the model was trained for."""
        require()
        header = await asyncio.to_thread(read_header, weights.path)
        window = window or _LARGEST_DEFAULT_WINDOW
        window = min(window, header.window or window)
        api_key = secrets.token_urlsafe(32)
        settings = {
            "path": str(weights.path),
            "api_key": api_key,
            "window": window,
            "chat_template": _replacement_template(header),
        }
        with tempfile.TemporaryFile() as log:
            process = await asyncio.create_subprocess_exec(
                sys.executable,
                "-P",  # keeps the script's neighbours off the import path
                _CHILD,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                start_new_session=True,  # Ctrl+C is for the app to handle
            )
            assert process.stdin and process.stdout
            try:
                process.stdin.write(f"{json.dumps(settings)}\n".encode())
                if address := (await process.stdout.readline()).decode().strip():
                    return cls(f"{address}/v1", api_key, window, process)
                status = await process.wait()
                log.seek(0)
                raise _failure(weights, status, log.read().decode(errors="replace"))
            except BaseException:
                await _end(process)
                raise

    async def stop(self) -> None:
        await _end(self._process)


async def _end(process: asyncio.subprocess.Process) -> None:
    """The server keeps nothing that needs saving."""
    with contextlib.suppress(ProcessLookupError):
        process.kill()
    await process.communicate(b"")


def _replacement_template(header: Header) -> str:
    """SmolLM2 can call tools, but its own template leaves them out. Empty means the model's own."""
    if header.tokenizer == "smollm" and "tools" not in header.chat_template:
        return _SMOLLM2_TEMPLATE.read_text(encoding="utf-8")
    return ""


def _failure(weights: Weights, status: int, log: str) -> SatchelError:
    failed = f"{weights.label} did not start"
    if status == -signal.SIGILL:
        return SatchelError(f"{failed}: llama.cpp needs a newer processor.", f"Instead, {_USE_A_SERVER}")
    if status == -9 or re.search("failed to allocate|out of memory|bad_alloc", log):  # 9 is the system's kill
        return SatchelError(
            f"{failed}: there is not enough memory.", "Close other programs, or choose a smaller model."
        )
    reasons = _LOGGED_ERROR.findall(log) or log.strip().splitlines()[-1:] or [f"exit status {status}"]
    return SatchelError(
        f"{failed}: {reasons[0].strip()[:300]}.",
        f"If {weights.path} is damaged, delete it and download it again. Otherwise choose another model.",
    )
