"""Checks that every reference in a log from outside holds, as the rest of Satchel assumes."""

from agent.history.checks import TurnEnd, Verification
from agent.history.entries import (
    Entry,
    Interjection,
    Question,
    Rendition,
    Reply,
    RequestRecord,
    Result,
    Resumption,
    Sent,
    Steer,
    Summary,
    Withdrawal,
)
from agent.history.log import Log
from agent.history.runs import Cap, Delegation, Research
from agent.history.tables import RowChange, Table
from agent.policies import POLICIES
from agent.settings import Choices


class ConsistentLog(Log):
    """A log that is asked what is wrong with each entry before it is appended."""

    def __init__(self) -> None:
        super().__init__()
        self._last_request_length = 0

    def append(self, entry: Entry) -> None:
        super().append(entry)
        if isinstance(entry, RequestRecord) and entry.purpose == "answer":
            self._last_request_length = sum(
                1 if isinstance(part, Sent) else part[1] for part in entry.manifest
            )

    def problem_with(self, entry: Entry) -> str | None:
        match entry:
            case Reply() | Result() | TurnEnd() | Withdrawal() if not self.turns:
                return "comes before any question"
            case Interjection() | Resumption() | Cap() | Research() | Delegation() | Table() if (
                not self.turns
            ):
                return "comes before any question"
            case Delegation() | Resumption(repeat=[_, *_]) if not self.turns[-1].steps:
                return "comes before any reply"
            case Resumption() if not self._latest_results().issuperset(entry.repeat):
                return "repeats a result that the latest step lacks"
            case RowChange() if not 0 <= entry.index < self._rows_of(entry.turn):
                return f"changes a row of turn {entry.turn}, which the conversation lacks"
            case Table() if self.turns[-1].table or not entry.columns:
                return "is its turn's second table, or has no column"
            case Verification():
                return self._verification_problem(entry)
            case Question() | Reply() | Interjection() | TurnEnd() if waiting := self._unanswered():
                return f"comes before the result of call {min(waiting)!r}"
            case Reply(message=message) if len({call.id for call in message.calls}) < len(message.calls):
                return "repeats a call id"
            case Result() if entry.call.id not in self._unanswered():
                return f"answers call {entry.call.id!r}, which is not waiting for a result"
            case Result() if entry.id in self.outcomes:
                return f"repeats the result id {entry.id!r}"
            case Result() if any(
                not 0 <= each.start <= each.end <= len(entry.text) for each in entry.quotes or ()
            ):
                return "has a quote outside its text"
            case Result() if any(
                not 0 < min(each.width, each.height) <= max(each.width, each.height) < 10**5
                for each in entry.images
            ):
                return "has an image of an impossible size"
            case Rendition(result_id=wanted) | Steer(result_id=str(wanted)) if wanted not in self.outcomes:
                return f"refers to result {wanted!r}, which the conversation lacks"
            case Steer(result_id=None) if not 1 <= entry.turn <= len(self.turns):
                return f"refers to turn {entry.turn}, which the conversation lacks"
            case Summary() if entry.through > len(self.turns):
                return f"summarises turn {entry.through}, which the conversation lacks"
            case Choices() if entry.policy not in POLICIES:
                return f"names the policy {entry.policy[:40]!r}, which this Satchel lacks"
            case TurnEnd():
                return self._citation_problem(entry)
            case RequestRecord(purpose="answer"):
                return self._manifest_problem(entry)
        return None

    def _unanswered(self) -> set[str]:
        if not self.turns or not self.turns[-1].steps:
            return set()
        step = self.turns[-1].steps[-1]
        return {call.id for call in step.reply.message.calls} - {
            each.result.call.id for each in step.outcomes
        }

    def _rows_of(self, turn: int) -> int:
        table = self.turns[turn - 1].table if 1 <= turn <= len(self.turns) else None
        return len(table.rows) if table else 0

    def _latest_results(self) -> set[str]:
        return {each.result.id for step in self.turns[-1].steps[-1:] for each in step.outcomes}

    def _verification_problem(self, verification: Verification) -> str | None:
        end = self.turns[verification.turn - 1].end if 1 <= verification.turn <= len(self.turns) else None
        if end is None or any(not 0 <= each.claim < len(end.claims) for each in verification.verdicts):
            return f"judges a claim of turn {verification.turn}, which the conversation lacks"
        return None

    def _citation_problem(self, end: TurnEnd) -> str | None:
        for index, claim in enumerate(end.claims):
            cited = (*claim.references, *(passage.reference for passage in claim.passages))
            if any(not 0 <= each < len(end.references) for each in cited):
                return f"has claims[{index}], which cites a reference that it lacks"
        for index, citation in enumerate(end.citations):
            if not citation.result_id or "." in citation.result_id:  # a worker's result is in its own log
                continue
            outcome = self.outcomes.get(citation.result_id)
            if outcome is None or not 0 <= citation.start <= citation.end <= len(outcome.result.text):
                return f"has citations[{index}], whose passage of {citation.result_id!r} does not exist"
        return None

    def _manifest_problem(self, record: RequestRecord) -> str | None:
        for index, part in enumerate(record.manifest):
            if isinstance(part, Sent):
                body = self.entries[part.position] if 0 <= part.position < len(self.entries) else None
                holds = isinstance(body, Question | Interjection | Reply | Result | Rendition | Summary)
            else:
                holds = min(part) >= 0 and sum(part) <= self._last_request_length
            if not holds:
                return f"has manifest[{index}], which refers to no earlier message"
        return None
