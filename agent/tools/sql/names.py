"""What a sheet's table is called: after its file, or after the sheet. Other likely names work too."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple

from agent.text.file_names import comparable

_TOKEN = re.compile(r'"((?:[^"]|"")*)"|`([^`]*)`|\[([^\]]*)\]|\'([^\']*)\'|((?:[\w$]|[^\0-\x7f])++)')


class Place(NamedTuple):
    file: str
    sheet: str  # a CSV file's has no name
    sheets: int  # how many the file has
    is_attached: bool


def table_name(file: str, sheet: str, sheets: int) -> str:
    return _allowed(sheet if sheets > 1 else PurePath(file).stem)


class TableNames:
    def __init__(self, places: Iterable[Place]) -> None:
        self._places = list(places)
        self._named: dict[str, list[Place]] = defaultdict(list)
        for place in self._places:
            for name in {_key(name) for name in _names(place)}:
                self._named[name].append(place)

    def used_in(self, sql: str) -> dict[str, Place]:
        """By the names as the statement writes them. One that two sheets share names neither."""
        tokens = (next(filter(None, each), "") for each in _TOKEN.findall(sql))
        names = {
            token.lower(): token.replace('""', '"')
            for token in tokens
            if not token.lower().startswith("sqlite_")
        }
        return {name: place for name in names.values() if (place := self._only(name))}

    def listed(self) -> dict[str, Place]:
        """Each by the first of its names that is its alone."""
        own = (
            (next((n for n in _names(place) if self._only(n) == place), ""), place) for place in self._places
        )
        return {name: place for name, place in own if name}

    def _only(self, name: str) -> Place | None:
        """An attached file goes before a folder's, and a sheet's usual name before another's other names."""
        places = self._named.get(_key(name), [])
        places = [each for each in places if each.is_attached] or places
        places = [each for each in places if _key(next(_names(each))) == _key(name)] or places
        return places[0] if len(places) == 1 else None


def _names(place: Place) -> Iterator[str]:
    path, sheet = PurePath(place.file), place.sheet
    yield table_name(place.file, sheet, place.sheets)
    if sheet:
        yield from (_allowed(sheet), _allowed(f"{path.stem}_{sheet}"))
    if place.sheets == 1:
        yield from map(_allowed, (path.name, str(path.with_suffix("")), place.file))
    yield _allowed(f"{place.file}_{sheet}")


def _allowed(name: str) -> str:
    return re.sub(r"(?i)^sqlite_", "sqlite ", comparable(name))


def _key(name: str) -> str:
    """So that field_notes finds "Field notes"."""
    return re.sub(r"[\W_]+", "_", comparable(name).casefold()).strip("_") or name
