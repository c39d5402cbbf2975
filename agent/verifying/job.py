"""A verification that is ready to send, and what it will cost."""

import asyncio
from dataclasses import dataclass

from agent.accounting.framing import framing_for
from agent.accounting.ledger import total
from agent.accounting.prices import price
from agent.claims.matching.meaning import Nearness
from agent.conversation import Conversation
from agent.errors import SatchelError
from agent.history.checks import TurnEnd
from agent.history.messages import UserMessage
from agent.history.request import Request, Usage
from agent.history.turns import Turn
from agent.spending.account import shown
from agent.text.tokens import count
from agent.verifying import prompt
from agent.verifying.evidence import ENOUGH, Evidence

VERDICT_TOKENS = 90  # about what one takes, without thinking


class NothingToJudge(SatchelError):
    pass


@dataclass(frozen=True, slots=True)
class Job:
    turn: Turn
    model: str
    batches: list[list[prompt.Case]]  # one request each
    tokens: int  # of input
    cost: float | None

    @property
    def claims(self) -> int:
        return sum(map(len, self.batches))

    @property
    def price(self) -> str:
        """Such as "~4,200 tokens in 2 requests, about $0.0061"."""
        requests = "1 request" if len(self.batches) == 1 else f"{len(self.batches)} requests"
        cost = f"about {shown(self.cost, 'dollars')}" if self.cost else "free"
        return (
            f"~{self.tokens:,} tokens in {requests}, {'at an unknown price' if self.cost is None else cost}"
        )


async def prepare(conversation: Conversation, turn: Turn) -> Job:
    """Sends nothing. Raises a SatchelError if there is nothing to judge."""
    if turn.end is None or not turn.end.claims:
        raise NothingToJudge(
            f"Turn {turn.number} has no checked claims, so there is nothing to verify.",
            "A claim is a sentence that cites a source.",
        )
    await conversation.models.provider(conversation.summary_model)  # which knows its window
    log = conversation.log.snapshot()
    if any((each.source and each.source.characters > ENOUGH) for each in turn.end.references):
        await conversation.embedder.ready()
    evidence = Evidence(log, turn.end, Nearness(conversation.embedder))
    job = await asyncio.to_thread(_priced, conversation, turn, turn.end, evidence)
    if not job.batches:
        raise NothingToJudge(
            f"No source that turn {turn.number} cites was read as text, so there is nothing to verify."
        )
    return job


def _priced(conversation: Conversation, turn: Turn, end: TurnEnd, evidence: Evidence) -> Job:
    model, models = conversation.summary_model, conversation.models
    # Half of the request leaves room for a thirstier tokeniser.
    room = (models.limits(model).ceiling - count(prompt.INSTRUCTIONS)) // 2
    batches = prompt.batches(prompt.cases(evidence, end, room), room)
    usages = []
    for batch in batches:
        output = VERDICT_TOKENS * len(batch)
        request = Request(prompt.INSTRUCTIONS, (), (UserMessage(prompt.request_text(batch)),), output)
        usages.append(Usage(framing_for(model).compose(request).total, output))
    cost = total(price(models.listed(model), usage) for usage in usages)
    return Job(turn, model, batches, sum(usage.input for usage in usages), cost)
