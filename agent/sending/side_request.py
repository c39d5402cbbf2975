"""A request that stands apart from the dialogue, such as a fold's. The summary model answers it."""

import asyncio
from dataclasses import dataclass

from agent.accounting.framing import framing_for
from agent.conversation import Conversation
from agent.history.entries import Purpose, RequestRecord, Sent
from agent.history.manifests import Trace
from agent.history.messages import UserMessage
from agent.history.request import Request
from agent.history.turns import Turn
from agent.providers.base import Completion
from agent.providers.effort import thinks
from agent.sending.billed_request import Outgoing, send
from agent.settings import Effort
from agent.spending.account import Need

_ATTEMPTS = 2  # the user is waiting, and can do without it
_MAX_WAIT = 10.0
_ROOM_TO_THINK = 8_000  # tokens


@dataclass(frozen=True, slots=True)
class SideRequest:
    purpose: Purpose
    instructions: str
    text: str
    least_output: int  # under a cap, it is not sent unless a reply this long is paid for
    step: int = 1
    kept_back: float = 0
    ended_turn: Turn | None = None  # whose cap it is still under
    turn: int = 0  # that it is about, if not the latest


async def send_side_request(conversation: Conversation, side: SideRequest) -> Completion:
    """Logs the request's record. Raises a SatchelError if it fails, or if the cap does not allow it."""
    model, policy = conversation.summary_model, conversation.choices.policy
    turn = side.turn or len(conversation.log.turns)
    await conversation.models.provider(model)  # which knows its window
    message = await asyncio.to_thread(UserMessage, side.text)
    # These are plain jobs, and thinking is most of what they would cost.
    effort: Effort = "low" if thinks(model) else "default"
    output = min(conversation.models.limits(model).answer, 2 * side.least_output + _ROOM_TO_THINK)
    request = Request(side.instructions, (), (message,), output, effort=effort)
    estimate = framing_for(model).compose(request)
    record = RequestRecord(turn, side.step, policy, model, estimate, purpose=side.purpose)
    trace = Trace(record, (Sent(-1, note=side.text, tokens=message.tokens),))
    need = Need(side.least_output, side.least_output, side.kept_back)
    outgoing = Outgoing(request, trace, _ATTEMPTS, _MAX_WAIT, need, ended_turn=side.ended_turn)
    return await send(conversation, outgoing)
