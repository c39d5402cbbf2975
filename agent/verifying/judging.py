"""Sends a verification, and logs its verdicts."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.history.checks import Verdict, Verification
from agent.history.entries import Notice
from agent.history.turns import Turn
from agent.sending.side_request import SideRequest, send_side_request
from agent.spending.account import billed_in
from agent.verifying import prompt
from agent.verifying.job import VERDICT_TOKENS, Job, NothingToJudge, prepare
from agent.verifying.verdicts import verdicts

_ALWAYS_WORTH = 0.01  # dollars
_SHARE_OF_TURN = 0.1


async def verify(
    conversation: Conversation,
    job: Job,
    on_request: Callable[[int], None] = lambda _: None,
    *,
    in_turn: bool = False,
) -> None:
    """Verdicts that were paid for are logged, even if a later request fails or is stopped.

    `in_turn`: nobody was asked about the price, so the turn's own cap, if it has one, covers this too.
    """
    turn, log = job.turn, conversation.log

    def stands() -> bool:
        """The user may have taken the answer back meanwhile."""
        ends = [each.end for each in log.turns[turn.number - 1 : turn.number]]
        return any(end and turn.end and end.claims is turn.end.claims for end in ends)

    given: list[Verdict] = []
    try:
        for number, batch in enumerate(job.batches, 1):
            if not stands():
                break
            on_request(number)
            text, least = prompt.request_text(batch), VERDICT_TOKENS * len(batch)
            capped = turn if in_turn else None
            side = SideRequest(
                "verify", prompt.INSTRUCTIONS, text, least, number, ended_turn=capped, turn=turn.number
            )
            completion = await send_side_request(conversation, side)
            given += await asyncio.to_thread(verdicts, completion.message.text, batch)
    finally:
        if given:
            await conversation.record_if(stands, _with_earlier(job, given), *_shortfall(job, given))


async def verify_unasked(conversation: Conversation, turn: Turn) -> None:
    """Under --verify, and by default where it costs little. The answer stands, whatever happens here."""
    is_ordered, model = conversation.settings.verify, conversation.summary_model
    if not (
        is_ordered or (not conversation.models.is_local(model) and await conversation.models.can_reach(model))
    ):
        return
    try:
        job = await prepare(conversation, turn)
        if is_ordered:
            await conversation.record(Notice(f"Verifying with {job.model}: {job.price}."))
        elif job.cost is None:
            return
        elif job.cost > _allowance(conversation, turn):
            await conversation.record(Notice(f"/verify has {job.model} judge the claims: {job.price}."))
            return
        await verify(conversation, job, in_turn=True)
    except NothingToJudge:
        pass
    except SatchelError as error:
        with suppress(SatchelError):  # the store's failure is reported by the next write
            text = f"The claims of turn {turn.number} were not all judged. {error}"
            await conversation.record(Notice(text, "warning"))


def _allowance(conversation: Conversation, turn: Turn) -> float:
    is_there = turn.number <= len(conversation.log.turns)
    spent = billed_in(conversation.log.requests_of(turn) if is_there else (), "dollars")
    return max(_ALWAYS_WORTH, _SHARE_OF_TURN * spent)


def _with_earlier(job: Job, given: list[Verdict]) -> Verification:
    """A second run that stops early keeps the same model's verdicts on the claims that it did not reach."""
    before = job.turn.verification
    earlier = before.verdicts if before and before.model == job.model else ()
    by_claim = {each.claim: each for each in (*earlier, *given)}
    return Verification(job.turn.number, job.model, tuple(by_claim[claim] for claim in sorted(by_claim)))


def _shortfall(job: Job, given: list[Verdict]) -> list[Notice]:
    """The marks tell the rest."""
    if any(each.judgement != "unconfirmed" for each in given):
        return []
    text = f"{job.model} gave no usable verdict on turn {job.turn.number}."
    return [Notice(f"{text} --summary-model chooses another judge.", "warning")]
