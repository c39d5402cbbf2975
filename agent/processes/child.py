"""A process that runs functions one at a time. Unlike a thread, it can be stopped and can crash alone."""

import faulthandler
import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO, TypeVar

from agent.errors import Crashed, ToolError

_Result = TypeVar("_Result")
_Request = tuple[Callable[[], object], float]
_MOST_GIGABYTES = 3
_WATCH_SECONDS = 0.5
_START_SECONDS = 5.0  # allowed on top of a deadline, for starting and importing


class Child:
    def __init__(self) -> None:
        # -P keeps the working directory, which may hold an `agent` of its own, off the import path.
        command = [sys.executable, "-P", "-m", __name__]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._deadline = math.inf
        self._is_working = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, work: Callable[[], _Result], seconds: float) -> _Result:
        """Blocks. Raises the ToolError that `work` raised, or TimeoutError once it has had its seconds."""
        request = pickle.dumps((work, seconds))
        self._deadline = deadline = time.monotonic() + seconds
        self._is_working.set()
        try:
            self._requests.write(request)
            self._requests.flush()
            outcome: _Result | ToolError = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self._process.wait()
            if time.monotonic() >= deadline:
                raise TimeoutError from None
            raise Crashed(
                f"The reader crashed on it (exit status {status}). It may be damaged or too large."
            ) from None
        finally:
            self._deadline = math.inf
            self._is_working.clear()
        if isinstance(outcome, ToolError):
            raise outcome
        return outcome

    def kill(self) -> None:
        """May be called while another thread is in `run`, which then fails."""
        self._process.kill()
        self._process.wait()
        self._is_working.set()  # lets the watcher see that it has ended

    def close(self) -> None:
        self.kill()
        self._replies.close()
        with suppress(OSError):  # part of a request may be left to flush
            self._requests.close()

    def _watch(self) -> None:
        """The child keeps its own deadline too, but not while it starts, or if it is frozen."""
        while self._is_working.wait() and self.is_alive:
            time.sleep(_WATCH_SECONDS)
            if time.monotonic() > self._deadline + _START_SECONDS:
                self.kill()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl+C stops is for the parent to decide
    _limit_memory()
    gc.set_threshold(50_000)  # reading makes many small objects, and few of them are in cycles
    if sys.platform != "win32":
        os.nice(5)  # typing comes first
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that what a library prints is not taken for a reply
    # On Windows, loading a native library hangs while another thread is reading a piped stdin.
    if sys.platform == "win32":
        import numpy  # noqa: F401
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests: SimpleQueue[_Request] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    while True:
        replies.write(pickle.dumps(_outcome(*requests.get())))
        replies.flush()


def _limit_memory() -> None:
    """A small PDF can inflate without end. Only Linux enforces such a limit."""
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # the user's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (_MOST_GIGABYTES * 10**9,) * 2)


def _listen(pipe: BinaryIO, requests: SimpleQueue[_Request]) -> None:
    """However the parent dies, its end of the pipe closes, and that ends this process even in mid-job."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(1)


def _outcome(work: Callable[[], object], seconds: float) -> object:
    faulthandler.dump_traceback_later(seconds, exit=True)  # fires even while native code holds the GIL
    try:
        return work()
    except ToolError as error:
        return error
    except MemoryError:
        return ToolError(f"It needs more than {_MOST_GIGABYTES} GB of memory to read.")
    except Exception as error:
        return ToolError(f"The reader failed on it ({type(error).__name__}: {str(error)[:200]}).")
    finally:
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    try:
        _serve()
    finally:
        os._exit(1)  # an orderly exit would wait for the listener to let go of its pipe
