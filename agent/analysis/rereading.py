"""Finds the calls that only fetched back what a policy had left out. Other policies may not need them."""

from collections.abc import Sequence
from typing import Protocol

from agent.history.entries import Entry, Form, Question, RequestRecord, Result, Sent
from agent.history.runs import Delegation
from agent.sources.origin import RECALL, argument
from agent.tools.fetch.fetch_page import FetchPage

ANYTHING = -1  # in place of a result's position, for a search of the whole conversation


class Carried(Protocol):
    """One message of a request."""

    @property
    def position(self) -> int: ...

    @property
    def form(self) -> Form: ...


class Rereads:
    """Takes a log's entries in order."""

    def __init__(self) -> None:
        self.wanted: dict[int, int] = {}  # by a rereading result's position, the position of what it reread
        self._first_read: dict[str, int] = {}  # by result id, and by address
        self._start = -1  # the first question's position
        self._sent: Sequence[Sent] = ()
        self._has_workers = False

    def note(self, position: int, entry: Entry) -> None:
        match entry:
            case Question() if self._start < 0:
                self._start = position
            case Delegation():
                self._has_workers = True
            case RequestRecord(purpose="answer"):
                self._sent = self._spelled_out(entry)
            case Result(is_error=False):
                wanted = self._wanted_by(entry)
                if wanted is not None and self._sent and not carries(self._sent, wanted, self._start):
                    self.wanted[position] = wanted
                self._first_read[entry.id] = self.wanted.get(position, position)
                for source in entry.sources if entry.call.name == FetchPage.schema.name else ():
                    self._first_read.setdefault(source.url, position)

    def _spelled_out(self, record: RequestRecord) -> list[Sent]:
        sent: list[Sent] = []
        for part in record.manifest:
            sent += [part] if isinstance(part, Sent) else self._sent[part[0] : sum(part)]
        return sent

    def _wanted_by(self, result: Result) -> int | None:
        """No policy sends the lead what its workers read."""
        if result.call.name == FetchPage.schema.name:
            return next((self._first_read[s.url] for s in result.sources if s.url in self._first_read), None)
        if result.call.name != RECALL:
            return None
        if result_id := argument(result, "id").strip().lower():
            return self._first_read.get(result_id)
        return None if self._has_workers else ANYTHING


def carries(request: Sequence[Carried], wanted: int, start: int) -> bool:
    """Whether the request holds that whole. `start` is the position of the first question."""
    if wanted == ANYTHING:
        return request[0].position == start and all(m.form in ("whole", "dropped") for m in request)
    return any(message.position == wanted and message.form == "whole" for message in reversed(request))
