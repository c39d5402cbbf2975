"""What `satchel library` does. None of it calls a model."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from agent.embedding.vectors import DOCUMENTS, Vectors
from agent.history.messages import Json
from agent.history.sources import Source
from agent.progress import Progress
from agent.retrieval import across
from agent.retrieval.exact import holders
from agent.retrieval.listing import by_record
from store.documents.catalogue import Catalogued
from store.documents.corpus import Corpus, Refreshed
from store.documents.editing import add_paths, has_words, remove_named, searchable_words
from store.report.bibliography import credit
from tui.figures import counted, joined
from tui.launch import Launch
from tui.output import ProgressLine, out, out_json, tell
from tui.safe_text import one_line
from tui.wording import document_state, indexed
from tui.workspace import Workspace, open_workspace

_PASSAGES = 10
_EMPTY = "The library is empty. `satchel library add FOLDER` fills it."


@asynccontextmanager
async def opened(
    launch: Launch, adding: Sequence[Path] = (), *, is_whole: bool = True
) -> AsyncIterator[tuple[Workspace, Corpus, Refreshed]]:
    """The library, as its files are now."""
    collection = "" if is_whole else launch.settings.collection
    settings = replace(
        launch.settings, search="off", docs=None, sql=None, mcp=(), mcp_tables={}, collection=collection
    )
    async with open_workspace(replace(launch, settings=settings), tell) as workspace:
        await add_paths(workspace.library, adding)
        corpus, show = workspace.corpus(collection=collection), ProgressLine()
        refreshed = await corpus.refresh(
            lambda done, due: show(Progress("Reading", done, due)) if due else None
        )
        yield workspace, corpus, refreshed


async def add(launch: Launch, paths: Sequence[Path], as_json: bool) -> None:
    async with opened(launch, paths) as (_, corpus, refreshed):
        if as_json:
            skipped = [{"name": name, "reason": reason} for name, reason in refreshed.skipped]
            out_json(
                {
                    "documents": refreshed.indexed + refreshed.unchanged,
                    "indexed": refreshed.indexed,
                    "skipped": skipped,
                }
            )
        else:
            out(
                "\n".join(
                    filter(None, [indexed(refreshed), corpus.unsearched if not refreshed.skipped else ""])
                )
            )


async def list_documents(launch: Launch, words: str, as_json: bool) -> None:
    async with opened(launch, is_whole=False) as (_, corpus, _):
        found = [each for each in corpus.entries.values() if has_words(searchable_words(each), words)]
    if as_json:
        out_json([_entry_json(each) for each in found])
    elif found:
        out("\n".join(one_line(joined([_named(each.source), document_state(each)]), 400) for each in found))
    else:
        tell("No document matches." if corpus.entries else _EMPTY)


async def search(launch: Launch, words: str, is_exact: bool, as_json: bool) -> None:
    async with opened(launch, is_whole=False) as (workspace, corpus, _):
        catalogue, found = await corpus.catalogue(), list[Json]()
        if is_exact:
            found = [
                _hit(each.source, each.page, each.line) | {"count": each.times}
                for each in (await holders(corpus, catalogue, words))[0]
            ]
        elif works := by_record(words, catalogue.values()):
            found = [_hit(source, None, "") for source in works]
        else:
            if catalogue:
                await workspace.embedder.ready()
            vectors = Vectors(workspace.embedder, DOCUMENTS) if workspace.embedder.is_usable else None
            ranked = (await across.search(corpus, catalogue, words, vectors))[0][:_PASSAGES]
            found = [
                _hit(catalogue[each.stored.name], each.stored.pages.at(each.span.start), each.text)
                for each in ranked
            ]
    if as_json:
        out_json(found)
    elif found:
        out("\n\n".join(_hit_text(catalogue[each["source"]], each) for each in found))
    else:
        tell("Nothing matches." if catalogue else _EMPTY)


async def remove(launch: Launch, names: Sequence[str], as_json: bool) -> None:
    async with opened(launch) as (workspace, corpus, _):
        removed = await remove_named(workspace.library, corpus, names)
    if as_json:
        out_json({"removed": removed})
    else:
        out("\n".join(f"Removed {one_line(name, 300)} from the library." for name in removed))


def _named(source: Source) -> str:
    return joined([source.url, "" if source.url.endswith(source.title) else source.title, credit(source)])


def _record_json(source: Source) -> Json:
    record = source.record
    authors = [str(each) for each in record.authors]
    return {
        "title": source.title,
        "authors": authors,
        "year": record.year,
        "doi": record.doi or None,
        "key": record.key or None,
    }


def _entry_json(entry: Catalogued) -> Json:
    item = entry.item
    place = {
        "path": item.id if item.path else None,
        "collections": item.collections,
        "pages": entry.source.pages or None,
    }
    state = {"indexed": entry.is_searchable, "note": document_state(entry) or None}
    return {"name": entry.source.url, **_record_json(entry.source), **place, **state}


def _hit(source: Source, page: int | None, text: str) -> Json:
    return {"source": source.url, **_record_json(source), "page": page, "text": text}


def _hit_text(source: Source, hit: Json) -> str:
    place = [
        f"p. {hit['page']}" if hit["page"] else "",
        counted(hit["count"], "time") if "count" in hit else "",
    ]
    return f"{one_line(joined([_named(source), *place]), 400)}\n  {one_line(hit['text'], 600)}".rstrip()
