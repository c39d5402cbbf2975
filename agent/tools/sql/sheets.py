"""The CSV and Excel files of one conversation. A query loads only those that it names."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from agent.errors import ToolError
from agent.evidence.attachments import attached_name
from agent.history.blobs import Blob
from agent.history.entries import Result
from agent.history.log import Log
from agent.processes.pool import run_in_child
from agent.reading.kinds import Kind, announced, is_sheet
from agent.tools.sql.loaded import Loaded, Wanted
from agent.tools.sql.names import Place, TableNames

_SECONDS = 300  # as for reading any file of the user's
_LARGEST = 50_000_000  # bytes
_MOST_LISTED = 40


class _File(NamedTuple):
    content: Blob | Path
    version: object = None


class Chosen(NamedTuple):
    """What one statement runs on."""

    loaded: Loaded
    others: list[str]  # the names of all the tables


NOTHING = Chosen(Loaded(b"", {}, []), [])


class SheetFiles:
    def __init__(
        self,
        log: Log,
        read_blob: Callable[[Blob], Awaitable[bytes]],
        in_folders: Callable[[], Mapping[str, Path]] = dict,
        with_library: Callable[[], Awaitable[Mapping[str, Path]]] | None = None,
    ) -> None:
        """`in_folders` gives resolved paths, by their documents' names. `with_library` adds the library's."""
        self._with_library = with_library
        self._log, self._read_blob, self._in_folders = log, read_blob, in_folders
        self._sheet_names: dict[_File, list[str]] = {}
        self._last: tuple[object, Loaded] | None = None  # queries come in runs, on the same tables
        self._loading = asyncio.Lock()

    def are_there(self, arriving: Sequence[Result]) -> bool:
        return bool(self._attached(arriving) or self._in_folders() or self._with_library)

    async def choose(self, sql: str) -> Chosen:
        paths = await self._with_library() if self._with_library else self._in_folders()
        files = await asyncio.to_thread(_as_they_are, paths) | self._attached()
        try:
            async with self._loading:
                names = await self._names(files)
                listed = names.listed()
                tables = names.used_in(sql)
                if not tables and "sqlite_" in sql.lower():  # it asks which there are
                    tables = dict(list(listed.items())[:_MOST_LISTED])
                loaded = await self._load(tables, files) if tables else NOTHING.loaded
        except TimeoutError:
            raise ToolError(f"The sheets took over {_SECONDS} seconds to read.") from None
        return Chosen(loaded, list(listed))

    def _attached(self, arriving: Iterable[Result] = ()) -> dict[str, _File]:
        """A file that is attached again replaces itself."""
        results = (*self._log.attached, *arriving)
        return {
            name: _File(each.file) for each in results if each.file and is_sheet(name := attached_name(each))
        }

    async def _names(self, files: dict[str, _File]) -> TableNames:
        from agent.tools.sql.loading import sheet_names  # a chat without sheets never needs it

        workbooks = (file for name, file in files.items() if announced(name=name) is Kind.EXCEL)
        if unknown := [file for file in workbooks if file not in self._sheet_names]:
            work = partial(sheet_names, [await self._content(file) for file in unknown])
            self._sheet_names.update(zip(unknown, await run_in_child(work, seconds=_SECONDS), strict=True))
        return TableNames(
            Place(name, sheet, len(sheets), isinstance(file.content, Blob))
            for name, file in files.items()
            for sheets in [self._sheet_names.get(file, [""])]
            for sheet in sheets
        )

    async def _load(self, tables: dict[str, Place], files: dict[str, _File]) -> Loaded:
        from agent.tools.sql.loading import load

        key = {(name.lower(), place, files[place.file]) for name, place in tables.items()}
        if not self._last or self._last[0] != key:
            by_file = defaultdict(list)
            for name, place in tables.items():
                by_file[place.file].append((name, place.sheet))
            wanted = [
                Wanted(name, await self._content(files[name]), tuple(each)) for name, each in by_file.items()
            ]
            self._last = key, await run_in_child(partial(load, wanted), seconds=_SECONDS, reuse=False)
        return self._last[1]

    async def _content(self, file: _File) -> Path | bytes:
        return await self._read_blob(file.content) if isinstance(file.content, Blob) else file.content


def _as_they_are(paths: Mapping[str, Path]) -> dict[str, _File]:
    """Without any that has since gone, or become a link, which could lead out of its folder."""
    files = {}
    for name, path in paths.items():
        with suppress(OSError):
            status = path.stat()
            if path.is_file() and os.path.realpath(path) == str(path) and status.st_size <= _LARGEST:
                files[name] = _File(path, (status.st_size, status.st_mtime_ns))
    return files
