"""The names in a paper's `\\author` commands: all of them, or none."""

import re
from collections.abc import Iterator
from typing import Any

from pylatexenc import latexwalker

from agent.history.records import Name
from agent.reading.formats.latex.writer import Writer, arguments, command
from agent.reading.names import names_in

_ASIDE = re.compile(
    r"(?i)thanks\w*|\w*note\w*|\w*ref(mark)?|inst|orcid\w*|e?mail\w*|aff\w*|addr\w*|textsuperscript|url|href"
    r"|includegraphics|[hv]space|(?-i:IEEE(authorblockA|membership))"
)
_PLACEHOLDER = re.compile(r"(?i)\b(anonymous|author|name)\b")
_BETWEEN = {
    **dict.fromkeys(("and", "And", "AND", "Name"), "\f"),
    **dict.fromkeys(("\\", "newline", "par"), "\n"),
    **dict.fromkeys(("quad", "qquad", "hfill", "enspace"), ","),
}


def authors_of(commands: list[Any]) -> tuple[Name, ...]:
    written = "\f".join("".join(_pieces(arguments(each)[-1:])) for each in commands)
    blocks = [_names(block) for block in written.split("\f") if block.strip()]
    return tuple(Name.parse(name) for block in blocks for name in block) if all(blocks) else ()


def _names(block: str) -> list[str]:
    """Its first line, and those that go on with the list. A name further down may be a person or a place."""
    above, *rest = (line.strip() for line in block.strip().split("\n"))
    names = names_in(above)
    for line in rest:
        more = names_in(line)
        goes_on = above.endswith((",", " and")) or more[1:] or line.startswith("and ")
        if more and not (goes_on and names_in(above)):
            return []
        names, above = names + more, line
    return [] if _PLACEHOLDER.search(" ".join(names)) else names


def _pieces(nodes: list[Any]) -> Iterator[str]:
    writer, is_aside = Writer(), False
    for node in nodes:
        if isinstance(node, latexwalker.LatexGroupNode):
            yield from () if is_aside else _pieces(node.nodelist)
            continue
        name = command(node)
        is_aside = bool(_ASIDE.fullmatch(name))
        if is_aside or isinstance(node, latexwalker.LatexMathNode):
            yield "*"
        elif name in _BETWEEN:
            yield _BETWEEN[name]
        elif name.startswith("text") and arguments(node):
            yield from _pieces(arguments(node))
        elif not (text := writer.text([node])).startswith("\\"):  # a template's own, such as \fnm, only wraps
            yield text.replace("\n", " ")
