"""Parses Markdown as models write it: with TeX in it, and with emphasis in scripts that have no spaces."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

# Unicode keeps these for a program's own use. With a number, each stands for what the parser must not touch.
_FORMULA, _PIN, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_RESERVED = re.compile(f"[{_FORMULA}-{_END}]")
_STAND_IN = re.compile(rf"([{_FORMULA}{_PIN}])([0-9]{{1,9}}){_END}")

_TEX_OPENS = re.compile(r"\$|\\[(\[]|\\begin")
_IN_PARAGRAPH = r"(?:[^\n`]|\n(?![ \t\r]*\n))"
_TEX = re.compile(
    # What only looks like it comes first: code, an address, and an escaped dollar, backslash or bracket.
    r"(?P<fence>`{3,}+|~{3,}+)(?s:.*?)(?:(?P=fence)|\Z)|(?P<ticks>`{1,2}+)[^\n]*?(?P=ticks)"
    r"|https?://\S+|\\[$\\]|\\\[[\w.,;][\w .,;–-]*\\\]"
    r"|(?P<display>\$\$ *\n[^`]{1,3000}?\$\$|\\\[ *\n[^`]{1,3000}?\\\]"
    rf"|\$\${_IN_PARAGRAPH}{{1,3000}}?\$\$|\\\[{_IN_PARAGRAPH}{{1,3000}}?\\\]"
    rf"|\\begin\{{(?P<name>[a-z]+\*?)\}}{_IN_PARAGRAPH}{{1,3000}}?\\end\{{(?P=name)\}})"
    rf"|(?P<inline>\\\({_IN_PARAGRAPH}{{1,1000}}?\\\)"
    # A price is not a formula: "$5 to $10", "US$5", "5$ or 6$".
    r"|(?<![A-Za-z0-9])\$(?![\s$])(?![\d.,]+(?![^$\n]*[\\^_=]))[^$\n`]{1,300}(?<![\s\\(])\$(?![A-Za-z0-9{]))"
)
_DELIMITERS = re.compile(r"\A(?:\$\$?|\\[(\[])|(?:\$\$?|\\[)\]])\Z")
_MARGIN = re.compile(r"\n[ \t]*(?:> ?)*")


def pin(number: int) -> str:
    """Put in Markdown, this comes out of `parse` as a token of type `pin`, with the number in its `meta`."""
    return f"{_PIN}{number}{_END}"


def fill_pins(text: str, replacements: Sequence[str]) -> str:
    return _STAND_IN.sub(lambda found: replacements[int(found[2])], text)


def has_pins(text: str) -> bool:
    return _PIN in text


def ends_in_formula(text: str) -> bool:
    return text.count("$$") % 2 == 1 or text.rfind("\\[") > text.rfind("\\]")


def without_pins(text: str) -> str:
    """Of the same length. Text that is about to get pins must not bring its own."""
    return _RESERVED.sub("\ufffd", text)


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # HTML is off in this preset, so `List<int>` survives. So are references: `[1]: https://…` is a source
    # that the reader should see.
    markdown = MarkdownIt("js-default").disable("reference")
    markdown.inline.ruler.before("emphasis", "wide_emphasis", _wide_emphasis)
    return markdown


def parse(source: str) -> list["Token"]:
    """markdown-it's tokens. A formula is an inline one, of type `formula` or `display_formula`."""
    formulas: list[re.Match[str]] = []

    def set_aside(found: re.Match[str]) -> str:
        if not (found["display"] or found["inline"]):
            return found[0]
        formulas.append(found)
        return f"{_FORMULA}{len(formulas) - 1}{_END}"

    if _TEX_OPENS.search(source):
        source = _TEX.sub(set_aside, source.replace(_FORMULA, "\ufffd"))
    tokens = parser().parse(source)
    return list(_restored(tokens, formulas)) if formulas or has_pins(source) else tokens


def pins_in(tokens: list["Token"]) -> list["Token"]:
    return [child for token in tokens for child in token.children or () if child.type == "pin"]


def _restored(tokens: list["Token"], formulas: list[re.Match[str]]) -> Iterator["Token"]:
    def as_typed(found: re.Match[str]) -> str:
        return formulas[int(found[2])][0] if found[1] == _FORMULA and formulas else ""

    for token in tokens:
        if token.type != "text":
            token.content = _STAND_IN.sub(as_typed, token.content)
            token.children = token.children and list(_restored(token.children, formulas))
            yield token
            continue
        start = 0
        for found in _STAND_IN.finditer(token.content):
            if before := token.content[start : found.start()]:
                yield token.copy(content=before)
            start, number = found.end(), int(found[2])
            if found[1] == _PIN:
                yield token.copy(type="pin", content="", meta={"number": number})
            elif formulas:
                tex = _MARGIN.sub("\n", _DELIMITERS.sub("", _STAND_IN.sub("", formulas[number][0]))).strip()
                yield token.copy(
                    type="display_formula" if formulas[number]["display"] else "formula", content=tex
                )
        yield token.copy(content=token.content[start:])


def _wide_emphasis(state: "StateInline", silent: bool) -> bool:
    """CommonMark wants a space between `**a:**` and the next word. Chinese, Japanese and Korean put none."""
    from markdown_it.rules_inline import emphasis

    start, earlier = state.pos, len(state.delimiters)
    if state.src[start] != "*" or not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    if any(unicodedata.east_asian_width(each) in "WF" for each in (before, after)):
        for delimiter in state.delimiters[earlier:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True
