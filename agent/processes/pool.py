"""The few child processes that all reading shares. They start on demand, and belong to no event loop."""

import asyncio
import atexit
import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from agent.processes.child import Child

POOL_SIZE = min(max(os.cpu_count() or 0, 2), 16)

_Result = TypeVar("_Result")
_threads = ThreadPoolExecutor(POOL_SIZE, "reader")  # each waits on one child, and their queue is the pool's
_idle: list[Child] = []


async def run_in_child(work: Callable[[], _Result], *, seconds: float, reuse: bool = True) -> _Result:
    """`work` must be picklable. Its ToolError is raised here, and cancelling kills its child alone.

    The seconds count from when a child takes the work; TimeoutError follows them. Without `reuse`, the
    child ends with the work, and gives back the memory that it took.
    """
    job = _Job()
    try:
        return await asyncio.wrap_future(_threads.submit(job.run, work, seconds, reuse))
    except asyncio.CancelledError:
        job.cancel()
        raise


class _Job:
    def __init__(self) -> None:
        self._lock = threading.Lock()  # or a late cancel could kill a child that has moved on to other work
        self._child: Child | None = None
        self._is_cancelled = False

    def run(self, work: Callable[[], _Result], seconds: float, reuse: bool) -> _Result:
        with self._lock:
            if self._is_cancelled:
                raise CancelledError
            child = self._child = _free_child()
        try:
            return child.run(work, seconds)
        finally:
            with self._lock:
                self._child = None
            if reuse and child.is_alive:
                _idle.append(child)
            else:
                child.close()

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            if self._child:
                self._child.kill()


def _free_child() -> Child:
    """The one used last, which is the likeliest to have imported what the work needs."""
    with suppress(IndexError):
        while not (child := _idle.pop()).is_alive:
            child.close()
        return child
    return Child()


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()
