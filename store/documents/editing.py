"""What the user does to the library: adding, finding by record, and removing."""

import asyncio
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from agent.errors import SatchelError
from agent.text.file_names import comparable
from agent.text.terms import split_words
from store.documents.catalogue import Catalogued
from store.documents.corpus import Corpus
from store.documents.library import KEPT, Library
from store.documents.roots import items_in, name_of, root_at


async def add_paths(library: Library, paths: Sequence[Path]) -> None:
    """All of them, or none. The next refresh reads them."""
    for root in [await asyncio.to_thread(root_at, path) for path in paths]:
        await library.add(root, await asyncio.to_thread(items_in, root))


def searchable_words(entry: Catalogued) -> str:
    source, record = entry.source, entry.source.record
    facts = (
        source.url,
        source.title,
        *record.authors,
        record.year,
        record.key,
        record.doi,
        *entry.item.collections,
    )
    words, runs = split_words(" ".join(str(each) for each in facts if each))
    return f" {' '.join((*words, *runs))}"


def has_words(searchable: str, typed: str) -> bool:
    """Each typed word begins one of its words."""
    words, runs = split_words(typed)
    return all(f" {word}" in searchable for word in words) and all(run in searchable for run in runs)


async def remove_named(library: Library, corpus: Corpus, names: Iterable[str]) -> list[str]:
    """`corpus` is the whole library's, refreshed. If a name fits nothing or several things, nothing goes."""
    roots = [root for root in await library.roots() if root != KEPT]
    targets = [_named(name, roots, list(corpus.entries.values())) for name in names]
    for target in targets:
        await remove(library, corpus, target)
    return [target if isinstance(target, str) else target.source.url for target in targets]


async def remove(library: Library, corpus: Corpus, target: str | Catalogued) -> None:
    """A root or one document, with its text."""
    before, held = await library.roots(), corpus.contents
    if isinstance(target, str):
        await library.remove_root(target)
    else:
        await library.remove(target.item)
    for root in set(before) - set(await library.roots()):
        await corpus.forget(root)
    await corpus.refresh()
    await corpus.purge(held - corpus.contents)


def _named(name: str, roots: list[str], entries: list[Catalogued]) -> str | Catalogued:
    path, typed = comparable(os.path.realpath(Path(name).expanduser())), comparable(name)
    ways: list[Sequence[str | Catalogued]] = [
        [each for each in entries if comparable(each.item.id) == path],
        [root for root in roots if comparable(root) == path],
        [each for each in entries if comparable(each.source.url) == typed],
        [root for root in roots if comparable(name_of(root)) == typed.rstrip("/")],
        [
            each
            for each in entries
            if typed in (each.source.record.key, each.source.title, Path(each.source.url).name)
        ],
    ]
    found = next(filter(None, ways), ())
    if len(found) != 1:
        raise SatchelError(
            f"{'Several documents have' if found else 'Nothing in the library has'} the name {name!r}.",
            "`satchel library list` shows the names.",
        )
    return found[0]
