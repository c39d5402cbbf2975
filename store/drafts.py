"""Unsent words. Each window has its own, and takes over those of windows that have closed."""

import asyncio
import secrets
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from store.database import Database, StoreError
from store.lock import acquire_lock
from store.preferences import Preferences

_PREFIX = "draft"


class DraftStore:
    def __init__(self, database: Database) -> None:
        self._database, self._preferences = database, Preferences(database)
        self._name = f"{_PREFIX}-{secrets.token_hex(4)}"
        self._lock: ExitStack | None = None
        self._adopted: list[str] = []

    async def adopt(self, preferences: dict[str, Any]) -> tuple[str, list[str]]:
        """The text, and the names after an @ in it that were pasted."""
        texts, pasted = list[str](), list[str]()
        for name, draft in preferences.items():
            if name.startswith(_PREFIX) and draft:
                with suppress(StoreError):  # its window is still open
                    (await asyncio.to_thread(acquire_lock, self._database, name)).release()
                    text, *names = [draft] if isinstance(draft, str) else draft
                    texts.append(text)
                    pasted += names
                    self._adopted.append(name)
        if texts:
            with suppress(StoreError):
                await self.save("\n".join(texts), pasted)
        return "\n".join(texts), pasted

    async def save(self, text: str, pasted: list[str]) -> None:
        if self._lock is None:
            lock = await asyncio.to_thread(acquire_lock, self._database, self._name)
            self._lock = ExitStack()
            self._lock.callback(Path(lock.lock_file).unlink, missing_ok=True)
            self._lock.callback(lock.release)
        if text:
            await self._preferences.set(self._name, [text, *pasted])
        for name in [*self._adopted, *([] if text else [self._name])]:
            await self._preferences.forget(name)
        self._adopted = []

    def close(self) -> None:
        if self._lock:
            with suppress(OSError):
                self._lock.close()
