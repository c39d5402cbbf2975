"""Finds the posts of a discussion, by what they are called or by their likeness to each other."""

import re
from collections import defaultdict
from collections.abc import Iterator

from agent.reading.html.paragraphs import SENTENCE, Weights, is_mostly_links
from agent.reading.html.tree import Element, names, text_of

_REPLY = {"comment", "reply", "answer"}
_POST = {"post", "message", "msg", "entry", "question"}
WRITER = {"author", "user", "username", "poster", "byline", "avatar"}
_EXCHANGED = re.compile(r"(?:\b|_|accepted|suggested)(question|answer)(?!\S)", re.I)
_ASIDE = "ancestor::*[self::nav or self::aside or self::footer or contains(concat(@class, @id), 'sidebar')]"
_HEADINGS = ".//*[self::h2 or self::h3 or self::h4][not(starts-with(normalize-space(), 'Re:'))]"
_TEASER = f"{_HEADINGS}[.//a[@href][not(contains(@href, '#'))] or ancestor::a]"


def posts(element: Element, weights: Weights) -> Iterator[Element]:
    """`weights` has the elements that hold text outside the article."""
    alike = defaultdict(list)
    for child in element:
        alike[child.tag, *child.get("class", "").split()[:1]].append(child)
    for siblings in alike.values():
        speakers = [each for each in siblings if weights[each]]
        if sum(weights[each] for each in speakers) < SENTENCE / 2:
            continue
        are_shaped_alike = _are_shaped_as_posts(speakers, weights)
        for each in speakers:
            if are_shaped_alike and each.tag == "dd" and each.getprevious() is not None:
                yield each.getprevious()
            if are_shaped_alike or _is_post(each, has_its_like=len(siblings) > 1):
                yield each
            else:
                yield from posts(each, weights)
        if any(names(each) & _REPLY for each in speakers):  # a reply may be nothing but a link
            yield from (each for each in siblings if not weights[each] and names(each) & _REPLY)


def questions_and_answers(body: Element) -> list[Element]:
    """Each is the page's content, however short it is beside the longest."""
    found = {}
    for each in body.iter("div", "article", "section", "li"):
        if label := _EXCHANGED.search(
            " ".join(each.get(name, "") for name in ("class", "itemtype", "itemprop"))
        ):
            found[each] = label[1].lower()
    is_exchange = "answer" in found.values()
    return [each for each in found if is_exchange and not each.xpath(_ASIDE)]


def holds_replies(element: Element) -> bool:
    """Whatever it is called itself: some sites put the comments in a footer or an aside."""
    labelled = element.xpath(".//*[@class][.//p]")
    return sum(bool(_REPLY.intersection(each.get("class").split())) for each in labelled) > 1


def _is_post(element: Element, has_its_like: bool) -> bool:
    labels = names(element)
    if labels & _REPLY and len(element) and element.find(".//h1") is None:
        return True
    if not has_its_like or element.xpath(_TEASER) or element.find(".//h1") is not None:
        return False
    is_signed = any(each.tag == "time" or names(each) & WRITER for each in element.iterdescendants())
    return bool(labels & _POST) or element.tag == "article" or is_signed


def _are_shaped_as_posts(siblings: list[Element], weights: Weights) -> bool:
    """Where classes say nothing: several are built alike, and each has a name beside what was said."""
    outlines = {tuple(child.tag for child in each[:1]) for each in siblings}
    says_something = any(weights[each] >= SENTENCE for each in siblings)
    return len(siblings) > 1 and len(outlines) == 1 and says_something and all(map(_is_signed, siblings))


def _is_signed(element: Element) -> bool:
    if element.tag == "p" or element.xpath(f"{_HEADINGS} | .//h1") or is_mostly_links(element):
        return False
    texts = [text for each in element.itertext() if (text := each.strip())]
    if element.tag == "dd" and element.getprevious() is not None:
        texts.insert(0, text_of(element.getprevious()))
    return len(texts) > 1 and min(len(texts[0]), len(texts[-1])) < SENTENCE
