"""Runs one conversation through every policy, on the path that real requests take, without a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from agent.accounting.cache import PromptCache
from agent.accounting.ledger import total
from agent.accounting.limits import WORKER_HISTORY
from agent.accounting.prices import listed, price
from agent.analysis.forecast import modelled_fold
from agent.analysis.recording import Asked, Recording
from agent.analysis.rereading import carries
from agent.folding.audit import carry
from agent.history.entries import Summary
from agent.history.manifests import spelled_out
from agent.history.messages import AssistantMessage
from agent.history.request import Usage
from agent.history.turns import Step, Turn
from agent.planning.plan import Plan, Situation
from agent.planning.planner import plan_request
from agent.planning.summary_sizes import appendix_limit, modelled_prose_tokens
from agent.policies.base import Fold
from agent.providers.names import cheapest_model
from agent.sources.origin import sources
from agent.text.tokens import count

MODELLED = (
    "First req. adds up each turn's first request, and All input every request. Warm is the cost if the "
    "cache never expires, and Expired if it expires between turns. Sources counts those that the last "
    "request still names. Tokens are estimated, and so is each summary's size. No policy pays for fetching "
    "back what it would have sent whole. One that would have needed more recalls than were made does not "
    "pay for those."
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
    spared: int = 0  # recalls and second fetches that it had no need of
    forgotten_turns: int = 0  # neither in the last request nor in its summary

    def add(self, tokens: int, uncached: float | None, warm: float | None, expired: float | None) -> None:
        self.input += tokens
        self.uncached = total([self.uncached, uncached])
        self.warm = total([self.warm, warm])
        self.expired = total([self.expired, expired])


def read_sources(turns: Sequence[Turn]) -> set[str]:
    results = (outcome.result for turn in turns for outcome in turn.outcomes)
    return {source.url for result in results for source in sources(result) if source.read}


def replay(recording: Recording, policy: str, summary_model: str | None) -> Iterator[Run]:
    """Yields the totals after each turn and each worker, so that a reader can stop early."""
    run, turns = Run(policy), recording.whole.turns
    for worker in recording.workers:
        player = _Player(worker, run, summary_model, is_worker=True)
        for turn in worker.whole.turns:
            player.play(turn)
        yield run
    player = _Player(recording, run, summary_model)
    for turn in turns:
        plans = player.play(turn)
        run.first_requests.append(plans[0].estimate.total)
        if turn is turns[-1]:
            _note_what_remains(run, plans[-1], read_sources(turns))
        yield run


class _Player:
    """Makes one log's requests under one policy, and adds them to `run`."""

    def __init__(
        self, recording: Recording, run: Run, summary_model: str | None, *, is_worker: bool = False
    ) -> None:
        whole = recording.whole
        self._recording, self._run, self._is_worker = recording, run, is_worker
        self._model = listed(whole.choices.model, whole.base_url)
        self._summariser = listed(summary_model or cheapest_model(whole.choices.model), whole.base_url)
        lifetime = "5m" if whole.cache == "off" else whole.cache
        self._now = replace(whole, choices=replace(whole.choices, policy=run.policy), cache=lifetime)
        self._played: list[Turn] = []  # without the calls that this policy had no need of
        self._warm, self._expiring = PromptCache(), PromptCache()

    def play(self, turn: Turn) -> list[Plan]:
        recording, plans = self._recording, []
        # Attaching takes no request, and no policy bears on a table's.
        steps = list(turn.steps if turn.table else turn.steps[: bool(turn.attached)])
        for step in turn.steps[len(steps) :]:
            asked = recording.asked[step.position]
            said = tuple(each for each in turn.interjections if each[0] < step.position)
            plans.append(self._plan(replace(turn, steps=tuple(steps), interjections=said, end=None), asked))
            if needed := self._needed(step, plans[-1]):
                steps.append(needed)
                self._charge(plans[-1], asked.output)
        turn = replace(turn, steps=tuple(steps))
        # An imported log may end before its last answer. A turn that was stopped here made no such request.
        is_imported = not recording.has_bills
        if not plans or (is_imported and steps[-1].reply.message.calls):
            plans.append(self._plan(replace(turn, end=None), Asked(recording.whole.setup, 0)))
            if is_imported:
                self._charge(plans[-1], 0)
        self._played.append(turn)
        return plans

    def _plan(self, turn: Turn, asked: Asked) -> Plan:
        self._now = replace(
            self._now,
            setup=asked.setup,
            turns=(*self._played, turn),
            steered=frozenset(number for number in self._recording.whole.steered if number < turn.number),
            tools_allowed=asked.tools_allowed,
            history_cap=WORKER_HISTORY if self._is_worker or turn.research else None,
        )
        plan = plan_request(self._now)
        if not plan.fold:
            return plan
        usage, run = modelled_fold(plan), self._run
        run.add(usage.input, *[price(self._summariser, usage)] * 3)
        run.folds += 1
        # A position of its own for each version tells the cache model that the text changed.
        summary = _folded(self._now, plan.fold)
        self._now = replace(self._now, summary=summary, summary_position=10**9 + run.folds)
        return plan_request(self._now)

    def _needed(self, step: Step, plan: Plan) -> Step | None:
        """The step without its calls for what the request held whole; None if it made no others."""
        rereads, start = self._recording.rereads, self._recording.whole.turns[0].position
        needed = tuple(
            each
            for each in step.outcomes
            if each.position not in rereads or not carries(plan.items, rereads[each.position], start)
        )
        self._run.spared += len(step.outcomes) - len(needed)
        return replace(step, outcomes=needed) if needed or not step.outcomes else None

    def _charge(self, plan: Plan, output: int) -> None:
        def cached_cost(cache: PromptCache, now: float) -> float | None:
            usage = cache.usage(plan.trace, now, output)
            cache.remember(plan.trace, now)
            return price(self._model, usage, plan.situation.cache)

        self._run.add(
            plan.estimate.total,
            price(self._model, Usage(plan.estimate.total, output)),
            cached_cost(self._warm, 0),
            cached_cost(self._expiring, plan.turn * _A_DAY),
        )


def _folded(situation: Situation, fold: Fold) -> Summary:
    """The real appendix, after prose of a modelled size that is assumed to keep nothing."""
    budget, through = situation.limits.budget(situation.choices.budget), fold.turns[-1].number
    text, audit = carry("", fold.turns, situation.summary, appendix_limit(budget))
    return Summary(text, through, audit=audit, tokens=count(text) + modelled_prose_tokens(through, budget))


def _note_what_remains(run: Run, last: Plan, urls: set[str]) -> None:
    messages = last.request.messages
    text = "\n".join(spelled_out(m) if isinstance(m, AssistantMessage) else m.text for m in messages)
    run.sources = sum(url in text for url in urls)
    run.forgotten_turns = len(set(range(last.summarised + 1, last.turn)) - {item.turn for item in last.items})
