"""Takes a model's query apart, so that each catalogue can be asked in its own syntax."""

import re
from collections.abc import Callable

_TOKEN = re.compile(
    r'(?:(?P<field>[A-Za-z_]+):(?=\S))?(?P<value>"[^"]+"|\[[^\]]+ TO [^\]]+\]|\w+(?:[-./\'’]\w+)*\*?)'
    r"(?: ?\[(?P<tag>[A-Za-z /]+)\])?|(?P<bracket>[()])"
)
_OPERATORS = ("AND", "OR", "NOT", "ANDNOT")
_FILLER = re.compile(
    r"an?|and|are|at|by|can|do|does|for|from|how|in|is|not|of|on|or|the|to|what|which|why|with", re.I
)


def translated(query: str, term: Callable[[str, str], str], and_not: str, joiner: str = "AND") -> str:
    """`term` writes a word or a phrase for its field, which is named in lower case or is empty.

    Terms with no operator between them get `joiner`. A bracket or an operator that stands alone is dropped.
    """
    groups: list[list[str]] = [[]]
    operators = [""]

    def add(written: str) -> None:
        groups[-1] += [operators[-1] or joiner, written] if groups[-1] else [written]
        operators[-1] = ""

    def close() -> None:
        operators.pop()
        if inner := groups.pop():
            add(f"({' '.join(inner)})" if inner[1:] else inner[0])

    for token in _TOKEN.finditer(re.sub("[“”]", '"', query)):
        field, value = (token["field"] or token["tag"] or "").lower(), token["value"]
        if token["bracket"] == "(":
            groups.append([])
            operators.append("")
        elif token["bracket"]:
            if groups[1:]:
                close()
        elif value in _OPERATORS:
            operators[-1] = and_not if "NOT" in value else value
        elif field or not _FILLER.fullmatch(value) or _is_name(token):
            add(term(field, value if value[0] in '"[' else re.sub(r"['’]s$", "", value)))
    while groups[1:]:
        close()
    return " ".join(groups[0])


def _is_name(word: re.Match[str]) -> bool:
    """As in "vitamin A" or "CAN bus", but not "A study"."""
    return word[0].isupper() and (len(word[0]) > 1 or word.start() > 0)


def quoted(value: str) -> str:
    """A word with a sign in it becomes a phrase, since the sign may be an operator."""
    return value if value[0] in '"[' or re.fullmatch(r"[\w.]+\*?", value) else f'"{value}"'
