"""Only one Satchel at a time may write to a conversation."""

from typing import TYPE_CHECKING

from store.database import Database, StoreError

if TYPE_CHECKING:
    from filelock import BaseFileLock


def acquire_lock(database: Database, conversation_id: str) -> "BaseFileLock":
    """The system releases a file lock when its process dies, so a killed Satchel never keeps one."""
    from filelock import FileLock, Timeout

    lock = FileLock(database.path.parent / "locks" / conversation_id, mode=0o600, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise StoreError(
            f"Conversation {conversation_id} is open in another Satchel.",
            "Close it there, or start a new conversation here.",
        ) from None
    except OSError as error:
        raise StoreError(
            f"Cannot write beside {database.path}: {error.strerror}.",
            "Check the disk's free space and permissions.",
        ) from error
    return lock
