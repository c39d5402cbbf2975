"""Lists the documents in a folder, and what was passed over and why."""

import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from agent.reading.kinds import READABLE, SUFFIXES

_LARGEST = 50_000_000  # bytes


@dataclass(frozen=True, slots=True)
class File:
    name: str
    path: Path
    stamp: str


@dataclass(frozen=True, slots=True)
class Listing:
    files: list[File] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)


def printable(path: str | Path) -> str:
    """Bytes that are not UTF-8 become escapes, so that the name can be stored and stays distinct."""
    return os.fsencode(path).decode(errors="backslashreplace")


def scan(folder: Path) -> Listing:
    """Blocking. `folder` is resolved. Hidden files and folders are passed over in silence."""
    listing = Listing()

    def name(path: Path) -> str:
        return printable(path.relative_to(folder).as_posix())

    def unreadable(error: OSError) -> None:
        listing.skipped.append((name(Path(error.filename)), error.strerror or "It cannot be read."))

    for parent, folders, files in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(each for each in folders if not each.startswith("."))
        links = [each for each in folders if Path(parent, each).is_symlink()]  # the walk does not enter them
        for path in (Path(parent, each) for each in sorted(files + links) if not each.startswith(".")):
            try:
                target = Path(os.path.realpath(path))
                status = path.stat()
            except OSError as error:
                unreadable(error)
                continue
            if (
                problem := _problem(path, status)
                if target.is_relative_to(folder)
                else "It links outside the folder."
            ):
                listing.skipped.append((name(path), problem))
            else:
                stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                listing.files.append(File(name(path), target, stamp))
    return listing


def _problem(path: Path, status: os.stat_result) -> str:
    if stat.S_ISDIR(status.st_mode):
        return "It links to a folder that is indexed under its own name."
    if not stat.S_ISREG(status.st_mode):
        return "It is not a regular file."
    if path.suffix.lower() not in SUFFIXES:
        return f"It is not {READABLE}."
    if status.st_size > _LARGEST:
        return f"It is larger than {_LARGEST // 1_000_000} MB."
    return ""
