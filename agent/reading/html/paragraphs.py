"""Measures where a page's text is, and how much of it is links."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent.reading.html.tree import BLOCKS, Element

SENTENCE = 40  # letters
_NOT_LETTERS = re.compile(r"[\W_]+")

Weights = Counter[Element]


class Paragraph(NamedTuple):
    """The text of a block, apart from that of the blocks within it."""

    element: Element
    letters: str
    linked: int

    @property
    def unlinked(self) -> int:
        return len(self.letters) - self.linked

    @property
    def is_prose(self) -> bool:
        return self.unlinked >= max(SENTENCE, self.linked)


def paragraphs(block: Element, is_link: bool = False) -> Iterator[Paragraph]:
    texts: list[tuple[str, bool]] = []
    inner: list[tuple[Element, bool]] = []

    def gather(element: Element, is_link: bool) -> None:
        texts.append((element.text or "", is_link))
        for child in element:
            if child.tag in BLOCKS:
                inner.append((child, is_link))
            else:
                gather(child, is_link or (child.tag == "a" and "href" in child.attrib))
            texts.append((child.tail or "", is_link))

    gather(block, is_link)
    if own := letters("".join(text for text, _ in texts)):
        yield Paragraph(block, own, len(letters("".join(text for text, linked in texts if linked))))
    for each in inner:
        yield from paragraphs(*each)


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


def weigh(some: Iterable[Paragraph]) -> Weights:
    """How many of their unlinked letters each element holds."""
    weights: Weights = Counter()
    for each in some:
        for element in (each.element, *each.element.iterancestors()):
            weights[element] += each.unlinked
    return weights


def is_mostly_links(element: Element) -> bool:
    return sum(each.linked - each.unlinked for each in paragraphs(element)) > 0
