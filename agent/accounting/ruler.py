"""The one scale for every size on screen: what a message adds to a request to this model."""

from dataclasses import dataclass
from typing import Self

from agent.accounting.framing import framing_for
from agent.history.entries import Interjection, Question, Reply, RequestRecord, Result, Sent, Setup, Summary
from agent.history.log import Log
from agent.history.messages import AssistantMessage, Message, ToolOutput, UserMessage


@dataclass(frozen=True, slots=True)
class Ruler:
    model: str
    scale: float = 1.0  # the calibration

    @classmethod
    def of(cls, record: RequestRecord, setup: Setup) -> Self:
        """As it was for that request. Its fixed part tells the calibration."""
        framing, estimate = framing_for(record.model), record.estimate
        fixed = framing.instructions(setup.instructions) + framing.schemas(setup.tools)
        return cls(record.model, (estimate.instructions + estimate.schemas) / fixed or 1.0)

    def message(self, message: Message) -> int:
        framing = framing_for(self.model)
        images = framing.images(message)  # which go by a rule, and need no calibration
        return int((framing.message(message) - images) * self.scale) + images

    def like(self, message: Message, tokens: int) -> int:
        """For that many counted tokens of a text like the message's."""
        return tokens * self.message(message) // (message.tokens or 1)

    def sent(self, log: Log, sent: Sent) -> int:
        match log.entries[sent.position] if 0 <= sent.position < len(log.entries) else None:
            case Result() as result if sent.form != "whole":
                outcome = log.outcomes.get(result.id)
                made = outcome and {"excerpt": outcome.excerpt, "receipt": outcome.receipt}.get(sent.form)
                if outcome and made and made.tokens == sent.tokens:
                    return self.message(outcome.rendered(made).message)
                text = result.text[: sent.head] + sent.note if sent.note else result.text[: 4 * sent.tokens]
                return self.message(ToolOutput("", text, tokens=sent.tokens))
            case Reply(message=AssistantMessage() as message):
                return self.message(message)
            case Question() | Interjection() | Result() | Summary() as entry:
                return self.message(entry.message)
        return self.message(UserMessage(sent.note, sent.tokens))
