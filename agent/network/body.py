"""Reads a response within a size limit. httpx would inflate each chunk whole, however far it expands."""

import asyncio
import zlib
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from agent.errors import ToolError
from agent.network.identity import USER_AGENT

if TYPE_CHECKING:
    import httpx

HEADERS = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip"}
_LIMIT = 50_000_000
_STEP = 1_000_000
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32


async def read_body(response: "httpx.Response") -> bytes:
    declared = response.headers.get("content-length", "")
    if declared.isdecimal():
        _check_size(int(declared))
    is_packed = response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    body = bytearray()
    try:
        async for piece in _inflated(response.aiter_raw()) if is_packed else response.aiter_raw():
            body += piece
            _check_size(len(body))
    except zlib.error as error:
        raise ToolError("Its compressed data is damaged or incomplete.") from error
    return bytes(body)


async def _inflated(chunks: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
    async for packed in chunks:
        while packed:
            if inflater.eof:
                if not packed.startswith(b"\x1f"):  # padding, rather than another gzip member
                    return
                inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            yield inflater.decompress(packed, _STEP)
            packed = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            await asyncio.sleep(0)
    if not inflater.eof:
        raise zlib.error("the stream ends early")


def _check_size(size: int) -> None:
    if size > _LIMIT:
        raise ToolError(f"It is larger than the limit of {_LIMIT // 1_000_000} MB.")
