"""Removes what surrounds a page's content: menus, banners, share buttons and the like."""

import re

from agent.reading.html.grid import is_table_of_data
from agent.reading.html.links import is_profile
from agent.reading.html.paragraphs import Weights, is_mostly_links
from agent.reading.html.posts import WRITER, holds_replies
from agent.reading.html.tree import HEADINGS, Element, names, text_of

_TAGS = {"nav", "footer", "dialog", "menu", "noscript"}
_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "toolbar"}
_NAMES = {
    *("nav", "navbar", "navbox", "navigation", "menu", "breadcrumb", "breadcrumbs", "pagination", "pager"),
    *("footer", "masthead", "toolbar", "toc", "skip", "editsection", "noprint", "catlinks", "tags"),
    *("share", "sharing", "sharedaddy", "social", "newsletter", "subscribe", "subscription", "signup"),
    *("ad", "ads", "advert", "advertisement", "sponsor", "sponsored", "promo", "banner", "cta"),
    *("related", "recommended", "recommendations", "trending", "popular", "outbrain", "taboola"),
    *("cookie", "cookies", "consent", "modal", "popup", "login", "respond"),
    *("bio", "recent", "recentcomments"),
}
_AT_THE_SIDE = {"sidebar", "widget", "widgets", "aside", "rail"}
_NOTES = {"footnote", "footnotes", "sidenote", "note", "infobox", "admonition", "callout", "warning"}
_COPYRIGHT = re.compile("©|copyright", re.I)
_CONTROLS = ".//a | .//button | .//input | .//img | .//iframe"
_LONGEST_COUNTER = 12  # characters, as in "120 shares"
_LONGEST_SIGN_UP = 500  # characters; some sites wrap the whole page in a form
_WORTH_KEEPING = (
    "ancestor::table[*/tr/th] | ancestor::li | .//th | .//pre | .//cite | .//time"
    " | .//a[contains(@href, 'pdf') or contains(@href, 'doi.org') or @download]"
)


def remove_furniture(body: Element, weights: Weights, article: Element, spared: list[Element]) -> None:
    """`weights` says where the main text is, which outranks any label."""
    size = len(text_of(article))
    around_spared = {ancestor for each in spared for ancestor in (each, *each.iterancestors())}
    waiting = [(child, body is article) for child in body]
    while waiting:
        element, is_inside = waiting.pop()
        if (
            weights[element] > weights[article] / 5
            or element in around_spared
            or element.find(".//h1") is not None
        ):
            is_unwanted = False
        elif is_inside:
            is_labelled = _is_furniture(element, trusts_names=not weights[element])
            is_unwanted = (is_labelled and not _states_a_figure(element)) or (
                not weights[element] and _is_box_of_links(element, size)
            )
        else:
            is_unwanted = _is_furniture(element, trusts_names=True) or _is_at_the_side(element)
        if is_unwanted and not holds_replies(element):
            element.drop_tree()
        elif not _is_all_content(element):
            waiting += [(child, is_inside or element is article) for child in element]


def _is_all_content(element: Element) -> bool:
    return element.tag in ("pre", "code") or (is_table_of_data(element) and element.find(".//table") is None)


def _is_furniture(element: Element, trusts_names: bool) -> bool:
    labels = names(element)
    if labels & _NOTES:
        return False
    match element.tag:
        case "button":  # unless it is the question of a folded answer
            return not (element.get("aria-expanded") or element.getparent().tag in HEADINGS)
        case "footer" if element.xpath("ancestor::blockquote | ancestor::article[ancestor::article]"):
            return False  # who said it
        case "form" if (
            element.xpath(".//input[@type = 'email']") and len(text_of(element)) < _LONGEST_SIGN_UP
        ):
            return True
        case "form":
            return trusts_names and not element.xpath(".//th | .//p[string-length() > 300]")
        case tag if tag in _TAGS or element.get("role") in _ROLES:
            return True
        case tag if tag in (*HEADINGS, "section", "a", "td", "th", "tr") or "section" in labels:
            labels = set(element.get("class", "").split())  # its id may only repeat its title
    return trusts_names and bool(labels & _NAMES)


def _states_a_figure(element: Element) -> bool:
    """Words and a number with nothing to click, such as a `share-price` or a lunch `menu`."""
    is_inert = element.tag in ("div", "p", "span", "footer") and not element.xpath(_CONTROLS)
    if not is_inert or _COPYRIGHT.search(text := text_of(element)):
        return False
    return len(text) > _LONGEST_COUNTER and any(map(str.isdigit, text))


def _is_at_the_side(element: Element) -> bool:
    labels = names(element)
    is_aside = element.tag == "aside" or element.get("role") == "complementary"
    return bool(is_aside or labels & _AT_THE_SIDE) and not labels & (_NOTES | WRITER)


def _is_box_of_links(element: Element, article_size: int) -> bool:
    """Links to files, and lists that are much of the page, are what the reader came for."""
    if element.tag not in ("div", "aside") or element.xpath(_WORTH_KEEPING):
        return False
    if any(is_profile(href) for href in element.xpath(".//a/@href")):  # it says who is speaking
        return False
    return is_mostly_links(element) and len(text_of(element)) < article_size / 5
