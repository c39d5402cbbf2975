"""Searches and reads the user's own documents. It sees only their index, never the disk."""

import asyncio
import unicodedata
from collections.abc import Callable
from typing import Protocol

from agent.errors import ToolError
from agent.evidence.layout import Shelved, lay_out, read_on
from agent.history.messages import Json, ToolSchema
from agent.history.sources import Source
from agent.tools.base import Findings

_HITS = 30


class Documents(Protocol):
    """Documents are named by their paths within the folder."""

    async def names(self) -> list[str]: ...

    async def read(self, name: str) -> tuple[str, str]:
        """The title and the text."""

    async def search(self, query: str, name: str | None, most: int) -> list[tuple[str, int]]:
        """The best passages of that document, or of all, each as (name, start offset)."""


class SearchDocs:
    schema = ToolSchema(
        "search_docs",
        "Search the user's own documents, or read one from an offset.",
        {
            "type": "object",
            "properties": {
                "query": {"type": "string", "description": "Words to find"},
                "file": {"type": "string", "description": "One document's path"},
                "offset": {"type": "integer", "description": "With file: read on from here"},
            },
        },
    )

    def __init__(self, index: Documents, limit: Callable[[], int]) -> None:
        self._index = index
        self._limit = limit

    async def run(self, arguments: Json) -> Findings:
        query, offset = (arguments.get("query") or "").strip(), arguments.get("offset")
        name = await self._resolve(arguments["file"]) if arguments.get("file") else None
        note = ""
        if arguments.get("file") and name is None:
            note = f"There is no document {arguments['file'][:200]!r}"
            if not query:
                raise ToolError(f"{note}. {await self._contents()}")
            note += ", so all were searched.\n\n"  # small models invent a name, and then keep trying it
        if name and (offset is not None or not query):
            title, text = await self._index.read(name)
            stretch = await asyncio.to_thread(
                read_on, Shelved(name, "", text), int(offset or 0), self._limit()
            )
            return Findings(stretch, (Source(name, title),))
        if not query:
            raise ToolError(f"Give a query to search for, or a file to read. {await self._contents()}")
        hits = await self._index.search(query, name, _HITS)
        if not hits:
            return Findings(f"{note}No passage matches. Try other words. {await self._contents()}")
        documents = {name: await self._index.read(name) for name in dict(hits)}
        shelved = [(Shelved(name, "", documents[name][1]), start) for name, start in hits]
        text, used = await asyncio.to_thread(lay_out, shelved, query, self._limit())
        return Findings(note + text, tuple(Source(each.name, documents[each.name][0]) for each in used))

    async def _resolve(self, asked: str) -> str | None:
        """Models drop folders, and change letter case and the encoding of accents."""
        names = await self._index.names()
        if asked in names:
            return asked
        ending = _comparable(asked.strip().removeprefix("./"))
        alike = [name for name in names if _comparable(name).endswith(ending)]
        if len(alike) == 1:
            return alike[0]
        if alike:
            raise ToolError(f"Several documents have that name: {', '.join(alike[:8])}.")
        return None

    async def _contents(self) -> str:
        names = await self._index.names()
        if not names:
            return "The folder has no readable documents."
        return f"Documents ({len(names)}): {', '.join(names[:8])}{', …' * (len(names) > 8)}"


def _comparable(path: str) -> str:
    return "/" + unicodedata.normalize("NFC", path).casefold()
