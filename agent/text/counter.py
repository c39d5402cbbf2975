"""Counts tokens in a child process.

Building tiktoken's tables holds the interpreter lock for a fifth of a second, which no thread can hide from
someone who is typing.
"""

import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from agent.text import tokens


@contextmanager
def counting_elsewhere() -> Iterator[None]:
    """The child starts with the first count, and ends with this process, however that dies."""
    children: list[subprocess.Popen[bytes]] = []
    in_use = threading.Lock()

    def count_piece(piece: str) -> int:
        with in_use, suppress(OSError, EOFError):
            if not children:
                children.append(_start())
            assert children[0].stdin and children[0].stdout
            children[0].stdin.write(pickle.dumps(piece))
            children[0].stdin.flush()
            return int(pickle.load(children[0].stdout))
        return tokens.count_here(piece)  # someone killed the child

    tokens.count_piece = count_piece
    try:
        yield
    finally:
        tokens.count_piece = tokens.count_here
        for child in children:
            child.kill()
            child.wait()


def _start() -> subprocess.Popen[bytes]:
    pipe, command = subprocess.PIPE, [sys.executable, "-P", "-m", __spec__.name]
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
    )


if __name__ == "__main__":
    while True:
        sys.stdout.buffer.write(pickle.dumps(tokens.count_here(pickle.load(sys.stdin.buffer))))
        sys.stdout.buffer.flush()
