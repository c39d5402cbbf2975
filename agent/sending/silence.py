"""Tells the user when a model has gone quiet. The adapter decides when to give up on it."""

import asyncio
import time

from agent.conversation import Conversation
from agent.events import Stalled

TELL_AFTER = 30.0  # seconds


class Silence:
    def __init__(self, conversation: Conversation, model: str) -> None:
        self._conversation, self._model = conversation, model
        self._since, self._is_told = time.monotonic(), False

    async def __aenter__(self) -> None:
        self._watching = asyncio.create_task(self._watch())

    async def __aexit__(self, *_: object) -> None:
        self._watching.cancel()

    def end(self) -> None:
        self._since = time.monotonic()
        if self._is_told:
            self._is_told = False
            self._conversation.announce(Stalled(self._model, 0))

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(TELL_AFTER - (time.monotonic() - self._since) % TELL_AFTER)
            if (seconds := time.monotonic() - self._since) >= TELL_AFTER:
                self._is_told = True
                self._conversation.announce(Stalled(self._model, seconds))
