"""Counts tokens in a child process.

Building tiktoken's tables holds the interpreter lock for a fifth of a second, which no thread can hide from
someone who is typing.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from agent.errors import ToolError
from agent.processes.child import Child
from agent.text import tokens

_DEADLINE_SECONDS = 15


@contextmanager
def counting_elsewhere() -> Iterator[None]:
    """The child starts with the first count, and ends with this process, however that dies."""
    child: Child | None = None
    in_use = threading.Lock()

    def count_piece(piece: str) -> int:
        nonlocal child
        with in_use, suppress(ToolError, TimeoutError):
            child = child or Child()
            return child.run(partial(tokens.count_here, piece), _DEADLINE_SECONDS)
        return tokens.count_here(piece)  # someone killed the child

    tokens.count_piece = count_piece
    try:
        yield
    finally:
        tokens.count_piece = tokens.count_here
        if child:
            child.kill()
