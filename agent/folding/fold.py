"""Extends the summary with more turns, through the summariser, and checks what survived."""

import asyncio
from typing import Literal

from agent.accounting.framing import framing_for
from agent.accounting.ledger import total
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Folding
from agent.evidence.audit import carry, prose
from agent.folding import prompt
from agent.history.entries import Notice, RequestRecord, Sent, Summary
from agent.history.messages import UserMessage
from agent.history.request import Request, Usage
from agent.planning.summary_sizes import appendix_limit, prose_limit
from agent.policies.base import Fold
from agent.providers.base import Completion, ProviderError
from agent.sending.billed_request import check_cost, complete, priced, retrying
from agent.text.tokens import clip, count

_ATTEMPTS = 2  # the answer is waiting, and can do without a fold
_MAX_WAIT = 10.0


async def fold(
    conversation: Conversation, job: Fold, origin: Literal["fold", "requested"] = "fold", focus: str = ""
) -> bool:
    """Logs the new summary, or why there is none. Returns whether it was applied."""
    log, through = conversation.log, job.turns[-1].number
    previous, first_request = log.summary, len(log.requests)
    budget = conversation.limits.budget(conversation.choices.budget)
    try:
        draft = await _write(conversation, job, focus, prose_limit(budget))
    except SatchelError as error:
        await conversation.record(Notice(f"The fold failed, so the summary is unchanged. {error}", "warning"))
        return False
    cost = total(record.cost for _, record in log.requests[first_request:])

    def finish() -> Summary:
        replaced = sum(item.message.tokens for turn in job.turns for item in turn.items(job.shape))
        replaced += previous.tokens if previous else 0
        # A summariser that overshoots is trimmed. One that saves nothing is judged as it stands.
        kept = draft if count(draft) >= replaced else clip(draft, 2 * prose_limit(budget))
        text, audit = carry(kept, job.turns, previous, appendix_limit(budget))
        return Summary(text, through, origin, replaced, audit, cost)

    summary = await asyncio.to_thread(finish)
    sizes = f"{summary.tokens:,} tokens for {summary.replaced_tokens:,}"
    if summary.tokens >= summary.replaced_tokens:
        await conversation.record(Notice(f"The fold was not applied: it would put in {sizes}.", "warning"))
        return False
    await conversation.record(summary, Notice(f"Folded {summary.coverage} into the summary: {sizes}."))
    return True


async def _write(conversation: Conversation, job: Fold, focus: str, tokens: int) -> str:
    model = conversation.summary_model
    await conversation.models.provider(model)  # its window is known once it is connected
    try:
        return await _write_in_pieces(conversation, job, focus, tokens, 1.0)
    except ProviderError as error:
        if error.fault != "overflow":
            raise
        return await _write_in_pieces(conversation, job, focus, tokens, 0.5)


async def _write_in_pieces(
    conversation: Conversation, job: Fold, focus: str, tokens: int, care: float
) -> str:
    previous = conversation.log.summary
    text = prose(previous.text) if previous else ""
    # Half of the request for new turns leaves room for the summary so far, and for a thirstier tokeniser.
    room = int(conversation.models.limits(conversation.summary_model).ceiling * care) // 2
    preface = ""
    if await asyncio.to_thread(count, text) > room:  # edited, or written by a larger model: it is folded too
        text, preface = "", f"Summary of the earlier turns: {text}\n"
    pieces = await asyncio.to_thread(prompt.pieces, job.turns, room, preface)
    for number, piece in enumerate(pieces, 1):
        conversation.emit(Folding(job.turns[-1].number, number, len(pieces)))
        if number > 1:  # a summariser that overshoots must not crowd out the next piece
            text = await asyncio.to_thread(clip, text, 2 * tokens)
        text = await _ask(conversation, prompt.request_text(text, piece, focus, tokens), number)
    return text


async def _ask(conversation: Conversation, text: str, step: int) -> str:
    model, log = conversation.summary_model, conversation.log
    provider = await conversation.models.provider(model)
    message = await asyncio.to_thread(UserMessage, text)
    request = Request(prompt.INSTRUCTIONS, (), (message,), conversation.models.limits(model).answer)
    estimate = framing_for(model).compose(request)
    manifest = (Sent(-1, note=text, tokens=message.tokens),)
    record = RequestRecord(
        len(log.turns),
        step,
        conversation.choices.policy,
        model,
        estimate,
        purpose="summary",
        manifest=manifest,
    )
    check_cost(conversation, record, Usage(estimate.total, 0))

    async def attempt() -> Completion:
        streamed: list[str] = []
        billed = None
        try:
            completion = await complete(provider, request, lambda delta: streamed.append(delta.text))
            billed = completion.usage
            return completion
        except ProviderError as error:
            if error.fault == "overflow":
                conversation.models.learn_from(error, record)
            raise
        finally:
            if billed or streamed:  # a reply that was stopped or broke off is paid for too
                expected = Usage(estimate.total, count("".join(streamed)))
                await conversation.record(priced(conversation, record, billed, expected))

    completion = await retrying(conversation, attempt, _ATTEMPTS, _MAX_WAIT)
    if completion.stop == "refusal" or not completion.message.text.strip():
        raise SatchelError(f"{model} wrote no summary.", "--summary-model chooses another summariser.")
    return completion.message.text.strip()
