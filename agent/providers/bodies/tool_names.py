"""Tools' names as every API accepts them, and the way back."""

import hashlib
import re
from collections.abc import Iterable

from agent.history.messages import ToolSchema

_LONGEST = 64
_FORBIDDEN = re.compile(r"[^a-zA-Z0-9_-]|^(?=[0-9-])")  # Gemini wants a letter or an underscore first
_DECORATION = re.compile(r"^functions\.|<\|.*")  # what gpt-oss's own notation leaves on a name


class ToolNames:
    """A valid name is never changed, and no two tools go out under the same one."""

    def __init__(self, tools: Iterable[ToolSchema] = ()) -> None:
        names = sorted({tool.name for tool in tools})
        self._originals = {name: name for name in names if name == _valid(name)}
        for name in names:
            sent = _valid(name)
            while self._originals.setdefault(sent, name) != name:
                digest = hashlib.sha256(f"{sent} {name!a}".encode()).hexdigest()[:6]
                sent = f"{_valid(name)[: _LONGEST - 7]}_{digest}"
        self._sent = {name: sent for sent, name in self._originals.items()}

    def sent(self, name: str) -> str:
        return self._sent.get(name) or _valid(name)

    def original(self, called: str) -> str:
        return self._originals.get(_DECORATION.sub("", called.strip()), called)

    def any_starts_with(self, start: str) -> bool:
        return any(sent.startswith(start) for sent in self._originals)


def _valid(name: str) -> str:
    return _FORBIDDEN.sub("_", name)[:_LONGEST] or "unnamed"
