"""Lists and downloads the files of a Hugging Face repository.

`huggingface_hub` deletes a partial download when it is interrupted, so this speaks HTTP itself.
"""

import asyncio
import errno
import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx

from agent.errors import SatchelError, Unavailable
from agent.network import client as network
from agent.progress import Advance

_WRITE_BYTES = 1 << 20
_TIMEOUT = httpx.Timeout(60, connect=10)
_USE_A_FILE = "or download a GGUF file yourself and use --model local:FILE."


@dataclass(frozen=True, slots=True)
class RemoteFile:
    url: str
    sha256: str | None


def new_client() -> httpx.AsyncClient:
    return network.new_client(
        base_url=os.environ.get("HF_ENDPOINT") or "https://huggingface.co",
        headers={"Accept-Encoding": "identity"},  # so that ranges and lengths count the file's own bytes
        follow_redirects=True,
        timeout=_TIMEOUT,
    )


async def list_files(client: httpx.AsyncClient, repo: str) -> dict[str, RemoteFile]:
    try:
        response = await client.get(f"/api/models/{repo}", params={"blobs": "true"})
        _check_status(response)
        listing = response.json()
        return {
            file["rfilename"]: RemoteFile(
                f"/{repo}/resolve/{listing['sha']}/{quote(file['rfilename'])}",
                (file.get("lfs") or {}).get("sha256"),
            )
            for file in listing["siblings"]
        }
    except httpx.RequestError as error:
        raise _unreachable(error) from error
    except (ValueError, KeyError, TypeError) as error:
        raise Unavailable(
            "Hugging Face's answer was not a list of files.", f"Check your connection, {_USE_A_FILE}"
        ) from error


async def download(client: httpx.AsyncClient, remote: RemoteFile, target: Path, advance: Advance) -> None:
    """Goes on from where an earlier attempt stopped. `target` appears only when it is whole."""
    if target.exists():
        return
    partial = target.with_name(f"{target.name}.part")
    partial.touch()
    while True:
        before = partial.stat().st_size
        try:
            await _fetch_rest(client, remote.url, partial, advance)
            break
        except httpx.RequestError as error:
            after = partial.stat().st_size
            if after == 0:
                raise _unreachable(error) from error
            if after <= before:  # a connection that breaks is reopened for as long as that gains something
                raise SatchelError(
                    f"The download stopped after {after / 1e6:,.0f} MB.",
                    "Check your connection and try again: it will go on from there.",
                ) from error
    if remote.sha256 and await _sha256(partial) != remote.sha256:
        partial.unlink()
        raise SatchelError("The download arrived damaged, and was deleted.", "Try again.")
    partial.replace(target)


async def _fetch_rest(client: httpx.AsyncClient, url: str, partial: Path, advance: Advance) -> None:
    done = partial.stat().st_size
    async with client.stream("GET", url, headers={"Range": f"bytes={done}-"} if done else {}) as response:
        if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # every byte is here already
        _check_status(response)
        if response.status_code != httpx.codes.PARTIAL_CONTENT:
            done = 0
        remaining = int(response.headers.get("Content-Length", 0))
        total = done + remaining if remaining else 0
        if remaining > shutil.disk_usage(partial.parent).free:
            raise OSError(errno.ENOSPC, f"the disk has no room for {remaining / 1e9:.1f} GB more")
        with partial.open("ab" if done else "wb") as file:
            advance(done, total)
            async for chunk in response.aiter_bytes(_WRITE_BYTES):
                done += await asyncio.to_thread(file.write, chunk)
                advance(done, total)


async def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := await asyncio.to_thread(file.read, 16 * _WRITE_BYTES):
            await asyncio.to_thread(digest.update, chunk)
    return digest.hexdigest()


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    if status in (401, 403, 404):  # the hub also answers 401 for a name that does not exist
        raise Unavailable(
            f"Hugging Face has no such model, or refuses access to it (HTTP {status}).",
            f"Check the name, {_USE_A_FILE}",
        )
    if not response.is_success:
        raise Unavailable(f"Hugging Face answered HTTP {status}.", f"Try again later, {_USE_A_FILE}")


def _unreachable(error: httpx.RequestError) -> Unavailable:
    return Unavailable(
        f"Cannot reach Hugging Face ({str(error) or type(error).__name__}).",
        f"Check your connection, {_USE_A_FILE}",
    )
