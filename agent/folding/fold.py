"""Extends the summary with more turns, through the summariser, and checks what survived."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from agent.accounting.ledger import total
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.events import Folding
from agent.folding import prompt
from agent.folding.audit import carry, prose
from agent.history.entries import Notice, Summary
from agent.planning.summary_sizes import appendix_limit, prose_limit
from agent.policies.base import Fold
from agent.providers.base import ProviderError
from agent.sending.side_request import SideRequest, send_side_request
from agent.text.tokens import clip, count


async def fold(
    conversation: Conversation,
    job: Fold,
    origin: Literal["fold", "requested"] = "fold",
    focus: str = "",
    kept_back: float = 0,
) -> bool:
    """Logs the new summary, or why there is none. Returns whether it was applied."""
    log, through = conversation.log, job.through
    previous, first_request = log.summary, len(log.requests)
    budget = conversation.limits.budget(conversation.choices.budget)
    try:
        draft = await _Writer(conversation, job, focus, prose_limit(budget), kept_back).write()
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
        return Summary(text, through, origin, replaced, audit, cost, omitted=job.omitted)

    summary = await asyncio.to_thread(finish)
    ruler, message = conversation.ruler, summary.message
    before, after = (
        f"~{ruler.like(message, summary.replaced_tokens):,} tokens",
        f"~{ruler.message(message):,}",
    )
    if summary.tokens >= summary.replaced_tokens:
        text = f"The fold was not applied: it would turn {before} into {after}."
        await conversation.record(Notice(text, "warning"))
        return False
    text = f"Folded {summary.coverage} into the summary: {before} became {after}."
    await conversation.record(summary, Notice(text))
    return True


@dataclass(frozen=True, slots=True)
class _Writer:
    conversation: Conversation
    job: Fold
    focus: str
    tokens: int
    kept_back: float

    async def write(self) -> str:
        await self.conversation.models.provider(self.conversation.summary_model)  # which knows its window
        try:
            return await self._write_in_pieces(1.0)
        except ProviderError as error:
            if error.fault != "overflow":
                raise
            return await self._write_in_pieces(0.5)

    async def _write_in_pieces(self, care: float) -> str:
        conversation, previous = self.conversation, self.conversation.log.summary
        text = prose(previous.text) if previous else ""
        # Half of the request for new turns leaves room for the summary so far, and a thirstier tokeniser.
        room = int(conversation.models.limits(conversation.summary_model).ceiling * care) // 2
        preface = ""
        if await asyncio.to_thread(count, text) > room:  # edited, or a larger model's: it is folded too
            text, preface = "", f"Summary of the earlier turns: {text}\n"
        pieces = await asyncio.to_thread(prompt.pieces, self.job.turns, room, preface)
        for number, piece in enumerate(pieces, 1):
            conversation.announce(Folding(self.job.through, number, len(pieces)))
            if number > 1:  # a summariser that overshoots must not crowd out the next piece
                text = await asyncio.to_thread(clip, text, 2 * self.tokens)
            text = await self._ask(prompt.request_text(text, piece, self.focus, self.tokens), number)
        return text

    async def _ask(self, text: str, step: int) -> str:
        side = SideRequest("summary", prompt.INSTRUCTIONS, text, self.tokens, step, self.kept_back)
        completion = await send_side_request(self.conversation, side)
        if completion.stop == "refusal" or not completion.message.text.strip():
            raise SatchelError(
                f"{self.conversation.summary_model} wrote no summary.",
                "--summary-model chooses another summariser.",
            )
        return completion.message.text.strip()
