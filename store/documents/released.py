"""Takes over an earlier release's index of a folder, whose text serves until the files are read again."""

import asyncio
import hashlib
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

from agent.embedding.vectors import folder_of
from agent.paths import cache_folder
from agent.reading.document import Document
from agent.retrieval.analysis import analyse
from store.database import Database
from store.documents.index import Index, Sighting
from store.documents.items import printable
from store.upgrade import upgraded_source

_MIGRATIONS = Path(__file__).with_name("migrations")


def released_index(root: str) -> Path:
    return cache_folder() / "documents" / f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:16]}.db"


async def take_over(root: str, index: Index) -> None:
    if not (path := released_index(root)).exists():
        return
    old = await Database.open(path, _MIGRATIONS)
    try:
        for (key,) in await old.rows("SELECT key FROM document WHERE problem IS NULL"):
            [(name, stamp, title, about, text)] = await old.rows(
                "SELECT name, stamp, title, about, text FROM document WHERE key = ?", (key,)
            )
            read = await asyncio.to_thread(analyse, Document(title, text))
            read = replace(read, source=upgraded_source(json.loads(about) | {"url": "", "title": title}))
            await index.store([Sighting(root, printable(Path(root, name)), stamp, read.digest, read)])
    finally:
        await old.close()
    for each in path.parent.glob(f"{path.name}*"):
        each.unlink(missing_ok=True)
    shutil.rmtree(folder_of(path.stem), ignore_errors=True)
