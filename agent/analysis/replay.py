"""Runs one conversation through every policy, on the path that real requests take, without a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from agent.accounting.cache import PromptCache
from agent.accounting.calibration import Calibration, is_credible
from agent.accounting.framing import framing_for
from agent.accounting.ledger import total
from agent.accounting.prices import price
from agent.analysis.forecast import modelled_fold
from agent.errors import SatchelError
from agent.evidence.audit import carry
from agent.evidence.origin import sources
from agent.history.entries import Choices, RequestRecord, Setup, Summary
from agent.history.log import Log
from agent.history.manifests import spelled_out
from agent.history.messages import AssistantMessage
from agent.history.request import Usage
from agent.history.turns import Turn
from agent.model_pool import ModelPool
from agent.planning.plan import Plan, Situation
from agent.planning.planner import plan_request
from agent.planning.summary_sizes import appendix_limit, modelled_prose_tokens
from agent.policies.base import Fold
from agent.providers.names import DEFAULT_MODEL, cheapest_model
from agent.text.tokens import count

MODELLED = (
    "Token counts are estimates. Modelled: each summary's size, and the cache (warm: it never expires; "
    "expired: it expires between turns). Every policy makes the calls that were recorded, so a recall or a "
    "second fetch that a shorter history might have needed is not counted."
)
_A_DAY = 86_400.0


@dataclass(slots=True)
class Run:
    """One policy's totals. Dollars include the answers and the summariser."""

    policy: str
    first_requests: list[int] = field(default_factory=list)  # tokens, turn by turn
    input: int = 0
    uncached: float | None = 0.0
    warm: float | None = 0.0
    expired: float | None = 0.0
    folds: int = 0
    sources: int = 0  # still named in the last request
    forgotten_turns: int = 0  # neither in the last request nor in its summary

    def add(self, tokens: int, uncached: float | None, warm: float | None, expired: float | None) -> None:
        self.input += tokens
        self.uncached = total([self.uncached, uncached])
        self.warm = total([self.warm, warm])
        self.expired = total([self.expired, expired])


def recorded(log: Log, choices: Choices, models: ModelPool) -> Situation:
    """What a replay starts from. A model with no price borrows one, so that there are dollars to compare."""
    if not log.turns:
        raise SatchelError("There is nothing to replay yet.", "Ask a question first.")
    limits = models.limits(choices.model or DEFAULT_MODEL)
    if not price(models.listed(choices.model), Usage(1_000, 0)):
        choices = replace(choices, model=DEFAULT_MODEL)
        limits = limits if limits.known_window else models.limits(DEFAULT_MODEL)
    turns, steered = tuple(log.turns), frozenset(log.steered)
    scale, cache = _billed_scale(log, choices.model), models.settings.cache
    return Situation(log.setup, turns, choices, limits, steered=steered, scale=scale, cache=cache)


def _billed_scale(log: Log, model: str) -> float:
    """The model's billed tokens over the estimate's, from this conversation's own requests."""
    framing, estimated, billed, prefix = framing_for(model), 0.0, 0, 0
    for entry in log.entries:
        match entry:
            case Setup(instructions, tools):
                prefix = framing.instructions(instructions) + framing.schemas(tools)
            case RequestRecord(purpose="answer", usage=Usage(tokens), estimate=shown) if entry.model == model:
                if (fixed := shown.instructions + shown.schemas) and is_credible(shown.total, tokens):
                    # The fixed part tells what calibration was in the figure that was shown.
                    estimated, billed = estimated + shown.total * prefix / fixed, billed + tokens
    return Calibration(estimated, billed).scale


def read_sources(turns: Sequence[Turn]) -> set[str]:
    results = (outcome.result for turn in turns for outcome in turn.outcomes)
    return {source.url for result in results for source in sources(result) if source.read}


def replay(whole: Situation, policy: str, summary_model: str | None) -> Iterator[Run]:
    """`whole` holds the finished turns. Yields the totals after each, so that a reader can stop early."""
    run, warm, expiring = Run(policy), PromptCache(), PromptCache()
    summariser = summary_model or cheapest_model(whole.choices.model)
    lifetime = "5m" if whole.cache == "off" else whole.cache
    base = replace(whole, choices=replace(whole.choices, policy=policy), cache=lifetime)
    for turn in whole.turns:
        for steps, output in _requests(turn):
            so_far = (*whole.turns[: turn.number - 1], replace(turn, steps=turn.steps[:steps], end=None))
            base = replace(base, turns=so_far, steered=frozenset(n for n in whole.steered if n < turn.number))
            plan = plan_request(base)
            if plan.fold:
                usage = modelled_fold(plan)
                run.add(usage.input, *[price(summariser, usage)] * 3)
                run.folds += 1
                # A position of its own for each version tells the cache model that the text changed.
                base = replace(base, summary=_folded(base, plan.fold), summary_position=10**9 + run.folds)
                plan = plan_request(base)
            if not steps:
                run.first_requests.append(plan.estimate.total)
            run.add(
                plan.estimate.total,
                price(base.choices.model, Usage(plan.estimate.total, output)),
                _cached_cost(plan, warm, 0, output),
                _cached_cost(plan, expiring, turn.number * _A_DAY, output),
            )
        if turn is whole.turns[-1]:
            _note_what_remains(run, plan, read_sources(whole.turns))
        yield run


def _requests(turn: Turn) -> Iterator[tuple[int, int]]:
    """For each request: how many steps came before it, and the tokens of its reply."""
    for number, step in enumerate(turn.steps):
        yield number, step.reply.message.tokens
    if not turn.steps or turn.steps[-1].reply.message.calls:  # the log ends before the answer
        yield len(turn.steps), 0


def _folded(situation: Situation, fold: Fold) -> Summary:
    """The real appendix, after prose of a modelled size that is assumed to keep nothing."""
    budget, through = situation.limits.budget(situation.choices.budget), fold.turns[-1].number
    text, audit = carry("", fold.turns, situation.summary, appendix_limit(budget))
    return Summary(text, through, audit=audit, tokens=count(text) + modelled_prose_tokens(through, budget))


def _cached_cost(plan: Plan, cache: PromptCache, now: float, output: int) -> float | None:
    usage = cache.usage(plan.trace, now, output)
    cache.remember(plan.trace, now)
    return price(plan.situation.choices.model, usage, plan.situation.cache)


def _note_what_remains(run: Run, last: Plan, urls: set[str]) -> None:
    messages = last.request.messages
    text = "\n".join(spelled_out(m) if isinstance(m, AssistantMessage) else m.text for m in messages)
    run.sources = sum(url in text for url in urls)
    run.forgotten_turns = len(set(range(last.summarised + 1, last.turn)) - {item.turn for item in last.items})
