"""Choices, pins, drops, and the summary."""

import asyncio
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any

from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.folding.fold import fold
from agent.history.entries import Entry, Notice, Steer, Steering, Summary
from agent.history.messages import UNCOUNTED
from agent.history.turns import Outcome
from agent.policies.base import Fold
from agent.policies.evidence import as_receipt
from agent.text.unicode import mended


def choose(conversation: Conversation, **changes: Any) -> Notice:
    """Takes effect from the next request. Record the new `choices` with the notice that this returns."""
    before = conversation.choices
    conversation.choices = replace(before, **changes)
    told = (
        f"{name.replace('_', ' ')}: {_shown(getattr(before, name))} → {_shown(to)}"
        for name, to in changes.items()
    )
    text = ", ".join(told)
    return Notice(text[0].upper() + text[1:])


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:,}" if isinstance(value, int) else str(value or "none")


async def toggle(conversation: Conversation, action: Steering, turn: int, result_id: str | None) -> Steer:
    """Pins or drops a turn or one result; doing it again undoes it."""
    log = conversation.log
    if result_id is not None:
        if result_id not in log.outcomes:
            raise SatchelError(f"There is no result {result_id}.", "Each tool call shows its result's id.")
        turn, now = log.outcomes[result_id].turn, log.outcomes[result_id].steering
    elif 1 <= turn <= len(log.turns):
        now = log.turns[turn - 1].steering
    else:
        raise SatchelError(f"There is no turn {turn}.", f"This conversation has {len(log.turns)}.")
    steer = Steer(turn, result_id, None if now == action else action)
    entries: list[Entry] = [steer]
    if steer.action == "drop" and log.turns[turn - 1].is_in(log.summary):
        text = f"The summary already covers turn {turn}: edit it to remove what it says of that."
        entries.append(Notice(text, "warning"))
    await conversation.record(*entries)
    return steer


def fold_earlier(conversation: Conversation, focus: str = "") -> Coroutine[Any, Any, bool]:
    """Folds every turn that the summary does not cover yet, but for the latest if there are several."""
    log = conversation.log
    turns = [
        turn for turn in log.turns if turn.end and turn.steering != "drop" and not turn.is_in(log.summary)
    ]
    if not turns:
        raise SatchelError("There is nothing to fold.", "The summary covers every finished turn.")
    shape = as_receipt if conversation.choices.policy == "evidence" else Outcome.whole
    job = Fold(turns[:-1] or turns, shape, log.summary)
    return fold(conversation, job, "requested", mended(focus))


async def edit_summary(conversation: Conversation, edited: Summary, text: str) -> None:
    if not text.strip():
        raise SatchelError("The summary cannot be empty.", "The policies all, window and stub send none.")
    audit = tuple(fact if fact.text in text else replace(fact, fate="lost") for fact in edited.audit)
    summary = await asyncio.to_thread(
        replace, edited, text=mended(text), origin="edit", audit=audit, cost=0.0, tokens=UNCOUNTED
    )
    await conversation.record(summary, Notice(f"The summary of {summary.coverage} was edited."))


async def restore_summary(conversation: Conversation, version: Summary) -> None:
    restored = replace(version, origin="restored", cost=0.0)
    await conversation.record(
        restored, Notice(f"An earlier summary, of {version.coverage}, is in use again.")
    )
