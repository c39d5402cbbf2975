"""Infers what a tool read or listed when it does not say: one in an imported log, or an MCP server's."""

import re
from collections.abc import Iterator

from agent.history.messages import ToolCall
from agent.history.sources import Source
from agent.text.addresses import addresses, is_web

_SCANNED = 200_000  # characters
_SEARCH_WORDS = re.compile(r'search|find|lookup|"(q|query|queries|keywords?)"', re.I)
_TITLE_BEFORE = re.compile(r"(?:\[([^\[\]\n]+)\]\(|Title: ([^\n]+)\nURL: )\Z")
_END_OF_LITERAL = re.compile(r"'[,;:}]|[{}]")  # tools often print a dictionary as Python writes it


def inferred_sources(call: ToolCall, result: str) -> tuple[Source, ...]:
    """An address in the call was read, unless a search looked for it. Those in the result were only seen."""
    arguments = list(_strings(call.parsed() or call.arguments))
    read = [text for text in arguments if is_web(text) and len(text.split()) == 1]
    if not read and not _is_search(call):
        read = [source.url for text in arguments for source in _links(text)]
    return tuple(map(Source, dict.fromkeys(read))) or _links(result)


def _is_search(call: ToolCall) -> bool:
    return bool(_SEARCH_WORDS.search(f"{call.name} {call.arguments[:_SCANNED]}"))


def _links(text: str) -> tuple[Source, ...]:
    text = text[:_SCANNED]
    links: dict[str, Source] = {}
    for span in addresses(text) if "://" in text else ():
        url = _END_OF_LITERAL.split(span.of(text))[0]
        if is_web(url) and url not in links:
            titled = _TITLE_BEFORE.search(text, max(span.start - 300, 0), span.start)
            links[url] = Source(url, titled[1] or titled[2] if titled else "", read=False)
    return tuple(links.values())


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
