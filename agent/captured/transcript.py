"""Turns another agent's log into entries, so that it can be replayed and continued."""

import re
from dataclasses import replace
from itertools import count

from agent.captured.parsing import Said, parse
from agent.captured.sources import sources_of
from agent.entries import Choices, Entry, Question, Reply, Result, Setup
from agent.errors import SatchelError
from agent.messages import AssistantMessage, ToolCall

_OPENAI_MODEL = re.compile(r"gpt-\d|chatgpt-|o\d")
_SPEC = re.compile(r"(anthropic|openai|compat|ollama):|local(:|$)")
# Chat Completions has no error flag, so a failed tool can only be told by how its result starts.
_FAILURE = re.compile(
    r'\s*(\w*(error|exception):|error (executing|calling)|traceback \(|\{\s*"error":\s*["{])', re.I
)
_NO_QUESTION = "[The log starts without a question.]"


def entries_from(document: object) -> list[Entry]:
    """Leaves every turn open, and a call unanswered if the log has no result for it."""
    captured = parse(document)
    dialogue = _Dialogue()
    for said in captured.messages:
        dialogue.add(said)
    if not dialogue.entries:
        raise SatchelError(
            "The log has no user or assistant messages.", "Give one that holds a conversation."
        )
    choices = [Choices(_spec(captured.model, captured.provider))] if captured.model else []
    return [Setup(captured.instructions, captured.tools), *choices, *dialogue.entries]


def _spec(name: str, provider: str) -> str:
    if _SPEC.match(name):
        return name
    if name.startswith("claude"):
        return f"anthropic:{name}"
    return f"{'openai' if _OPENAI_MODEL.match(name) else provider}:{name}"


class _Dialogue:
    """Arranges messages as a log needs them: a question first, and each result after its own reply."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._waiting: list[tuple[str, ToolCall]] = []  # unanswered calls, each with its id as written
        self._results = count(1)

    def add(self, said: Said) -> None:
        if said.role == "tool":
            self._add_result(said)
        elif not said.text.strip() and not said.calls:
            return
        elif said.role == "assistant":
            self._add_reply(said)
        else:
            self.entries.append(Question(f"[System] {said.text}" if said.role == "system" else said.text))

    def _add_reply(self, said: Said) -> None:
        if not self.entries:
            self.entries.append(Question(_NO_QUESTION))
        earlier = AssistantMessage("")
        if isinstance(last := self.entries[-1], Reply):  # some logs give each parallel call its own message
            earlier = last.message
            self.entries.pop()
        else:
            self._waiting.clear()
        calls = {call.id: call for call in earlier.calls}
        for call in said.calls:
            unique = call.id or f"call_{len(self.entries)}"
            while unique in calls:
                unique += f"_{len(calls)}"
            calls[unique] = replace(call, id=unique)
            self._waiting.append((call.id, calls[unique]))
        text = "\n\n".join(filter(None, (earlier.text, said.text)))
        self.entries.append(Reply(AssistantMessage(text, tuple(calls.values()))))

    def _add_result(self, said: Said) -> None:
        call = self._take_call(said)
        failed = said.is_error or bool(_FAILURE.match(said.text[:200]))
        sources = () if failed else sources_of(call, said.text)
        # A user may have spoken while the tool ran; the result still belongs with its call.
        position = len(self.entries)
        while isinstance(self.entries[position - 1], Question):
            position -= 1
        self.entries.insert(position, Result(f"r{next(self._results)}", call, said.text, sources, failed))

    def _take_call(self, said: Said) -> ToolCall:
        """The first unanswered call with the result's id. Where either lacks an id, order decides."""
        wanted = said.call_id.json_text() if said.call_id else ""
        for index, (written, _) in enumerate(self._waiting):
            if written == wanted or not written or not wanted:
                return self._waiting.pop(index)[1]
        named = f"is {wanted[:80]!r}, which matches" if wanted else "is missing, and there is"
        raise said.call_id.fault(f"{named} no unanswered call in the assistant message before it")
