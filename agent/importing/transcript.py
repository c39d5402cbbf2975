"""Turns another agent's log into entries, so that it can be replayed and continued."""

import re
from dataclasses import dataclass, replace
from itertools import count

from agent.errors import SatchelError
from agent.history.entries import Entry, Question, Reply, Result, Setup
from agent.history.messages import AssistantMessage, ToolCall
from agent.importing.parsing import Said, parse
from agent.providers.names import with_provider
from agent.settings import Choices
from agent.sources.inferred_sources import inferred_sources

# Chat Completions has no error flag, so a failed tool can only be told from its result.
_FAILURE = re.compile(
    r'\s*(\w*(error|exception):|error (executing|calling)|traceback \(|\{\s*"error":\s*["{])', re.I
)
_MCP_FAILURE = re.compile(r'isError(=True|": ?true)\W*$')
_NO_RESULT = "The log has no result for this call."
NO_QUESTION = "[The log starts without a question.]"


def entries_from(document: object) -> list[Entry]:
    """Leaves every turn open, and the last reply's calls unanswered if the log ends before their results."""
    captured = parse(document)
    dialogue = _Dialogue()
    for said in captured.messages:
        dialogue.add(said)
    if not dialogue.entries:
        raise SatchelError(
            "The log has no user or assistant messages.", "Give one that holds a conversation."
        )
    choices = [Choices(with_provider(captured.model, captured.api))] if captured.model else []
    return [Setup(captured.instructions, captured.tools), *choices, *dialogue.entries]


@dataclass(frozen=True, slots=True)
class _Waiting:
    """A call that has no result yet."""

    written_id: str
    call: ToolCall  # with an id that is unique in its reply
    result_id: str  # numbered in the order of the calls, as in a live conversation


class _Dialogue:
    """Arranges messages as a log needs them: a question first, and each result after its own reply."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._waiting: list[_Waiting] = []
        self._numbers = count(1)

    def add(self, said: Said) -> None:
        if said.role == "tool":
            failed = said.is_error or _looks_failed(said.text)
            self._add_result(self._take_call(said), said.text, failed)
        elif not said.text.strip() and not said.calls:
            return
        elif said.role == "assistant":
            self._add_reply(said)
        else:
            self.entries.append(Question(f"[System] {said.text}" if said.role == "system" else said.text))

    def _add_reply(self, said: Said) -> None:
        if not self.entries:
            self.entries.append(Question(NO_QUESTION))
        earlier = AssistantMessage("")
        if isinstance(last := self.entries[-1], Reply):  # some logs give each parallel call its own message
            earlier = last.message
            self.entries.pop()
        else:
            while self._waiting:
                self._add_result(self._waiting.pop(0), _NO_RESULT, failed=True)
        calls = {call.id: call for call in earlier.calls}
        for call in said.calls:
            number = next(self._numbers)
            unique = call.id or f"call_{number}"
            while unique in calls:
                unique += f"_{number}"
            calls[unique] = replace(call, id=unique)
            self._waiting.append(_Waiting(call.id, calls[unique], f"r{number}"))
        text = "\n\n".join(filter(None, (earlier.text, said.text)))
        self.entries.append(Reply(AssistantMessage(text, tuple(calls.values()))))

    def _add_result(self, waiting: _Waiting, text: str, failed: bool) -> None:
        # A user may have spoken while the tool ran; the result still belongs with its call.
        position = len(self.entries)
        while isinstance(self.entries[position - 1], Question):
            position -= 1
        sources = () if failed else inferred_sources(waiting.call, text)
        self.entries.insert(position, Result(waiting.result_id, waiting.call, text, sources, failed))

    def _take_call(self, said: Said) -> _Waiting:
        """The first unanswered call with the result's id. Where either lacks an id, order decides."""
        wanted = said.call_id.json_text() if said.call_id else ""
        for index, waiting in enumerate(self._waiting):
            if not wanted or waiting.written_id in (wanted, ""):
                return self._waiting.pop(index)
        named = f"is {wanted[:80]!r}, which matches" if wanted else "is missing, and there is"
        raise said.call_id.fault(f"{named} no unanswered call in the assistant message before it")


def _looks_failed(result: str) -> bool:
    return bool(_FAILURE.match(result[:200]) or _MCP_FAILURE.search(result[-40:]))
