"""What TeX does before it typesets: sets code aside, drops comments, and expands the author's commands."""

import re
from contextlib import suppress
from typing import NamedTuple

from agent.errors import ToolError
from agent.reading.fence import fenced

_LITERAL_OR_COMMENT = re.compile(
    r"\\begin\{(?P<kind>[vV]erbatim\*?|lstlisting|minted|comment)\}(?:\[[^\n]*\]|\{\w+\})*(?P<block>.*?)\\end\{(?P=kind)\}"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^\w\s{\[])(?P<code>[^\n]*?)(?P=mark)"
    r"|(?P<command>\\(?:url|href))\{(?P<address>[^{}\n]*)\}"
    r"|\\iffalse\b(?:(?!\\if|\\else).)*?\\fi\b"
    r"|(?P<escaped>\\[\\%])|%[^\n]*(?:\n[ \t]*(?![ \t\n]))?",
    re.S,
)
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand)\*?\s*\{?\\(?P<name>[A-Za-z]+)\}?\s*"
    r"(?:\[(?P<count>\d)\]\s*)?(?:\[(?P<default>[^\]]*)\]\s*)?(?=\{)"
    r"|\\[ge]?def\s*\\(?P<plain>[A-Za-z]+)\s*(?P<marks>(?:#\d)*)(?=\{)"
)
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.S)
_BRACE = re.compile(r"\\.|[{}]", re.S)
_OPTION = re.compile(r"\[([^\]]*)\]")
_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|.)", re.S)
_PLACEHOLDER = re.compile("\0(\\d+)\0")
_DEEPEST = 6
_MOST_CHARACTERS = 2_000_000  # pylatexenc takes several seconds for each million


class _Definition(NamedTuple):
    arity: int
    default: str | None
    body: str


class Source:
    def __init__(self, text: str, reserved: set[str]) -> None:
        """The `reserved` commands keep their meaning, however the author restyles them."""
        self._literals: list[str] = []
        self._definitions: dict[str, _Definition] = {}
        self._room = _MOST_CHARACTERS
        self._spend(len(text))
        text = _LITERAL_OR_COMMENT.sub(self._set_aside, re.sub(r"\r\n?", "\n", text.replace("\0", "")))
        text = self._without_definitions(text)
        self._definitions = {name: each for name, each in self._definitions.items() if name not in reserved}
        self.text = self._expanded(text, ())

    def with_literals(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._literals[int(found[1])], text)

    def _set_aside(self, found: re.Match[str]) -> str:
        if found["kind"] and found["kind"] != "comment":
            return f"\n\n{self._placeholder(fenced(found['block']))}\n\n"
        if found["mark"]:
            return self._placeholder(f"`{found['code']}`")
        if found["command"]:
            address = found["address"].replace("\\", "")
            return (
                found[0]
                if re.search(r"#\d$", address)
                else f"{found['command']}{{{self._placeholder(address)}}}"
            )
        return found["escaped"] or ""

    def _placeholder(self, literal: str) -> str:
        self._literals.append(literal)
        return f"\0{len(self._literals) - 1}\0"

    def _without_definitions(self, text: str) -> str:
        kept, done = [], 0
        while found := _DEFINITION.search(text, done):
            kept.append(text[done : found.start()])
            body, done = _argument(text, found.end())
            count = int(found["count"] or len(found["marks"] or "") // 2)
            if "@" not in body:  # else it is made of LaTeX's internals, and its name says more
                self._definitions[found["name"] or found["plain"]] = _Definition(
                    count, found["default"], body
                )
        return "".join(kept) + text[done:]

    def _expanded(self, text: str, within: tuple[str, ...]) -> str:
        kept, done, position = [], 0, 0
        while found := _COMMAND.search(text, position):
            name, position = found[1], found.end()
            if name in self._definitions and name not in within and len(within) < _DEEPEST:
                kept.append(text[done : found.start()])
                body, position = _applied(self._definitions[name], text, position)
                self._spend(len(body) + 1)
                kept.append(self._expanded(body, (*within, name)))
                done = position
        return "".join(kept) + text[done:]

    def _spend(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise ToolError(
                f"This LaTeX file is over the limit of {_MOST_CHARACTERS // 10**6} MB, with its macros."
            )


def _applied(definition: _Definition, text: str, position: int) -> tuple[str, int]:
    arguments = []
    if definition.default is not None:
        option = _OPTION.match(text, position)
        arguments.append(option[1] if option else definition.default)
        position = option.end() if option else position
    while len(arguments) < definition.arity:
        argument, position = _argument(text, position)
        arguments.append(argument)
    body = definition.body
    with suppress(IndexError):
        body = re.sub(r"(?<![\\#])#(\d)", lambda found: arguments[int(found[1]) - 1], body)
    return body, position


def _argument(text: str, position: int) -> tuple[str, int]:
    """The group or the single token that starts there, and where it ends."""
    if not (token := _TOKEN.match(text, position)):
        return "", position
    if token[1] != "{":
        return token[1], token.end()
    depth = 1
    for brace in _BRACE.finditer(text, token.end()):
        if not (depth := depth + {"{": 1, "}": -1}.get(brace[0], 0)):
            return text[token.end() : brace.start()], brace.end()
    raise ToolError(
        f"It is a damaged LaTeX file: the brace in {text[token.start(1) :][:40]!r} is never closed."
    )
