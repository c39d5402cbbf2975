"""Lists the files in a folder. Hidden ones, and the lock files of Office, are passed over in silence."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from store.documents.items import Item, file_item, printable


def scan(folder: str) -> list[Item]:
    """Blocking. `folder` is resolved."""
    return sorted(_within(folder, folder, ""), key=lambda item: item.name)


def _within(root: str, folder: str, prefix: str) -> Iterator[Item]:
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        yield Item(printable(folder), printable(prefix or "."), problem=f"{error.strerror}.")
        return
    for entry in entries:
        name = prefix + entry.name
        if entry.name.startswith((".", "~$")):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _within(root, entry.path, f"{name}/")
        elif not entry.is_symlink():
            yield file_item(entry.path, name)
        elif Path(target := os.path.realpath(entry.path)).is_relative_to(root):
            yield replace(file_item(entry.path, name), path=target)
        else:
            yield replace(file_item(entry.path, name), path="", problem="It links outside the folder.")
