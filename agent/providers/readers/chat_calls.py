"""Puts tool calls together from their fragments, however a compatible server cuts and labels them."""

import json
from contextlib import suppress
from dataclasses import dataclass, field

from agent.history.messages import Json, ToolCall
from agent.providers.bodies.tool_names import ToolNames

# Where Gemini's thought signature travels, directly or through a gateway. It must go back with its call.
_SIGNED = ("extra_content", "provider_specific_fields", "thought_signature")


@dataclass(slots=True)
class _Draft:
    """A call that is still arriving."""

    id: str = ""
    name: str = ""
    pieces: list[str] = field(default_factory=list)
    signed: Json = field(default_factory=dict)

    @property
    def call(self) -> ToolCall:
        """Some servers open with `{}`, some repeat all that came before, and some encode it twice."""
        joined = "".join(self.pieces)
        readings = [joined, joined.removeprefix("{}"), joined.removesuffix("{}")]
        if self.pieces and self.pieces[-1].startswith(self.pieces[0]):
            readings.append(self.pieces[-1])
        with suppress(ValueError, RecursionError):
            if isinstance(inner := json.loads(joined) or "", str):
                readings.append(inner)
        calls = [ToolCall(self.id, self.name, reading) for reading in readings]
        return next((call for call in calls if call.parsed() is not None), calls[0])

    def is_ended_by(self, call_id: str, name: str, arguments: str) -> bool:
        """Some servers give every call the same index, and even the same id; some repeat the name."""
        if not name or not self.name:
            return False
        if name != self.name or call_id not in ("", self.id):
            return True
        call = self.call
        is_whole = bool(self.pieces) and call.parsed() is not None
        return is_whole and not (call_id and call.arguments in (arguments, "{}"))


class CallFragments:
    def __init__(self, names: ToolNames) -> None:
        self._names = names
        self._drafts: list[_Draft] = []
        self._open: dict[str, _Draft] = {}  # by index, or by id where there is none

    def add(self, fragment: Json) -> None:
        function = fragment.get("function") or fragment
        call_id, name = str(fragment.get("id") or ""), str(function.get("name") or "")
        arguments = function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        place = call_id if fragment.get("index") is None else str(fragment["index"])
        draft = self._open.get(place)
        if draft is None and self._drafts and not name and not call_id:
            draft = self._drafts[-1]
        if draft and name and not draft.pieces and self._names.any_starts_with(draft.name + name):
            draft.name, name = draft.name + name, ""  # the name itself came in pieces
        if draft is None or draft.is_ended_by(call_id, name, arguments):
            draft = self._open[place] = _Draft()
            self._drafts.append(draft)
        draft.id, draft.name = draft.id or call_id, draft.name or name
        draft.pieces += [arguments] if arguments else []
        draft.signed |= {key: fragment[key] for key in _SIGNED if fragment.get(key)}

    def calls(self) -> list[ToolCall]:
        return [draft.call for draft in self._drafts if draft.name or draft.pieces]

    def signatures(self) -> list[Json]:
        """The fields to send back with each call, or nothing if no call has any."""
        signed = [draft.signed for draft in self._drafts if draft.name or draft.pieces]
        return signed if any(signed) else []
