"""Names the best policy for a replayed conversation, and says why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agent.analysis.recording import Recording
from agent.analysis.replay import Run, read_sources
from agent.planning.plan import Situation


@dataclass(frozen=True, slots=True)
class Comparison:
    model: str
    runs: Sequence[Run]
    sources: int
    best: str
    reason: str


def compare(recording: Recording, runs: Sequence[Run]) -> Comparison:
    """The best is the cheapest of those that forget least."""
    whole = recording.whole
    is_priced = all(run.warm for run in runs)  # the summariser's price may be unknown

    def expense(run: Run) -> float:
        return (run.warm or 0) if is_priced else run.input

    best = min(runs, key=lambda run: (-run.sources, run.forgotten_turns, expense(run)))
    dearest = max(runs, key=expense)
    measure = "with a warm cache" if is_priced else "in input tokens"
    if expense(dearest) <= expense(best) * 1.01 and all(expense(run) >= expense(best) for run in runs):
        reasons = ["Every policy sends about the same, because there is little that one would shorten."]
    else:
        dearer = [run for run in runs if run is not best and expense(run) >= expense(best)]
        margin = _margin(best, min(dearer, key=expense), expense) if dearer else ""
        reasons = [f"Of those that keep the most sources and turns, it is the cheapest {measure}{margin}."]
        reasons += [
            f"{run.policy} is cheaper, but {_loss(run, best)}."
            for run in runs
            if expense(run) < expense(best)
        ]
        reasons.append(_cause(whole, best))
    if spared := next((run.spared for run in runs if run.policy == "all"), 0):
        calls = "1 call" if spared == 1 else f"{spared:,} calls"
        reasons.append(f"all is not charged for {calls} that only fetched back what had been left out.")
    if len(whole.turns) == 1 and not whole.choices.trim_steps:
        reasons.append(
            "This is a single turn, which window, stub and summary send whole unless --trim-steps is given."
        )
    return Comparison(
        whole.choices.model, runs, len(read_sources(whole.turns)), best.policy, " ".join(reasons)
    )


def _margin(best: Run, runner_up: Run, expense: Callable[[Run], float]) -> str:
    saving = 1 - expense(best) / expense(runner_up)
    return f", {f'{saving:.0%} below' if saving >= 0.01 else 'level with'} the runner-up, {runner_up.policy}"


def _loss(run: Run, best: Run) -> str:
    if run.sources < best.sources:
        return f"loses {best.sources - run.sources} of the sources"
    return f"forgets {run.forgotten_turns} of the turns"


def _cause(whole: Situation, best: Run) -> str:
    results = [outcome.result for turn in whole.turns for outcome in turn.outcomes]
    largest = max(results, key=lambda result: result.tokens, default=None)
    budget = whole.limits.budget(whole.choices.budget)
    if largest and (tokens := whole.ruler.message(largest.message)) > budget:
        return f"One result ({largest.id}, ~{tokens:,} tokens) is larger than the budget ({budget:,})."
    if best.policy == "all":
        return "Trimming would save less than the prompt cache that it forfeits."
    everything = sum(item.message.tokens for turn in whole.turns for item in turn.items())
    return f"Tool results are {sum(result.tokens for result in results) / everything:.0%} of the history."
