"""Shares the room for excerpts, and the time for embedding, among the results of one step."""

import asyncio

from agent.accounting.limits import Limits
from agent.embedding.embedder import Embedder
from agent.embedding.vectors import EFFORT, Vectors
from agent.evidence.excerpt import excerpt, is_worth_cutting
from agent.history.entries import Rendition
from agent.history.turns import Step, Turn
from agent.sources.origin import is_evidence
from agent.sources.places import quotes_others

_SMALLEST_EXCERPT = 200
_EFFORT_PER_STEP = 3 * EFFORT


async def matched_excerpts(turn: Turn, limits: Limits, embedder: Embedder) -> list[Rendition]:
    """For the turn's latest step. What it did not embed follows in the background, for `recall`."""
    if not turn.steps:
        return []
    results = [outcome.result for outcome in turn.steps[-1].outcomes]
    if any(is_worth_cutting(result, limits.excerpt) for result in results):
        await embedder.ready()
    vectors = Vectors(embedder) if embedder.is_usable else None

    def make() -> list[Rendition]:
        made = excerpts(turn, turn.steps[-1], limits, vectors)
        for result in results:
            if vectors and is_evidence(result) and not quotes_others(result):
                vectors.learn_later(result.text)
        return made

    return await asyncio.to_thread(make)


def excerpts(turn: Turn, step: Step, limits: Limits, vectors: Vectors | None = None) -> list[Rendition]:
    """Parallel calls share a cap. What a small result does not need goes to the larger ones."""
    if any(outcome.excerpt for outcome in step.outcomes):
        return []
    said = (each.text for at, each in turn.interjections if each.speaker == "user" and at < step.position)
    question, made, room = "\n".join([turn.question.text, *said]), [], limits.excerpts_per_step
    results = sorted((outcome.result for outcome in step.outcomes), key=lambda result: result.tokens)
    large = sum(is_worth_cutting(result, limits.excerpt // 2) for result in results)
    effort = min(EFFORT, _EFFORT_PER_STEP // max(large, 1))
    for done, result in enumerate(results):
        share = max(min(limits.excerpt, room // (len(results) - done)), _SMALLEST_EXCERPT)
        if rendition := excerpt(result, question, share, vectors, effort):
            made.append(rendition)
        room -= rendition.tokens if rendition else min(share, result.tokens)
    return made
