"""What was added: a folder, a file, a Zotero data folder, or a BibTeX or RIS file."""

import os
from functools import lru_cache
from pathlib import Path

from agent.errors import SatchelError
from store.documents.folder import scan
from store.documents.items import Item, file_item, printable
from store.documents.managers.entry import Entry, items_of

_ZOTERO = "zotero.sqlite"
_LISTS = (".bib", ".bibtex", ".ris")


def root_at(typed: Path) -> str:
    """Its resolved path. Blocking."""
    path = Path(os.path.realpath(typed.expanduser()))
    if not path.exists():
        raise SatchelError(
            f"There is no {printable(typed)}.", "Give a folder, a file, or Zotero's data folder."
        )
    if printable(path) != str(path):
        raise SatchelError(f"The name of {printable(path)} is not UTF-8.", "Rename it.")
    root = str(path.parent if path.name == _ZOTERO else path)
    items = items_in(root)
    if not Path(root).is_dir() and all(each.problem for each in items):
        raise SatchelError(
            f"Cannot add {path.name}: {items[0].problem if items else 'It holds no reference.'}"
        )
    return root


def name_of(root: str) -> str:
    return printable(Path(root).name or root)


def items_in(root: str) -> list[Item]:
    """As it is now. Blocking."""
    path = Path(root)
    if (path / _ZOTERO).is_file():
        versions = tuple(file_item(f"{path / _ZOTERO}{ending}", "").stamp for ending in ("", "-wal"))
    elif path.is_dir():
        return scan(root)
    elif path.suffix.lower() in _LISTS:
        versions = (file_item(root, "").stamp,)
    else:
        return [file_item(root, path.name)]
    return [item for entry in _entries(path, versions) for item in items_of(root, entry)]


@lru_cache(maxsize=16)
def _entries(path: Path, versions: tuple[str, ...]) -> list[Entry]:
    """Read again only when its `versions` change."""
    try:
        if path.is_dir():
            from store.documents.managers.zotero import read_zotero

            return read_zotero(path)
        if path.suffix.lower() == ".ris":
            from store.documents.managers.ris import read_ris

            return list(read_ris(path))
        from store.documents.managers.bibtex import read_bibtex

        return list(read_bibtex(path))
    except (OSError, ValueError) as error:
        raise SatchelError(f"Cannot read {printable(path)}: {error}.") from None
