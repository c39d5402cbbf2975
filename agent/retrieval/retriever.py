"""Reads stored texts out to a conversation's model, knowing what it has already and how much more fits."""

import re
import threading
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Protocol

from agent.accounting.framing import framing_for
from agent.accounting.limits import Limits
from agent.embedding.embedder import Embedder
from agent.embedding.vectors import EFFORT, Vectors
from agent.history.entries import Result, Sent
from agent.history.log import Log
from agent.history.messages import ToolCall, ToolOutput
from agent.retrieval.layout import Held, StoredPassage, StoredText, is_held, lay_out, read_out
from agent.retrieval.matches import Matcher
from agent.retrieval.quoting import Quoting, joined
from agent.retrieval.selection import Selection
from agent.settings import Choices
from agent.sources.coverage import Stretch, quoted, stretches
from agent.text.passages import Span, passages
from agent.text.tokens import count

_WEAK = "These match only weakly: the answer may not be here.\n\n"
_NAME = re.compile(r"\b[A-Z][A-Za-z]*[A-Z][A-Za-z\d]*\b")  # such as CRISPR, GPT or PyTorch
_LEAST_ROOM = 100  # tokens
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
    def embedder(self) -> Embedder: ...
    @property
    def last_sent(self) -> Sequence[Sent]: ...


class Retriever:
    """Every method but `vectors` blocks."""

    def __init__(self, conversation: Listener) -> None:
        self.conversation = conversation
        self._one_at_a_time = threading.Lock()
        self._step_calls: Sequence[ToolCall] = ()
        self._read_in_step: list[Result] = []  # which no request has carried yet

    async def vectors(self, collection: str = "results") -> Vectors | None:
        embedder = self.conversation.embedder
        await embedder.ready()
        return Vectors(embedder, collection) if embedder.is_usable else None

    def read(self, stored: StoredText, selection: Selection) -> Quoting:
        parts: list[Quoting] = []
        with self._one_at_a_time:
            room, held = self._room() if selection.is_whole else self.conversation.limits.recall, self._held()
            for span in selection.spans(stored):
                parts.append(read_out(stored, span, room, held))
                if (room := room - count(parts[-1].text)) < _LEAST_ROOM:
                    break
            return self._noted(joined("\n", parts))

    def search(
        self, stored: StoredText, query: str, vectors: Vectors | None, *, is_new: bool = False
    ) -> Quoting:
        """Within one text. A first look at one that `is_new` is like an excerpt: long, and in order."""
        limits, spans = self.conversation.limits, list(passages(stored.text))
        with self._one_at_a_time:
            held = self._held()
        known = (
            {span for span in spans if is_held(StoredPassage(stored, span), held)} if held(stored) else set()
        )
        found, scope = Matcher(stored.text, spans, stored.outline, [query]).best(vectors, EFFORT, known)
        if not found:
            return Quoting()
        is_first_look = is_new and len(known) < len(spans) / 4
        share = min(limits.excerpt, limits.excerpts_per_step // max(len(self._calls()), 1))
        limit = max(share, limits.recall) if is_first_look else limits.recall
        outline = stored.outline.line(limit // 15) if is_first_look else ""
        head = f"Outline of {stored.name}: {outline}\n\n" if outline else ""
        ranked, is_weak = [StoredPassage(stored, span) for span in found], scope in ("faint", "none")
        text, _ = self.lay_out(ranked, is_weak, query, limit - count(head), in_order=is_first_look)
        return joined("", [head, text])

    def lay_out(
        self,
        ranked: Sequence[StoredPassage],
        is_weak: bool,
        query: str,
        limit: int = 0,
        *,
        in_order: bool = False,
    ) -> tuple[Quoting, list[StoredText]]:
        """The passages that fit `limit` tokens, or else a recall's, and the texts that they come from."""
        head = (_WEAK if is_weak else "") + _absent_names(query, ranked) if ranked else ""
        room = (limit or self.conversation.limits.recall) - count(head)
        with self._one_at_a_time:
            text, used = lay_out(ranked, query, room, self._held(), in_order=in_order)
            return self._noted(joined("", [head, text])), used

    def _calls(self) -> Sequence[ToolCall]:
        """Those of the step that is running."""
        turn = self.conversation.log.open_turn
        return turn.steps[-1].reply.message.calls if turn and turn.steps else ()

    def _noted(self, text: Quoting) -> Quoting:
        """So that a parallel call does not repeat it."""
        if len(calls := self._calls()) > 1:
            self._read_in_step.append(Result("", calls[0], text.text, quotes=text.quotes, pages=text.pages))
        return text

    def _carried(self) -> Iterator[tuple[Stretch, Result]]:
        """What the next request will carry of any source, as far as that is known."""
        log, last_sent = self.conversation.log, self.conversation.last_sent
        turn = log.open_turn if self.conversation.choices.trim_steps else None
        trimmed = {each.position for each in turn.outcomes if not each.result.is_wanted_whole} if turn else ()
        for sent in (each for each in last_sent if each.position not in trimmed):
            for stretch in stretches(log, [sent]):
                if isinstance(result := log.entries[sent.position], Result):
                    yield stretch, result
        if self._calls() is not self._step_calls:
            self._step_calls, self._read_in_step = self._calls(), []
        for result in self._read_in_step:
            yield from ((stretch, result) for stretch in quoted(result, [Span(0, len(result.text))]))

    def _held(self) -> Held:
        by_name: dict[str, list[tuple[Span, Result]]] = {}
        for (name, span, _), result in self._carried():
            by_name.setdefault(name, []).append((span, result))

        @cache
        def held(stored: StoredText) -> list[Span]:
            text, offset = stored.text, stored.offset
            own = (
                (Span(max(start - offset, 0), min(end - offset, len(text))), result)
                for (start, end), result in by_name.get(stored.name, ())
            )
            # A document may have changed since it was quoted.
            return [span for span, result in own if span.start < span.end and span.of(text) in result.text]

        return held

    def _room(self) -> int:
        """What the ceiling will let through of one read, beside the others of this step."""
        conversation = self.conversation
        log, ceiling = conversation.log, conversation.limits.ceiling
        if not (turn := log.open_turn) or not turn.steps or not (request := log.last_answer_request):
            return ceiling * 2 // 3
        weight = framing_for(conversation.choices.model).message(ToolOutput("", "", False, 10_000)) / 10_000
        this_turn = weight * sum(
            sent.tokens for sent in conversation.last_sent if sent.position >= turn.position
        )
        last = request.estimate
        # New results may push out a part of the history.
        room = max(ceiling - last.total, (ceiling - last.instructions - last.schemas) * 2 / 3 - this_turn)
        calls = (call.parsed() or {} for call in self._calls())
        reads = sum(any(each.get(name) for name in ("full", "section", "pages")) for each in calls)
        return max(int(room * _MARGIN / weight) // max(reads, 1), conversation.limits.recall)


def _absent_names(query: str, ranked: Sequence[StoredPassage]) -> str:
    """A search for "CRISPR gene editing" finds plenty on genes, which would pass for an answer."""
    found = " ".join(each.span.of(each.stored.text) for each in ranked).casefold()
    names = dict.fromkeys(name for name in _NAME.findall(query) if name not in ("AND", "OR", "NOT"))
    absent = [name for name in names if name.removesuffix("s").casefold() not in found][:5]
    return f"No matching passage has the word {' or '.join(absent)}.\n\n" if absent else ""
