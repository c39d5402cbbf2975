"""The names by which a part of the library can be chosen."""

import asyncio
from contextlib import suppress
from pathlib import Path

from agent.errors import SatchelError
from agent.text.file_names import comparable
from store.documents.items import Item
from store.documents.library import KEPT, Library
from store.documents.roots import items_in, name_of


def in_collection(name: str, root: str, items: list[Item]) -> list[Item]:
    """All of them if the root itself has that name, or if no name is given."""
    wanted = _folded(name).rstrip("/")
    if wanted in map(_folded, ("", root, name_of(root), Path(root).stem)):
        return items
    return [item for item in items if wanted in map(_folded, item.collections)]


def _folded(name: str) -> str:
    return comparable(name).casefold()


async def require_collection(library: Library, name: str) -> None:
    names: list[str] = []
    for root in await library.roots():
        with suppress(SatchelError):
            items = await library.kept() if root == KEPT else await asyncio.to_thread(items_in, root)
            if in_collection(name, root, items):
                return
            names += [name_of(root), *(each for item in items for each in item.collections)]
    known = (
        f"It has: {', '.join(list(dict.fromkeys(names))[:30])}."
        if names
        else "`satchel library add` fills it."
    )
    raise SatchelError(f"The library has no collection {name!r}.", known)
