"""Lays out Markdown as rows. Each function reads the tokens of its element, up to the one that closes it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from agent.text.markdown import parse, pins_in
from tui.transcript.highlight import highlighted
from tui.transcript.inline import inline_spans
from tui.transcript.lines import BLANK, Line, Span, banded, decoration, indented, under, wrap
from tui.transcript.tables import Cell, table_lines

if TYPE_CHECKING:
    from markdown_it.token import Token

Pins = tuple[tuple[Span, ...], ...]  # what is drawn for each pin, by its number

_HEADINGS = {"h1": "heading", "h2": "heading"}


def render_markdown(source: str, width: int, pins: Pins = ()) -> list[Line]:
    tokens = parse(source)
    for token in pins_in(tokens) if pins else ():
        token.meta["spans"] = pins[token.meta["number"]]
    return _blocks(iter(tokens), width)


def _blocks(tokens: Iterator["Token"], width: int) -> list[Line]:
    lines: list[Line] = []
    tight = False
    for token in tokens:
        if token.nesting < 0:
            break
        if lines and not tight:
            lines.append(BLANK)
        lines += _block(token, tokens, width)
        tight = token.hidden  # a paragraph in a list without blank lines
    return lines


def _block(token: "Token", tokens: Iterator["Token"], width: int) -> list[Line]:
    match token.type:
        case "paragraph_open":
            return wrap(_text(tokens), width)
        case "heading_open":
            return wrap(_text(tokens, _HEADINGS.get(token.tag, "strong")), width)
        case "bullet_list_open" | "ordered_list_open":
            return _list(token, tokens, width)
        case "blockquote_open":
            bar = decoration("│ ", "rule")
            quoted = [Line(under(spans, "muted"), ending) for spans, ending in _blocks(tokens, width - 2)]
            return indented(quoted, bar, bar)
        case "table_open":
            return _table(tokens, width)
        case "hr":
            return [Line((decoration("─" * width, "rule"),))]
        case _:
            language = "".join(token.info.lower().split()[:1])
            code = highlighted(token.content.removesuffix("\n"), language)
            return banded(wrap(code, width - 2), width, "code-block")


def _text(tokens: Iterator["Token"], role: str = "") -> list[Span]:
    inline, _closing = next(tokens), next(tokens)
    return inline_spans(inline, role)


def _list(opening: "Token", tokens: Iterator["Token"], width: int) -> list[Line]:
    lines: list[Line] = []
    for number, item in enumerate(tokens, int(opening.attrs.get("start", 1))):
        if item.nesting < 0:
            break
        marker = f"{number}. " if opening.tag == "ol" else "◦ " if opening.level else "• "
        lines += indented(_blocks(tokens, width - len(marker)) or [BLANK], Span(marker, "muted"))
    return lines


def _table(tokens: Iterator["Token"], width: int) -> list[Line]:
    rows: list[list[Cell]] = []
    alignments = []
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            rows[-1].append(_text(tokens))
        if token.type == "th_open":
            alignments.append(str(token.attrs.get("style", "")))
    return table_lines(rows, alignments, width)
