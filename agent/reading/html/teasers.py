"""Removes boxes that advertise a site's other stories. They are known by their shape, in any language."""

from collections import defaultdict
from urllib.parse import urlsplit

from agent.reading.html.links import absolute, is_profile
from agent.reading.html.paragraphs import SENTENCE, letters, paragraphs
from agent.reading.html.tree import HEADINGS, Element, names, text_of

_LONGEST_TEASER = 300  # letters
_SHORTEST_ARTICLE = 500
_HEADING = " or ".join(f"self::{tag}" for tag in HEADINGS)
_SAID = {"comment", "reply", "answer", "message", "ref", "reference", "references", "citation"}


def remove_teasers(body: Element, url: str) -> list[Element]:
    """Returns the elements that held them. Where they outweigh the prose, they are the page, and stay."""
    groups, holders = defaultdict(list), []
    for card in dict.fromkeys(_card(link, url) for link in body.iter("a")):
        if card is not None:
            groups[card.getparent(), card.tag].append(card)
    boxes = [cards for (parent, _), cards in groups.items() if len(cards) > 1 and parent.tag != "ol"]
    inside = {each for cards in boxes for card in cards for each in card.iter()}
    prose = sum(each.unlinked for each in paragraphs(body) if each.is_prose and each.element not in inside)
    boxes = [cards for cards in boxes if prose > max(sum(map(_size, cards)), _SHORTEST_ARTICLE)]
    for cards in boxes:
        box = cards[0].getparent()
        for card in cards:
            card.drop_tree()
        while (outer := box.getparent()) is not None and _size(box) < SENTENCE and box.find(".//h1") is None:
            box.drop_tree()  # its heading is all that is left
            box = outer
        holders.append(box)
    return holders


def _card(link: Element, url: str) -> Element | None:
    """The picture, headline and summary of the story that this link leads to, if it is a headline."""
    href = link.get("href", "#")
    is_elsewhere = urlsplit(absolute(href, url)).netloc not in ("", urlsplit(url).netloc)
    if "#" in href or is_elsewhere or is_profile(href) or href.endswith(".pdf") or not text_of(link):
        return None
    card = link
    while (outer := card.getparent()).tag != "body" and not _has_its_like(card):
        if _size(card := outer) > _LONGEST_TEASER:
            return None
    if card.tag not in ("div", "li", "article", "a", "section", "figure") or _size(card) > _LONGEST_TEASER:
        return None
    headings = link.xpath(f"ancestor::*[{_HEADING}] | .//*[{_HEADING}]")
    is_headline = any(text_of(each) in text_of(link) for each in headings)
    is_pictured = card.xpath("descendant-or-self::a[@href = $href]//img", href=href)
    is_said = (
        names(card) & _SAID or text_of(link).startswith("Re:") or card.xpath(".//pre | .//h1 | ancestor::td")
    )
    return card if (is_headline or is_pictured) and not is_said else None


def _has_its_like(element: Element) -> bool:
    def outline(each: Element) -> list[str]:
        return [each.tag, *(inner.tag for inner in each[:1])]

    beside = [each for each in (element.getprevious(), element.getnext()) if each is not None]
    is_like = any(
        outline(each) == outline(element) and each.xpath("descendant-or-self::a") for each in beside
    )
    return is_like and len(element) > 0 and element.tag not in HEADINGS


def _size(element: Element) -> int:
    return len(letters(element.text_content()))
