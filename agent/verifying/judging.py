"""Sends a verification, and logs its verdicts."""

from collections import Counter
from collections.abc import Callable

from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.history.checks import Verdict, Verification
from agent.history.entries import Notice
from agent.sending.side_request import SideRequest, send_side_request
from agent.verifying import prompt
from agent.verifying.job import VERDICT_TOKENS, Job, prepare
from agent.verifying.verdicts import verdicts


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
    capped = job.turn if in_turn else None
    given: list[Verdict] = []
    try:
        for number, batch in enumerate(job.batches, 1):
            on_request(number)
            text, least = prompt.request_text(batch), VERDICT_TOKENS * len(batch)
            side = SideRequest("verify", prompt.INSTRUCTIONS, text, least, number, ended_turn=capped)
            completion = await send_side_request(conversation, side)
            given += verdicts(completion.message.text, batch)
    finally:
        if given:
            await conversation.record(_with_earlier(job, given), _outcome(job, given))


async def verify_latest(conversation: Conversation) -> None:
    """For --verify, which has agreed to the price. The answer stands, whatever happens here."""
    turn = conversation.log.turns[-1]
    if not (turn.end and turn.end.claims):
        return
    try:
        job = await prepare(conversation, turn)
        await conversation.record(Notice(f"Verifying with {job.model}: {job.price}."))
        await verify(conversation, job, in_turn=True)
    except SatchelError as error:
        await conversation.record(Notice(f"The claims were not all verified. {error}", "warning"))


def _with_earlier(job: Job, given: list[Verdict]) -> Verification:
    """A second run that stops early keeps the same model's verdicts on the claims that it did not reach."""
    before = job.turn.verification
    earlier = before.verdicts if before and before.model == job.model else ()
    by_claim = {each.claim: each for each in (*earlier, *given)}
    return Verification(job.turn.number, job.model, tuple(by_claim[claim] for claim in sorted(by_claim)))


def _outcome(job: Job, given: list[Verdict]) -> Notice:
    counts = Counter(each.judgement.replace("_", " ") for each in given)
    unusable = counts.pop("unconfirmed", 0)
    counts["with no usable verdict"] = unusable
    counts["not sent"] = len(job.turn.end.claims if job.turn.end else ()) - len(given)
    tally = ", ".join(f"{number} {name}" for name, number in counts.items() if number)
    text = f"{job.model} judged the claims of turn {job.turn.number}: {tally}."
    if unusable == len(given):
        return Notice(f"{text} --summary-model chooses another judge.", "warning")
    return Notice(text)
