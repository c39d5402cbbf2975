"""One thing that a folder, a reference manager or the library holds, before it is read."""

import os
import stat
from dataclasses import dataclass

from agent.history.records import UNKNOWN, Record
from agent.history.sources import Source
from agent.reading.kinds import READABLE, SUFFIXES

_LARGEST = 50_000_000  # bytes


@dataclass(frozen=True, slots=True)
class Item:
    id: str  # a file's whole path; unique in any case
    name: str
    stamp: str = ""  # changes when its content does
    path: str = ""
    problem: str = ""  # why it will not be read
    record: Record = UNKNOWN  # the reference manager's
    collections: tuple[str, ...] = ()
    abstract: str | None = None  # of an entry that has no file
    kept: Source | None = None  # if it was kept from a conversation


def printable(path: str | os.PathLike[str]) -> str:
    """Bytes that are not UTF-8 become escapes, so that the name can be stored and stays distinct."""
    return os.fsencode(path).decode(errors="backslashreplace")


def file_item(path: str, name: str) -> Item:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each of thousands of files would take longer)
    except (OSError, ValueError) as error:
        return Item(printable(path), printable(name), problem=f"{getattr(error, 'strerror', error)}.")
    stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return Item(printable(path), printable(name), stamp, path, _problem(name, status))


def _problem(name: str, status: os.stat_result) -> str:
    if stat.S_ISDIR(status.st_mode):
        return "It links to a folder that is indexed under its own name."
    if not stat.S_ISREG(status.st_mode):
        return "It is not a regular file."
    if name[name.rfind(".") :].lower() not in SUFFIXES:
        return f"It is not {READABLE}."
    if status.st_size > _LARGEST:
        return f"It is larger than {_LARGEST // 1_000_000} MB."
    return ""
