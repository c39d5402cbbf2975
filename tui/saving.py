"""Writes an export to a file: all of it or nothing, and never over a database."""

import errno
import os
import shutil
from pathlib import Path

from agent.errors import SatchelError
from agent.paths import data_folder
from store.forms import Form
from tui.safe_text import printable

_SQLITE_HEADER = b"SQLite format 3\0"
_SQLITE_COMPANIONS = ("-wal", "-shm", "-journal")


def save(path: Path, content: str | bytes, *, overwrite: bool = True) -> Path:
    data = content if isinstance(content, bytes) else printable(content).encode()
    try:
        if not overwrite and os.path.lexists(path):
            raise _error(errno.EEXIST)
        if path.exists() and not path.is_file():  # a pipe or a device, which has nothing to lose
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise SatchelError(
            f"Cannot write {path}: {error.strerror}.", "Choose another name or folder."
        ) from None
    return path.absolute()


def _replace(file: Path, data: bytes) -> None:
    if _is_database(file):
        raise OSError(errno.EPERM, "it belongs to a database")
    if file.exists() and not os.access(file, os.W_OK):
        raise _error(errno.EACCES)
    draft = file.with_name(f".satchel-{os.urandom(6).hex()}")
    try:
        with draft.open("xb") as stream:
            if file.exists():
                shutil.copymode(file, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())  # some file systems report a full disk only now
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _is_database(file: Path) -> bool:
    """Whether it is a SQLite file, or one that SQLite keeps beside it, even if that is not there now."""
    name = file.name.lower()
    ending = next((each for each in _SQLITE_COMPANIONS if name.endswith(each)), "")
    database = file.parent / file.name[: len(file.name) - len(ending)]
    if not database.is_file():
        return False
    # Ours is never opened here: closing a file gives up the locks that this process holds on it.
    if any(database.samefile(ours) for ours in data_folder().glob("satchel.db*")):
        return True
    with database.open("rb") as stream:
        return stream.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def _error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


def saved(form: Form, path: Path) -> str:
    """A CSV file can be either of two things."""
    return {"csv": "Saved the requests: ", "table": "Saved the table: "}.get(form, "Saved ") + str(path)
