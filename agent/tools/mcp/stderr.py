"""Keeps a server's standard error off the screen, and its last words for when it fails."""

import os
import re
import threading

_KEPT = 16_000  # bytes
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_TELLING = re.compile(r"error|exception|fatal|panic", re.IGNORECASE)
_STACK_FRAME = re.compile(r"at |File \"|throw |raise ")


class Stderr:
    def __init__(self) -> None:
        reading, writing = os.pipe()
        self.file = os.fdopen(writing, "w")
        self._tail = b""
        self._reader = threading.Thread(target=self._drain, args=(reading,), daemon=True)
        self._reader.start()

    def close(self) -> None:
        """Waits a moment for what is still in the pipe, which a server's own child may hold open."""
        self.file.close()
        self._reader.join(0.5)

    def last_words(self) -> str:
        """The last line that names an error, since a stack trace or a version often follows it."""
        text = _COLOUR.sub("", self._tail.decode(errors="replace"))
        lines = [line for each in text.splitlines() if (line := each.strip())]
        telling = [line for line in lines if _TELLING.search(line) and not _STACK_FRAME.match(line)]
        return (telling or lines or [""])[-1]

    def _drain(self, pipe: int) -> None:
        while chunk := os.read(pipe, 65_536):
            self._tail = (self._tail + chunk)[-_KEPT:]
        os.close(pipe)
