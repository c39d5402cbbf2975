"""Carries a conversation's source, or an answer with its sources, into the library."""

import asyncio
import re
from dataclasses import replace
from pathlib import Path

from agent.errors import SatchelError
from agent.history.blobs import Blob
from agent.history.log import Log
from agent.history.sources import Identity, Source, content_hash
from agent.history.turns import Turn
from agent.sources.origin import sources
from store.documents.corpus import Corpus
from store.documents.library import KEPT, Library


async def keep_result(library: Library, corpus: Corpus, log: Log, result_id: str) -> list[Source]:
    if (result := log.result(result_id)) is None:
        raise SatchelError(f"There is no result {result_id[:20]}.", "Each tool call shows its result's id.")
    read = [source for source in sources(result) if source.read]
    if (
        not read
        and result.is_evidence
        and not result.is_error
        and not result.sources
        and result.quotes is None
    ):
        text = f"{result.call.name} {result.call.arguments}\n\n{result.text}"  # such as a query's rows
        return [await _keep(library, Source(f"{KEPT}/{result.call.name}", result.call.arguments[:100]), text)]
    kept = [
        await _keep_source(library, corpus, log, each)
        for each in (read if result.quotes is not None else read[:1])
    ]
    if not any(kept):
        raise SatchelError(
            f"{result_id} holds no text of a source.", "Keep a result that read a page or a file."
        )
    return list(filter(None, kept))


async def keep_answer(library: Library, corpus: Corpus, log: Log, turn: Turn) -> list[Source]:
    """The answer comes last."""
    if not turn.answer or turn.end is None:
        raise SatchelError(f"Turn {turn.number} has no finished answer to keep.")
    cited = {each.source.url: each.source for each in turn.end.references if each.source and each.source.read}
    kept = list(filter(None, [await _keep_source(library, corpus, log, each) for each in cited.values()]))
    question = " ".join(turn.question.text.split())[:200]
    name = f"{KEPT}/" + "-".join([turn.question.date, *re.findall(r"[^\W_]+", question.lower())[:6]])
    behind = tuple(each.identity.hash for each in kept if each.identity)
    viewed = {page for claim in turn.end.claims if claim.is_from_image for _, page in claim.pages}
    answer = Source(name, question, behind=behind, viewed=tuple(sorted(viewed)))
    return [
        *kept,
        await _keep(library, answer, f"Asked on {turn.question.date}: {question}\n\n{turn.answer}"),
    ]


async def _keep_source(library: Library, corpus: Corpus, log: Log, source: Source) -> Source | None:
    """Its whole text, from the result that read it or else from the index. None if there is neither."""
    for outcome in reversed(log.evidence):
        result = outcome.result
        if (
            result.quotes is None
            and not result.images
            and any(each.read and each.url == source.url for each in sources(result))
        ):
            return await _keep(library, log.completed(source), result.text, result.file)
    if not (entry := corpus.entries.get(source.url) if source.url in await corpus.catalogue() else None):
        return None
    if not any(Path(entry.item.id).is_relative_to(folder) for folder in corpus.folders):
        return entry.source  # it is in the library already
    file = await asyncio.to_thread(Blob.of, await corpus.original(source.url)) if entry.source.pages else None
    return await _keep(library, entry.source, await corpus.read(source.url), file)


async def _keep(library: Library, source: Source, text: str, file: Blob | None = None) -> Source:
    identity = source.identity or Identity(content_hash(text.encode()), 0)
    await library.keep(source := replace(source, identity=identity, characters=len(text)), text, file)
    return source
