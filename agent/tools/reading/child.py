"""Runs a function in a process of its own, which unlike a thread can be stopped and can crash alone."""

import asyncio
import faulthandler
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from agent.errors import ToolError

_Result = TypeVar("_Result")
_ORPHAN_SECONDS = 60  # longer than any caller waits


async def run_in_child(work: Callable[[], _Result]) -> _Result:
    """`work` must be picklable. Its ToolError is raised here, and cancelling kills it."""
    pipe = asyncio.subprocess.PIPE
    # -P keeps the working directory, which may hold an `agent` of its own, off the import path.
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
    )
    try:
        reply, _ = await child.communicate(pickle.dumps(work))
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode:
        raise ToolError(f"The reader crashed on it (exit status {child.returncode}).")
    outcome: _Result | ToolError = pickle.loads(reply)
    if isinstance(outcome, ToolError):
        raise outcome
    return outcome


def _serve() -> None:
    faulthandler.dump_traceback_later(_ORPHAN_SECONDS, exit=True)  # in case the parent is killed
    try:
        outcome = pickle.load(sys.stdin.buffer)()
    except ToolError as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
