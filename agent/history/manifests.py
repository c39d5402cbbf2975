"""Records which messages a request carried, in space that grows only with what changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from agent.history.entries import (
    Interjection,
    Question,
    Rendition,
    Reply,
    RequestRecord,
    Result,
    Sent,
    Setup,
    Summary,
)
from agent.history.log import Log
from agent.history.messages import AssistantMessage

Manifest = tuple[Sent | tuple[int, int], ...]


@dataclass(frozen=True)
class Trace:
    """A request's record, with its manifest spelled out."""

    record: RequestRecord
    sent: Sequence[Sent]
    position: int | None = None  # of the record in the log; None for a request that is yet to be sent
    setup: Setup | None = None  # of such a request, since the log does not have it yet

    @cached_property
    def prefixes(self) -> list[tuple[int, int]]:
        """A key and a size for the instructions and tools alone, then for each longer run of messages."""
        record, estimate = self.record, self.record.estimate
        fixed, tokens = estimate.instructions + estimate.schemas, 0
        rest, content = estimate.total - fixed, sum(sent.weight for sent in self.sent) or 1
        prefixes, key = (
            [(hash(record.model), fixed)],
            hash((record.model, record.tools_allowed, record.effort)),
        )
        for sent in self.sent:
            key, tokens = hash((key, sent.position, sent.form, sent.tokens)), tokens + sent.weight
            prefixes.append((key, fixed + rest * tokens // content))
        return prefixes


def compress(sent: Sequence[Sent], previous: Sequence[Sent]) -> Manifest:
    places = {message: at for at, message in enumerate(previous)}
    parts: list[Sent | tuple[int, int]] = []
    for message in sent:
        at = places.get(message)
        if at is None:
            parts.append(message)
        elif parts and isinstance(run := parts[-1], tuple) and sum(run) == at:
            parts[-1] = (run[0], run[1] + 1)
        else:
            parts.append((at, 1))
    return tuple(parts)


def traces(requests: Sequence[tuple[int, RequestRecord]]) -> Iterator[Trace]:
    previous: list[Sent] = []
    for position, record in requests:
        sent: list[Sent] = []
        for part in record.manifest:
            sent += [part] if isinstance(part, Sent) else previous[part[0] : sum(part)]
        if record.purpose == "answer":
            previous = sent
        yield Trace(record, sent, position)


def original_text(log: Log, sent: Sent) -> str:
    """The stored message that `sent` stands for."""
    match log.entries[sent.position] if sent.position >= 0 else None:
        case Reply(message=message):
            return spelled_out(message)
        case Question() | Interjection() | Result() | Summary() as entry:
            return entry.message.text
    return sent.note


def sent_text(log: Log, sent: Sent) -> str:
    if sent.note:
        return original_text(log, sent)[: sent.head] + sent.note
    result = log.entries[sent.position]
    if sent.form in ("excerpt", "receipt") and isinstance(result, Result):
        # Looked up in the entries, since its turn may have been withdrawn, or resumed and closed again.
        made = [
            entry
            for entry in log.entries[sent.position :]
            if isinstance(entry, Rendition) and (entry.result_id, entry.form) == (result.id, sent.form)
        ]
        if made:
            return next((each for each in made if each.tokens == sent.tokens), made[0]).text
    return original_text(log, sent)


def spelled_out(message: AssistantMessage) -> str:
    calls = (f"{call.name} {call.arguments}" for call in message.calls)
    return "\n".join(filter(None, (message.text, *calls)))
