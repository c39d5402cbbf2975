"""Text that people save or pipe in."""

from typing import BinaryIO

from agent.errors import SatchelError

MAX_MEGABYTES = 10


def read_text(file: BinaryIO, name: str) -> str:
    """UTF-8, or the UTF-16 that Notepad and PowerShell write; with `\\n` for every kind of line end."""
    from charset_normalizer import from_bytes

    data = file.read(MAX_MEGABYTES * 1_000_000 + 1)
    if len(data) > MAX_MEGABYTES * 1_000_000:
        raise SatchelError(
            f"{name} is larger than {MAX_MEGABYTES} MB.", "Long text belongs in a --docs folder."
        )
    decoded = from_bytes(data, cp_isolation=["utf_8", "utf_16"], threshold=100).best()
    if decoded is None or "\0" in str(decoded):
        raise SatchelError(f"{name} is not UTF-8 text.", "Save it as UTF-8, and try again.")
    return str(decoded).replace("\r\n", "\n").replace("\r", "\n")
