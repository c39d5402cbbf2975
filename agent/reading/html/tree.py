"""Parses HTML as a browser does, into the lxml tree that the other steps work on."""

import re
from contextlib import suppress
from typing import TypeAlias

from lxml.html import Element as new_element
from lxml.html import HtmlElement
from selectolax.lexbor import LexborHTMLParser, LexborNode

Element: TypeAlias = HtmlElement
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {*HEADINGS, "address", "article", "aside", "blockquote", "body", "caption", "center", "details"}
BLOCKS |= {"dd", "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header"}
BLOCKS |= {"hgroup", "hr", "html", "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section"}
BLOCKS |= {"summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"}
_DEEPEST = 120
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-z][a-z0-9]*+)(\s[^<>]*)?/>")
_TAG = re.compile(r"[a-z][a-z0-9-]*")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def parse(markup: str) -> Element:
    """lxml's own parser misreads unclosed tags, and stops in silence where they nest too deeply."""
    if markup.lstrip().startswith("<?xml") or "xmlns:epub" in markup[:1000]:
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", markup)  # or <title/> would swallow the rest
    page = LexborHTMLParser(markup).root
    assert page is not None  # the parser makes one up
    root = _copy(page)
    waiting = [(page.first_child, root, 0)]
    while waiting:
        node, parent, depth = waiting.pop()
        if node is None:
            continue
        waiting.append((node.next, parent, depth))
        if node.is_text_node:
            _append(parent, _NOT_IN_XML.sub(" ", node.text_content or ""))
        elif node.is_element_node:
            if depth == _DEEPEST:  # tags that are never closed: carry on further up
                parent, depth = list(parent.iterancestors())[_DEEPEST // 2 - 1], _DEEPEST // 2
            parent.append(element := _copy(node))
            waiting.append((_first_child(node), element, depth + 1))
    return root


def text_of(element: Element) -> str:
    return " ".join(element.text_content().split())


def names(element: Element) -> set[str]:
    """The words that a page's author labelled an element with: `postBody main-col` has four."""
    labels = " ".join(element.get(each, "") for each in ("class", "id", "itemprop"))
    return {word.lower() for word in _WORD.findall(f"{labels} {element.tag if '-' in element.tag else ''}")}


def replace_with_text(element: Element, text: str, tag: str = "span") -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def _copy(node: LexborNode) -> Element:
    name = (node.tag or "").rpartition(":")[2].lower()
    if name == "template" and "shadowrootmode" in node.attrs:  # shown in place, unlike other templates
        name = "div"
    is_words_paragraph_mark = node.tag == "o:p"
    element = new_element(name if _TAG.fullmatch(name) and not is_words_paragraph_mark else "span")
    for key, value in node.attributes.items():
        with suppress(ValueError):  # such as a name that XML does not allow
            element.set(key, value or "")
    return element


def _first_child(node: LexborNode) -> LexborNode | None:
    if node.tag == "template" and "shadowrootmode" in node.attrs:
        return next(iter(node.template_fragments()), None)
    return node.first_child


def _append(parent: Element, text: str) -> None:
    if (last := next(reversed(parent), None)) is None:
        parent.text = (parent.text or "") + text
    else:
        last.tail = (last.tail or "") + text
