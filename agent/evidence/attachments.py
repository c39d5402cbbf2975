"""A file that the user attaches is logged as the result of a call, so that all else works on it unchanged."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from agent.accounting.limits import Limits
from agent.evidence.step_excerpts import excerpts
from agent.history.entries import ATTACH, Reply, Result
from agent.history.log import Log
from agent.history.messages import AssistantMessage, ToolCall
from agent.history.turns import Outcome, Step, Turn


def attach_call(name: str, number: int = 1) -> ToolCall:
    return ToolCall(f"{ATTACH}_{number}", ATTACH, json.dumps({"file": name}, ensure_ascii=False))


def attached_name(result: Result) -> str:
    return str((result.call.parsed() or {}).get("file", ""))


def attaching(log: Log, files: Sequence[Result]) -> list[Reply | Result]:
    """What follows the question: the calls, which no model wrote, and the files as their results."""
    ids = (f"r{number}" for number in count(len(log.result_ids) + 1) if f"r{number}" not in log.result_ids)
    results = [
        file.named(next(ids), call=attach_call(attached_name(file), number))
        for number, file in enumerate(files, 1)
    ]
    return [Reply(AssistantMessage("", tuple(each.call for each in results))), *results] if files else []


def as_it_would_start(turn: Turn, entries: Sequence[Reply | Result], limits: Limits) -> Turn:
    """A turn that is not logged yet, with the entries of `attaching`, so that it can be priced."""
    if not entries or not isinstance(reply := entries[0], Reply):
        return turn
    numbered = enumerate(entries, turn.position + 1)
    outcomes = tuple(Outcome(at, turn.number, each) for at, each in numbered if isinstance(each, Result))
    step = Step(turn.position + 1, reply, outcomes)
    made = {each.result_id: each for each in excerpts(replace(turn, steps=(step,)), step, limits)}
    outcomes = tuple(replace(each, excerpt=made.get(each.result.id)) for each in outcomes)
    return replace(turn, steps=(replace(step, outcomes=outcomes),))
