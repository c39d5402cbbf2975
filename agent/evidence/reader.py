"""Reads stored texts out to a conversation's model, knowing what it has already and how much more fits."""

from collections.abc import Sequence
from functools import cache
from typing import Protocol

from agent.accounting.framing import framing_for
from agent.accounting.limits import Limits
from agent.embedding.meaning import Meaning
from agent.embedding.vectors import EFFORT, Vectors
from agent.evidence.coverage import stretches
from agent.evidence.layout import Held, Passage, Shelved, is_held, lay_out, read_out
from agent.evidence.matches import Matcher
from agent.evidence.wanted import Wanted
from agent.history.entries import Choices, Result, Sent
from agent.history.log import Log
from agent.history.messages import ToolOutput
from agent.text.passages import Span, passages
from agent.text.tokens import count

_WEAK = "These match only weakly: the answer may not be here.\n\n"
_MARGIN = 0.9  # for the estimate's error


class Listener(Protocol):
    """The conversation."""

    @property
    def log(self) -> Log: ...
    @property
    def limits(self) -> Limits: ...
    @property
    def choices(self) -> Choices: ...
    @property
    def meaning(self) -> Meaning: ...
    @property
    def last_sent(self) -> Sequence[Sent]: ...


class Reader:
    """Every method but `vectors` blocks."""

    def __init__(self, conversation: Listener) -> None:
        self.conversation = conversation

    async def vectors(self, collection: str = "results") -> Vectors | None:
        meaning = self.conversation.meaning
        await meaning.ready()
        return Vectors(meaning, collection) if meaning.is_usable else None

    def read(self, shelved: Shelved, wanted: Wanted) -> str:
        room, held, parts = (
            self._room() if wanted.is_whole else self.conversation.limits.recall,
            self._held(),
            [],
        )
        for span in wanted.spans(shelved):
            parts.append(read_out(shelved, span, room, held))
            if (room := room - count(parts[-1])) < 100:
                break
        return "\n".join(parts)

    def search(self, shelved: Shelved, query: str, vectors: Vectors | None, *, is_new: bool = False) -> str:
        """Within one text. A first look at one that `is_new` gets an excerpt's room, and the outline."""
        limits, held, spans = self.conversation.limits, self._held(), list(passages(shelved.text))
        known = {span for span in spans if is_held(Passage(shelved, span), held)} if held(shelved) else set()
        found, scope = Matcher(shelved.text, spans, shelved.outline, [query]).best(vectors, EFFORT, known)
        if not found:
            return ""
        is_first_look = is_new and len(known) < len(spans) / 4
        limit = limits.excerpt if is_first_look else limits.recall
        outline = shelved.outline.line(limit // 15) if is_first_look else ""
        head = f"Outline of {shelved.name}: {outline}\n\n" * bool(outline) + _WEAK * (
            scope in ("faint", "none")
        )
        ranked = [Passage(shelved, span) for span in found]
        return head + lay_out(ranked, query, limit - count(head), held)[0]

    def lay_out(self, ranked: Sequence[Passage], is_weak: bool, query: str) -> tuple[str, list[Shelved]]:
        """Passages of several texts, and those of the texts that it quotes."""
        head = _WEAK * (is_weak and bool(ranked))
        text, used = lay_out(ranked, query, self.conversation.limits.recall - count(head), self._held())
        return head + text, used

    def _held(self) -> Held:
        log = self.conversation.log
        turn = log.open_turn if self.conversation.choices.trim_steps else None
        trimmed = {each.position for each in turn.outcomes if not each.result.is_wanted_whole} if turn else ()
        by_name: dict[str, list[tuple[Span, Result]]] = {}
        for sent in (each for each in self.conversation.last_sent if each.position not in trimmed):
            for name, span, _ in stretches(log, [sent]):
                if isinstance(result := log.entries[sent.position], Result):
                    by_name.setdefault(name, []).append((span, result))

        @cache
        def held(shelved: Shelved) -> list[Span]:
            text, offset = shelved.text, shelved.offset
            own = (
                (Span(max(start - offset, 0), min(end - offset, len(text))), result)
                for (start, end), result in by_name.get(shelved.name, ())
            )
            # A document may have changed since it was quoted.
            return [span for span, result in own if span.start < span.end and span.of(text) in result.text]

        return held

    def _room(self) -> int:
        """What the ceiling will let through of one read, beside the others of this step."""
        conversation = self.conversation
        log, ceiling = conversation.log, conversation.limits.ceiling
        if not (turn := log.open_turn) or not turn.steps or not log.requests:
            return ceiling * 2 // 3
        weight = framing_for(conversation.choices.model).message(ToolOutput("", "", False, 10_000)) / 10_000
        this_turn = weight * sum(
            sent.tokens for sent in conversation.last_sent if sent.position >= turn.position
        )
        last = log.requests[-1][1].estimate
        # New results may push out a part of the history.
        room = max(ceiling - last.total, (ceiling - last.instructions - last.schemas) * 2 / 3 - this_turn)
        calls = (call.parsed() or {} for call in turn.steps[-1].reply.message.calls)
        reads = sum(any(each.get(name) for name in ("full", "section", "pages")) for each in calls)
        return max(int(room * _MARGIN / weight) // max(reads, 1), conversation.limits.recall)
