"""A Zotero data folder. Zotero locks its database while it runs, so a copy is read."""

import re
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from agent.errors import SatchelError
from agent.history.records import Name, Record, Update
from store.documents.managers.entry import Entry, bare_doi, page_range, without_tags, year_in

DATABASE = "zotero.sqlite"
_TYPES = {
    "journalArticle": "article-journal",
    "conferencePaper": "paper-conference",
    "bookSection": "chapter",
    "preprint": "article",
    "magazineArticle": "article-magazine",
    "newspaperArticle": "article-newspaper",
    "blogPost": "post-weblog",
    "computerProgram": "software",
    **{name: name for name in ("book", "thesis", "report", "webpage", "dataset", "manuscript", "patent")},
}
_CONTAINERS = (
    "publicationTitle",
    "proceedingsTitle",
    "bookTitle",
    "websiteTitle",
    "blogTitle",
    "conferenceName",
)
_PUBLISHERS = ("publisher", "university", "institution", "repository")
_PROFILES = (
    ".zotero/zotero",
    "Library/Application Support/Zotero/Profiles",
    "AppData/Roaming/Zotero/Zotero/Profiles",
)
_LIVE = "NOT IN (SELECT itemID FROM deletedItems)"


def read_zotero(folder: Path) -> list[Entry]:
    try:
        with _copy_of(folder / DATABASE) as database:
            return list(_entries(database, folder))
    except (OSError, sqlite3.Error) as error:
        raise SatchelError(f"Cannot read Zotero's database in {folder}: {error}.", "Try again.") from None


@contextmanager
def _copy_of(path: Path) -> Iterator[sqlite3.Connection]:
    """With its log, which holds the latest changes, or what it takes to undo a half-made one."""
    with tempfile.TemporaryDirectory() as scratch:
        for ending in ("", "-wal", "-journal"):
            if not ending or Path(f"{path}{ending}").exists():
                shutil.copyfile(f"{path}{ending}", Path(scratch, f"copy{ending}"))
        with closing(sqlite3.connect(Path(scratch, "copy"))) as database:
            yield database


def _entries(database: sqlite3.Connection, folder: Path) -> Iterator[Entry]:
    def by_item(sql: str) -> defaultdict[int, list[Any]]:
        rows = defaultdict(list)
        for item, *rest in database.execute(sql):
            rows[item].append(rest)
        return rows

    fields = by_item(
        "SELECT itemID, fieldName, value FROM itemData JOIN fields USING (fieldID)"
        " JOIN itemDataValues USING (valueID)"
    )
    creators = by_item(
        "SELECT itemID, creatorType, firstName, lastName, fieldMode FROM itemCreators"
        " JOIN creators USING (creatorID) JOIN creatorTypes USING (creatorTypeID) ORDER BY orderIndex"
    )
    attachments = by_item(
        "SELECT coalesce(parentItemID, itemID), key, path FROM itemAttachments JOIN items USING (itemID)"
        f" WHERE path IS NOT NULL AND linkMode < 3 AND itemID {_LIVE} ORDER BY itemID"
    )
    members, paths = by_item("SELECT itemID, collectionID FROM collectionItems"), _collection_paths(database)
    retracted, keys, base = (
        by_item("SELECT itemID FROM retractedItems"),
        _better_bibtex_keys(folder),
        _base_folder(),
    )
    for item, key, kind in database.execute(
        f"SELECT itemID, key, typeName FROM items JOIN itemTypes USING (itemTypeID) WHERE itemID {_LIVE}"
        " AND typeName NOT IN ('note', 'annotation')"
        " AND libraryID IN (SELECT libraryID FROM libraries WHERE type != 'feed')"
        " AND itemID NOT IN (SELECT itemID FROM itemAttachments WHERE parentItemID IS NOT NULL)"
    ).fetchall():
        values = {name: str(value) for name, value in fields[item]} if kind != "attachment" else {}
        record = (
            _record(kind, values, creators[item], keys.get(key, ""), item in retracted)
            if values
            else Record()
        )
        files = [_file(folder, base, *each) for each in attachments[item]]
        pdfs = [
            each for each in files if each.lower().endswith(".pdf")
        ]  # a snapshot would only repeat the paper
        collections = dict.fromkeys(name for (each,) in members[item] for name in paths.get(each, ()))
        yield Entry(
            key,
            record,
            without_tags(values.get("abstractNote", "")),
            tuple(pdfs or files),
            tuple(collections),
        )


def _record(kind: str, values: dict[str, str], creators: list[Any], key: str, is_retracted: bool) -> Record:
    def names(*roles: str) -> tuple[Name, ...]:
        own = (each for each in creators if each[0] in roles)
        return tuple(
            Name(literal=last) if is_one else Name(last, first or "") for _, first, last, is_one in own
        )

    lines = (line.partition(":") for line in values.get("extra", "").splitlines())
    extra = {name.strip().lower(): value.strip() for name, _, value in lines}
    return Record(
        origin="user",
        type=_TYPES.get(kind, "document"),
        title=without_tags(values.get("title", "")),
        authors=names("author", "programmer", "inventor", "presenter"),
        editors=names("editor"),
        year=year_in(values.get("date", "")),
        container=next(filter(None, map(values.get, _CONTAINERS)), ""),
        volume=values.get("volume", ""),
        issue=values.get("issue", ""),
        pages=page_range(values.get("pages", "")),
        publisher=next(filter(None, map(values.get, _PUBLISHERS)), ""),
        doi=bare_doi(values.get("DOI") or extra.get("doi", "")),
        pmid=values.get("PMID") or extra.get("pmid", ""),
        pmcid=values.get("PMCID") or extra.get("pmcid", ""),
        isbn=values.get("ISBN", ""),
        url=values.get("url", ""),
        key=values.get("citationKey") or extra.get("citation key") or key,
        updates=(Update("retraction"),) if is_retracted else (),
    )


def _file(folder: Path, base: Path | None, key: str, path: str) -> str:
    if path.startswith("storage:"):
        return str(folder / "storage" / key / Path(path.removeprefix("storage:")).name)
    return str((base or folder) / path.removeprefix("attachments:"))


def _collection_paths(database: sqlite3.Connection) -> dict[int, list[str]]:
    """Each collection's name and path, and those of the collections that it is within."""
    rows = database.execute(
        "WITH RECURSIVE tree (id, path) AS (SELECT collectionID, collectionName FROM collections"
        " WHERE parentCollectionID IS NULL UNION ALL SELECT collectionID, path || char(10) || collectionName"
        " FROM collections JOIN tree ON parentCollectionID = id) SELECT id, path FROM tree"
    )
    steps = {key: path.split("\n") for key, path in rows}
    return {
        key: [*parts, *("/".join(parts[:end]) for end in range(2, len(parts) + 1))]
        for key, parts in steps.items()
    }


def _better_bibtex_keys(folder: Path) -> dict[str, str]:
    with suppress(OSError, sqlite3.Error), _copy_of(folder / "better-bibtex.sqlite") as database:
        return dict(database.execute("SELECT itemKey, citationKey FROM citationkey"))
    return {}


def _base_folder() -> Path | None:
    """Where linked files are. Only Zotero's preferences say."""
    for preferences in (each for place in _PROFILES for each in Path.home().glob(f"{place}/*/prefs.js")):
        text = preferences.read_text(encoding="utf-8", errors="replace")
        if found := re.search(r'"extensions\.zotero\.baseAttachmentPath", "(.*)"\);', text):
            return Path(found[1].replace("\\\\", "\\"))
    return None
