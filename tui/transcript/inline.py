"""The text within a paragraph: emphasis, code and links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import indent
from typing import TYPE_CHECKING

from tui.transcript.formulas import readable
from tui.transcript.lines import Span

if TYPE_CHECKING:
    from markdown_it.token import Token

_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)
_CHARACTER = r"[^\s<>\"`()\[\]\u3000-\u303f\uff00-\uffef]"  # full-width punctuation ends an address
_BARE_ADDRESS = re.compile(rf"(https?://(?:{_CHARACTER}|\({_CHARACTER}*\))+(?<![.,;:!?'*’”،]))")
_EMPHASIS = {"strong": "strong", "em": "emphasis", "s": "struck"}


@dataclass(frozen=True, slots=True)
class Link:
    url: str


def web_link(url: str) -> Link | None:
    """Only a web address is ever opened: other schemes start programs."""
    return Link(url) if _WEB_ADDRESS.fullmatch(url) and url.isprintable() else None


def inline_spans(inline: "Token", role: str = "") -> list[Span]:
    spans: list[Span] = []
    roles, link = [role], None
    for token in inline.children or ():
        if token.tag == "a":
            link = web_link(str(token.attrs.get("href", "")))
        elif token.nesting > 0:
            roles.append(_EMPHASIS[token.tag])
        elif token.nesting < 0:
            roles.pop()
        elif token.tag == "br":  # models mean a single newline as one, as in a list of sources
            spans.append(Span("\n"))
        elif token.type == "pin":
            spans += token.meta.get("spans", ())
        elif token.type == "formula":
            spans.append(_span(readable(token.content).replace("\n", " "), " ".join([*roles, "code"]), link))
        elif token.type == "display_formula":
            margin = "    " if not spans or spans[-1].text == "\n" else ""
            spans.append(Span(indent(readable(token.content), margin), "code"))
        elif token.type == "image":
            source = web_link(str(token.attrs["src"]))
            spans.append(_span(f"[image: {token.content}]", " ".join(roles), link or source))
        else:
            own = " ".join([*roles, "code"] if token.type == "code_inline" else roles)
            spans += [_span(token.content, own, link)] if link else with_links(token.content, own)
    return spans


def with_links(text: str, roles: str = "") -> Iterator[Span]:
    """Literal text, in which web addresses can be clicked."""
    for index, part in enumerate(_BARE_ADDRESS.split(text)):
        yield _span(part, roles, web_link(part) if index % 2 else None)


def _span(text: str, roles: str, link: Link | None) -> Span:
    return Span(text, f"{roles} link" if link else roles, link)
