"""What passes between a conversation and the child process that loads its sheets."""

from pathlib import Path
from typing import NamedTuple


class Wanted(NamedTuple):
    file: str
    content: Path | bytes
    tables: tuple[tuple[str, str], ...]  # each one's name, and its sheet's


class Made(NamedTuple):
    """A table, as the model is told of it."""

    file: str
    declaration: str
    notes: list[tuple[str, str]]  # each after the column that it is about, if it is about one


class Loaded(NamedTuple):
    database: bytes
    tables: dict[str, Made]  # by their names, in lower case
    failures: list[str]
