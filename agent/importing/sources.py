"""Infers what a foreign tool read or listed, from its call and its result."""

import re
from collections.abc import Iterator

from agent.history.messages import ToolCall
from agent.history.sources import Source

# A backslash ends an address, because results often hold text that was escaped once or twice.
_URL = re.compile(r"""https?://(?:[^\s<>"'`\\()\[\]{}|]|\([^\s<>"\\()]{0,100}\))+""")
_TITLE_BEFORE = re.compile(r"(?:\[([^\[\]\n]+)\]\(|Title: ([^\n]+)\nURL: )\Z")
_SEARCH_WORDS = re.compile(r'search|find|lookup|"(q|query|queries|keywords?)"', re.I)
_MOST_HITS = 100


def sources_of(call: ToolCall, result: str) -> tuple[Source, ...]:
    """An address that is an argument was read. Those that a search lists were only seen."""
    read = dict.fromkeys(text for text in _strings(call.parsed()) if _URL.fullmatch(text))
    if read or not _SEARCH_WORDS.search(f"{call.name} {call.arguments}"):
        return tuple(map(Source, read))
    hits: dict[str, Source] = {}
    for match in _URL.finditer(result):
        url = match[0].rstrip(".,;:!?*")
        titled = _TITLE_BEFORE.search(result, max(match.start() - 300, 0), match.start())
        hits.setdefault(url, Source(url, titled[1] or titled[2] if titled else "", read=False))
        if len(hits) == _MOST_HITS:
            break
    return tuple(hits.values())


def _strings(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        match pending.pop():
            case str(text):
                yield text.strip()
            case list(values):
                pending.extend(reversed(values))
            case dict(fields):
                pending.extend(reversed(fields.values()))
