"""The two ways to reach a server. Imports the SDK: load it off the event loop."""

import asyncio
import os
import re
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import httpx2
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from agent.errors import SatchelError
from agent.network.client import connection_options
from agent.network.identity import USER_AGENT
from agent.tools.mcp.config import Program, Remote
from agent.tools.mcp.content import LARGEST_RESULT
from agent.tools.mcp.sign_in import browser_auth
from agent.tools.mcp.stderr import Stderr

# What a server needs to reach the network as Satchel does.
_NETWORK = re.compile(r"(?i)(https?|all|no)_proxy|SSL_CERT_(FILE|DIR)|\w+_CA_(BUNDLE|CERTS)")


@asynccontextmanager
async def over_pipes(program: Program, stderr: Stderr, on_end: Callable[[], None]) -> AsyncIterator[Any]:
    """The SDK adds to `env` only the few variables that any program needs, such as PATH and HOME."""
    env = {name: value for name, value in os.environ.items() if _NETWORK.fullmatch(name)} | dict(program.env)
    await asyncio.to_thread(_require_found, program)
    parameters = StdioServerParameters(
        command=program.command, args=list(program.args), env=env, cwd=program.folder
    )
    sending, relayed = anyio.create_memory_object_stream[Any]()

    async def relay() -> None:  # the SDK does not say when an idle server exits
        with sending, suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            async for message in incoming:
                await sending.send(message)
        on_end()

    async with stdio_client(parameters, stderr.file) as (incoming, outgoing):
        relaying = asyncio.create_task(relay())
        try:
            yield relayed, outgoing
        finally:
            relaying.cancel()


def _require_found(program: Program) -> None:
    if not program.folder.is_dir():
        raise SatchelError(f"Its folder {program.folder} does not exist.", "Correct its cwd.")
    is_path = "/" in program.command or "\\" in program.command
    command = str(program.folder / program.command) if is_path else program.command
    if not shutil.which(command, path=program.env.get("PATH")):
        if " " in program.command:
            raise SatchelError(
                "Its command was not found.", "Put the program alone in command, and its arguments in args."
            )
        raise SatchelError(f"The program {command} was not found.", "Install it, or give its whole path.")


@asynccontextmanager
async def over_http(
    remote: Remote, on_status: Callable[[int], None], on_sign_in: Callable[[str], None]
) -> AsyncIterator[Any]:
    async def note(response: httpx2.Response) -> None:  # the SDK's errors do not carry the status
        if response.request.method == "POST":
            on_status(response.status_code)

    def new_client() -> httpx2.AsyncClient:
        headers = httpx2.Headers({"User-Agent": USER_AGENT})
        headers.update(remote.headers)
        return httpx2.AsyncClient(
            headers=headers,
            auth=None if "authorization" in headers else browser_auth(remote.url, on_sign_in),
            timeout=httpx2.Timeout(None, connect=10),  # a start and a call have deadlines of their own
            event_hooks={"response": [note]},
            **connection_options(remote.url),
        )

    async with (
        await asyncio.to_thread(new_client) as client,
        streamable_http_client(
            remote.url,
            http_client=client,
            max_sse_event_size=2 * LARGEST_RESULT,  # many servers send a result twice, as text and as data
            keep_open_on_network_error=True,
        ) as streams,
    ):
        yield streams
