"""What a replay starts from: a conversation's turns, and the circumstances of each of its requests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from agent.accounting.prices import price
from agent.analysis.billed_scale import BilledScale
from agent.analysis.rereading import Rereads
from agent.errors import SatchelError
from agent.history.entries import Entry, Reply, RequestRecord, Setup
from agent.history.log import Log
from agent.history.request import Usage
from agent.model_pool import ModelPool
from agent.planning.plan import Situation
from agent.providers.names import DEFAULT_MODEL
from agent.settings import Choices


@dataclass(frozen=True, slots=True)
class Asked:
    """The request that a reply answered."""

    setup: Setup
    output: int  # as billed, so with any thinking
    tools_allowed: bool = True


@dataclass(frozen=True, slots=True)
class Recording:
    whole: Situation
    asked: Mapping[int, Asked]  # by the reply's position
    rereads: Mapping[int, int]  # as `Rereads.wanted`
    has_bills: bool  # an imported log has none
    workers: Sequence["Recording"] = ()


def recorded(log: Log, choices: Choices, models: ModelPool) -> Recording:
    """A model with no price borrows one, so that there are dollars to compare."""
    if not log.turns:
        raise SatchelError("There is nothing to replay yet.", "Ask a question first.")
    limits = models.limits(choices.model or DEFAULT_MODEL)
    if not price(models.listed(choices.model), Usage(1_000, 0)):
        choices = replace(choices, model=DEFAULT_MODEL)
        limits = limits if limits.known_window else models.limits(DEFAULT_MODEL)
    turns, entries, scale, rereads = tuple(log.turns), log.entries[:], BilledScale(), Rereads()
    for position, entry in enumerate(entries):
        scale.note(entry)
        rereads.note(position, entry)
    whole = Situation(
        log.setup,
        turns,
        choices,
        limits,
        steered=frozenset(log.steered),
        has_images=log.has_images,
        scale=scale.of(choices.model),
        cache=models.settings.cache,
        base_url=models.settings.base_url if choices.model != DEFAULT_MODEL else None,
    )
    started = log.started_workers
    workers = (started[task.worker] for turn in turns for task in turn.tasks if task.worker in started)
    return Recording(
        whole,
        _asked(entries),
        rereads.wanted,
        bool(log.requests),
        [recorded(each, replace(choices, model=each.choices.model), models) for each in workers],
    )


def _asked(entries: Sequence[Entry]) -> dict[int, Asked]:
    asked, setup, record = {}, Setup(""), None
    for position, entry in enumerate(entries):
        match entry:
            case Setup():
                setup = entry
            case RequestRecord(purpose="answer"):
                record = entry
            case Reply(message):
                output = (record and record.charged.output) or message.tokens
                asked[position], record = Asked(setup, output, not record or record.tools_allowed), None
    return asked
