"""Removes what a browser does not show as text."""

import re

from lxml.etree import strip_elements

from agent.reading.html.tree import HEADINGS, Element, names, replace_with_text, text_of

_NEVER_TEXT = (
    *("head", "title", "script", "style", "template", "svg", "canvas", "noframes", "noembed"),
    *("select", "datalist", "textarea"),
    *("rp", "rt", "rtc"),  # how a word is pronounced, which would break up the phrase that it is in
)
_IS_ALL_OF_A_CELL = "ancestor::td[1][not(.//text()[normalize-space()][not(ancestor::svg)])]"
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_OPENS_ON_A_CLICK = {"tab", "tabs", "accordion", "collapse", "collapsed", "collapsible", "spoiler", "answer"}
_OPENS_ON_A_CLICK |= {"abstract", "more", "panel", "reply", "replies", "footnote", "transcript"}


def remove_unseen(tree: Element) -> None:
    for drawing in tree.xpath("//svg"):
        if labels := "; ".join(filter(None, map(text_of, drawing.iter("text", "foreignobject")))):
            replace_with_text(drawing, f" [Drawing: {labels}] ")
        elif drawing.xpath(_IS_ALL_OF_A_CELL):  # such as a tick
            replace_with_text(drawing, drawing.get("aria-label") or text_of(drawing))
    for box in tree.xpath("//textarea[@readonly or string-length() > 200]"):
        box.tag = "pre"
    strip_elements(tree, *_NEVER_TEXT, with_tail=False)
    whole = len(text_of(tree))
    opened = set(tree.xpath("//@aria-controls"))
    for element in tree.xpath("//body//*[@hidden or @style]"):
        if is_hidden(element) and not _is_shown_later(element, opened, whole):
            element.drop_tree()
    for heading in list(tree.iter(*HEADINGS)):
        for anchor in heading.xpath(".//a[starts-with(@href, '#')]"):
            if len(text_of(anchor)) < 2:  # a permalink, such as ¶
                anchor.drop_tree()


def is_hidden(element: Element) -> bool:
    by_style = _HIDING_STYLE.search(element.get("style", ""))
    return element.get("hidden") not in (None, "until-found") or bool(by_style)


def _is_shown_later(element: Element, opened: set[str], whole: int) -> bool:
    """A tab or a folded answer is one click away, and a page that hides most of itself is waiting to load."""
    return (
        element.get("id") in opened
        or element.get("role") in ("tabpanel", "region")
        or bool(names(element) & _OPENS_ON_A_CLICK)
        or len(text_of(element)) > whole / 2
    )
