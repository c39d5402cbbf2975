"""The embedding model, which a workspace's conversations share. Without it, words alone are matched."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from agent.embedding.weights import obtain
from agent.errors import SatchelError, ToolError
from agent.processes.child import Child
from agent.progress import Progress, paced

_PATIENCE = 15.0  # seconds that the first searches wait for the download, in all
_DEADLINE_SECONDS = 10.0  # for a few passages, which take a tenth of a second
_RIGHT_OF_WAY = 0.5  # seconds for which the background keeps off when someone wants the model


class Embedder:
    def __init__(
        self,
        is_wanted: bool = False,
        on_progress: Callable[[Progress], None] = lambda progress: None,
        on_warning: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.on_progress, self.on_warning = on_progress, on_warning
        self._is_wanted = is_wanted
        self._starting: asyncio.Task[None] | None = None
        self._child: Child | None = None
        self._folder = Path()
        self._in_use = threading.Lock()
        self._background = ThreadPoolExecutor(1)
        self._waiting_ends = self._reserved_until = 0.0

    @property
    def is_usable(self) -> bool:
        return self._child is not None

    def start(self) -> None:
        """Returns at once. The model is fetched, if it must be, and loaded meanwhile."""
        if self._is_wanted and not self._starting:
            self._starting = asyncio.create_task(self._start())
            self._waiting_ends = time.monotonic() + _PATIENCE

    def pause(self) -> None:
        """Stops a download. The next search goes on with it."""
        if self._starting and self._starting.cancel():
            self._starting = None

    async def ready(self, *, however_long: bool = False) -> None:
        """Waits a little for the model. A slow download goes on, and serves later searches."""
        self.start()
        if (starting := self._starting) and not starting.done():
            patience = None if however_long else max(self._waiting_ends - time.monotonic(), 0)
            await asyncio.wait([starting], timeout=patience)
            if not starting.done():
                self.on_warning("Passages are matched by words alone until the embedding model has arrived.")

    def embed(self, passages: list[tuple[str, str]], *, can_wait: bool = False) -> list[bytes]:
        """A vector for each (heading, text), or none at all if there is no model. Blocking."""
        while can_wait and self._child and time.monotonic() < self._reserved_until:
            time.sleep(_RIGHT_OF_WAY)
        if not can_wait:
            self._reserved_until = float("inf")
        with self._in_use:
            vectors = self._ask(passages)
            if not can_wait:
                self._reserved_until = time.monotonic() + _RIGHT_OF_WAY
        return vectors

    def reserve(self) -> None:
        """For a search that will soon need the model, and meanwhile the core that it runs on."""
        self._reserved_until = max(self._reserved_until, time.monotonic() + _RIGHT_OF_WAY)

    def later(self, work: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # it was closed meanwhile
            self._background.submit(work)

    def give_up(self, cause: str) -> None:
        """From any thread."""
        if self._starting and self._stop():
            self._starting.get_loop().call_soon_threadsafe(self._warn, cause)

    async def aclose(self) -> None:
        self._is_wanted = False
        if self._starting:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        self._background.shutdown(wait=False, cancel_futures=True)
        self._stop()

    async def _start(self) -> None:
        try:
            self._folder = await obtain(
                paced("Downloading the embedding model", lambda done: self.on_progress(done))
            )
        except SatchelError as error:
            self._warn(error.cause)
            return
        self._child = Child()
        self.later(lambda: self.embed([], can_wait=True))  # loads the model before it is needed

    def _ask(self, passages: list[tuple[str, str]]) -> list[bytes]:
        try:
            if child := self._child:
                return child.run(partial(_embed, self._folder, passages), _DEADLINE_SECONDS)
        except TimeoutError:
            self.give_up("The embedding model stopped answering.")
        except ToolError:
            self.give_up("The embedding model stopped running.")
        return []

    def _stop(self) -> bool:
        child, self._child = self._child, None
        if child:
            child.kill()
        return child is not None

    def _warn(self, cause: str) -> None:
        self.on_warning(f"{cause} Passages are matched by words alone; --match words stops this notice.")


def _embed(folder: Path, passages: list[tuple[str, str]]) -> list[bytes]:
    from agent.embedding import model  # only the child loads its libraries

    direction = model.load(folder)
    return [model.embed(direction, *each) for each in passages]
