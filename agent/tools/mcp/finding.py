"""`find_tools`: the schemas of the few tools that a query names or describes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from agent.history.messages import ToolSchema
from agent.text.passages import Span
from agent.text.ranking import Ranking
from agent.text.terms import query_terms
from agent.text.tokens import count
from agent.tools.mcp.deferring import as_line
from agent.tools.mcp.names import SEPARATOR, short_name

_MOST_SCHEMAS = 4
_MOST_NAMES = 12
_ROOM = 1_200  # tokens; the best match is given whatever its size
_WEAK = 0.4  # of the best score
_WORD_BREAK = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])")
_DEFINITIONS = ("$defs", "definitions")


def found(query: str, tools: Sequence[ToolSchema]) -> str:
    """A line of JSON for each tool, and then the names of other matches."""
    words = set(re.findall(r"[\w-]+", query.casefold()))
    if own := [tool.name for tool in tools if {tool.name.partition(SEPARATOR)[0].casefold()} == words]:
        return f"Its tools: {', '.join(own)}. Ask for any by name."
    if named := [tool for tool in tools if _is_named(tool, words)]:
        return "\n".join(map(definition, named[:_MOST_NAMES])) + _others(named[_MOST_NAMES:])
    matches = best_matches(query, tools)
    if not matches:
        return "No tool matches. Give a tool's name, other words, or a server's name to list its tools."
    lines = [definition(tool) for tool in matches[:_MOST_SCHEMAS]]
    shown = max(1, sum(size <= _ROOM for size in accumulate(map(count, lines))))
    return "\n".join(lines[:shown]) + _others(matches[shown:])


def definition(tool: ToolSchema) -> str:
    """Without the shared definitions that it never refers to, which some servers copy into every tool."""
    parameters = {key: value for key, value in tool.parameters.items() if key not in _DEFINITIONS}
    waiting = _references(parameters)
    while waiting:
        section, _, path = waiting.pop().removeprefix("#/").partition("/")
        name, shared = path.partition("/")[0], tool.parameters.get(section)
        if section in _DEFINITIONS and isinstance(shared, dict) and name in shared:
            kept = parameters.setdefault(section, {})
            waiting += [] if name in kept else _references(shared[name])
            kept[name] = shared[name]
    return as_line(replace(tool, parameters=parameters))


def best_matches(query: str, tools: Sequence[ToolSchema]) -> list[ToolSchema]:
    """A word counts for more in a tool's name than in its description."""
    wanted = query_terms(_spaced(query))
    names = _scores([_spaced(tool.name) for tool in tools], wanted)
    texts = _scores([f"{_spaced(tool.name)}. {tool.description[:1_000]}" for tool in tools], wanted)
    scores = {index: score + names.get(index, 0) for index, score in texts.items()}
    enough = _WEAK * max(scores.values(), default=0)
    return [
        tools[index] for index in sorted(scores, key=lambda i: (-scores[i], i)) if scores[index] >= enough
    ]


def _is_named(tool: ToolSchema, words: set[str]) -> bool:
    """A name that is a plain word, such as `search`, counts only by itself."""
    short = short_name(tool.name)
    is_distinct = bool(_WORD_BREAK.search(short)) or len(words) == 1
    return tool.name.casefold() in words or (is_distinct and short.casefold() in words)


def _scores(texts: list[str], wanted: Sequence[str]) -> dict[int, float]:
    ends = accumulate(len(text) + 1 for text in texts)
    spans = [Span(end - len(text) - 1, end) for text, end in zip(texts, ends, strict=True)]
    return Ranking("\n".join(texts), spans, wanted).scores(wanted)


def _others(tools: Sequence[ToolSchema]) -> str:
    return f"\nAlso: {', '.join(tool.name for tool in tools[:_MOST_NAMES])}" if tools else ""


def _spaced(name: str) -> str:
    return _WORD_BREAK.sub(" ", name)


def _references(schema: Any) -> list[str]:
    if isinstance(schema, dict):
        own = [target] if isinstance(target := schema.get("$ref"), str) else []
        return own + _references(list(schema.values()))
    return [each for part in schema for each in _references(part)] if isinstance(schema, list) else []
