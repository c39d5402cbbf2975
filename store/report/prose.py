"""An answer's Markdown as HTML. Nothing in it can run, and nothing is fetched."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import TYPE_CHECKING

from agent.text.addresses import addresses, is_web
from agent.text.markdown import parse, parser
from store.report.mathml import mathml

if TYPE_CHECKING:
    from markdown_it.token import Token


def prose(markdown: str, pins: Sequence[str], top_level: int) -> str:
    """`pins` is the HTML for each pin. The largest heading becomes one of `top_level`."""
    tokens = parse(markdown)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    shift = top_level - min((int(token.tag[1]) for token in headings), default=top_level)
    for token in headings:
        token.tag = f"h{min(int(token.tag[1]) + shift, 6)}"
    for token in tokens:
        if token.children:
            token.type, token.content = "html_block", "".join(_inline(token.children, pins))
    return str(parser().renderer.render(tokens, parser().options, {}))


def link(address: str, text: str = "") -> str:
    """Only a web address becomes a link."""
    shown = escape(text or address)
    return f'<a href="{escape(address)}">{shown}</a>' if is_web(address) else shown


def _inline(tokens: list["Token"], pins: Sequence[str]) -> Iterator[str]:
    target = ""  # of the link that is open
    for token in tokens:
        match token.type:
            case "pin":
                yield pins[token.meta["number"]]
            case "formula" | "display_formula":
                yield mathml(token.content, display=token.type == "display_formula")
            case "link_open":
                target = str(token.attrs["href"])
                yield f'<a href="{escape(target)}">' if is_web(target) else ""
            case "link_close":
                yield "</a>" if is_web(target) else ""
                target = ""
            case "image":
                yield link("" if target else str(token.attrs["src"]), f"[image: {token.content}]")
            case "softbreak" | "hardbreak":
                yield "<br>\n"
            case "code_inline":
                yield f"<code>{escape(token.content)}</code>"
            case _ if token.nesting:
                yield f"<{token.tag}>" if token.nesting > 0 else f"</{token.tag}>"
            case _:
                yield escape(token.content) if target else _with_links(token.content)


def _with_links(text: str) -> str:
    parts, done = list[str](), 0
    for start, end in addresses(text):
        parts += escape(text[done:start]), link(text[start:end])
        done = end
    return "".join(parts) + escape(text[done:])
