"""Names a server's tools NAME__tool, within what every model's API accepts."""

import re
from collections.abc import Collection
from zlib import crc32

SEPARATOR = "__"
_LONGEST = 64
_LONGEST_SERVER = 32


def server_name(written: str) -> str:
    """It never holds the separator, so two servers' tools cannot share a name."""
    name = re.sub(r"[^A-Za-z0-9-]+", "_", written)[:_LONGEST_SERVER].strip("_") or f"mcp{_digest(written)}"
    return name if name[0].isalpha() else f"mcp{name}"


def tool_name(server: str, own_name: str, taken: Collection[str]) -> str:
    name = server + SEPARATOR + re.sub(r"[^A-Za-z0-9_-]", "_", own_name)
    return name if len(name) <= _LONGEST and name not in taken else f"{name[:55]}_{_digest(own_name)}"


def short_name(name: str) -> str:
    return name.partition(SEPARATOR)[2]


def _digest(text: str) -> str:
    return f"{crc32(text.encode(errors='replace')):08x}"
