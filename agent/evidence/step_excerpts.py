"""Shares the room for excerpts among the results of one step."""

from agent.accounting.limits import Limits
from agent.evidence.excerpt import excerpt
from agent.history.entries import Rendition
from agent.history.turns import Step, Turn

_SMALLEST_EXCERPT = 200


def excerpts(turn: Turn, step: Step, limits: Limits) -> list[Rendition]:
    """Parallel calls share a cap. What a small result does not need goes to the larger ones."""
    if any(outcome.excerpt for outcome in step.outcomes):
        return []
    made, room = [], limits.excerpts_per_step
    results = sorted((outcome.result for outcome in step.outcomes), key=lambda result: result.tokens)
    for done, result in enumerate(results):
        share = max(min(limits.excerpt, room // (len(results) - done)), _SMALLEST_EXCERPT)
        if text := excerpt(result, turn.question.text, share):
            made.append(Rendition(result.id, "excerpt", text))
        room -= min(share, result.tokens)
    return made
