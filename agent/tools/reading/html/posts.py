"""Finds the posts of a discussion, by what they are called or by their likeness to each other."""

from collections import defaultdict
from collections.abc import Iterator

from agent.tools.reading.html.paragraphs import SENTENCE, Weights, is_mostly_links
from agent.tools.reading.html.tree import Element, names, text_of

_REPLY = {"comment", "reply", "answer"}
_POST = {"post", "message", "msg", "entry", "question"}
WRITER = {"author", "user", "username", "poster", "byline", "avatar"}
_HEADED = ".//h1 | .//h2 | .//h3 | .//h4"
_TEASER = ".//*[self::h2 or self::h3 or self::h4][.//a[@href][not(contains(@href, '#'))] or ancestor::a]"


def posts(element: Element, weights: Weights) -> Iterator[Element]:
    """`weights` has the elements that hold text outside the article."""
    alike = defaultdict(list)
    for child in element:
        alike[child.tag, *child.get("class", "").split()[:1]].append(child)
    for siblings in alike.values():
        speakers = [each for each in siblings if weights[each]]
        if sum(weights[each] for each in speakers) < SENTENCE / 2:
            continue
        for each in speakers:
            if _is_post(each, has_its_like=len(siblings) > 1) or (
                len(speakers) > 1 and _has_a_posts_shape(each)
            ):
                yield each
            else:
                yield from posts(each, weights)


def _is_post(element: Element, has_its_like: bool) -> bool:
    labels = names(element)
    if labels & _REPLY and len(element) and element.find(".//h1") is None:
        return True
    if not has_its_like or element.xpath(_TEASER) or element.find(".//h1") is not None:
        return False
    is_signed = any(each.tag == "time" or names(each) & WRITER for each in element.iterdescendants())
    return bool(labels & _POST) or element.tag == "article" or is_signed


def _has_a_posts_shape(element: Element) -> bool:
    """Where classes are generated and say nothing: a name, and then what was said."""
    if not element.get("class") or len(element) < 2 or element.xpath(_HEADED):
        return False
    return 0 < len(text_of(element[0])) < SENTENCE and not is_mostly_links(element)
