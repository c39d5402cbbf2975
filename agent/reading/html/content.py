"""Cuts a page down to its content.

Trafilatura is good at finding an article, but drops much of what is in it, and all that is not one. So it
only says where the article is. Everything there stays unless it is furniture, and so does a discussion.
"""

import re

import trafilatura

from agent.reading.html.furniture import remove_furniture
from agent.reading.html.grid import is_table_of_data
from agent.reading.html.paragraphs import SENTENCE, Paragraph, Weights, letters, paragraphs, weigh
from agent.reading.html.posts import posts, questions_and_answers
from agent.reading.html.teasers import remove_teasers
from agent.reading.html.tree import BLOCKS, HEADINGS, Element, text_of

_MOST_PARAGRAPHS = 5000  # beyond which trafilatura is slow, and the surround hardly matters
_FULL_ARTICLE = 1000  # letters
_FEW_COMMENTS = 1000  # letters, which cost less to send than to ask for
_WORTH_A_NOTE = 100
_NOTICE = re.compile(r"\b(retract(ed|ion)|correction|erratum|withdrawn|expression of concern)\b", re.I)
WHOLE_PAGE = "#all"


def keep_content(body: Element, url: str, wants_comments: bool, can_ask_again: bool) -> list[str]:
    """Returns notes on what was cut that a reader might miss."""
    held_teasers = remove_teasers(body, url)
    exchange = questions_and_answers(body)
    found = _found_by_trafilatura(body)
    weights = weigh(found)
    article = _holder(body, weights, share=0.9)
    in_article = [each for each in paragraphs(article) if each.is_prose] if article is not body else []
    notices = [each.element for each in paragraphs(body) if _is_notice(each)]
    said_in_exchange = [each for post in exchange for each in post.iter("p")]
    remove_furniture(body, weights, article, spared=[*notices, *exchange, *said_in_exchange])

    inside = set(article.iter())
    rest = [each for each in paragraphs(body) if each.element not in inside]
    said = weigh(each for each in rest if each.unlinked > each.linked and each.element.tag not in HEADINGS)
    replies = list(posts(body, said))
    in_replies = {element for reply in replies for element in reply.iter()}
    prose = [each for each in rest if each.is_prose and each.element not in in_replies]

    kept = {article, *notices, *exchange, *(each.element for each in found), *body.xpath("(.//h1)[1]")}
    kept |= {*filter(is_table_of_data, body.iter("table")), *body.xpath(".//*[contains(@class, 'infobox')]")}
    notes = []
    if (
        wants_comments
        or weights[article] < _FULL_ARTICLE
        or sum(said[each] for each in replies) < _FEW_COMMENTS
    ):
        kept.update(replies)
    elif replies:
        notes.append("Readers' comments are left out. To read them, fetch this address with #comments added.")
    if sum(each.unlinked for each in prose if not weights[each.element]) > weights[body] / 2:
        kept.add(_holder(body, weigh([*found, *prose]), share=1))  # it is not one article
    _remove_all_but(body, kept)

    _remove_closing_headings(body)

    remaining = set(body.iter())
    lost = [each for each in (*in_article, *prose) if each.element not in remaining]
    remedy = f" To read it, fetch this address with {WHOLE_PAGE} added." if can_ask_again else ""
    if sum(each.unlinked for each in lost) >= min(_WORTH_A_NOTE, weights[body] / 5 + SENTENCE):
        example = text_of(max(lost, key=lambda each: each.unlinked).element)[:60]
        notes.append(f"Text beside the main text is left out, such as “{example}…”.{remedy}")
    elif inside.intersection(held_teasers):
        notes.append(f"A list of the site's other pages is left out.{remedy}")
    return notes


def _is_notice(paragraph: Paragraph) -> bool:
    """That a work was retracted or corrected is said in a banner, and matters more than the work."""
    is_sentence = SENTENCE / 2 < paragraph.unlinked < _FULL_ARTICLE and paragraph.unlinked > paragraph.linked
    return is_sentence and bool(_NOTICE.search(paragraph.element.text_content()[:200]))


def _found_by_trafilatura(body: Element) -> list[Paragraph]:
    every = list(paragraphs(body))
    if len(every) > _MOST_PARAGRAPHS:
        return every
    text = letters(trafilatura.extract(body.getparent(), include_comments=False) or "")
    long_enough = (each for each in every if each.unlinked >= SENTENCE / 2)
    found = [each for each in long_enough if each.letters[:80] in text or each.letters[-80:] in text]
    if sum(each.unlinked for each in found) < _FULL_ARTICLE / 2:  # for want of an article, it takes anything
        return [each for each in found if not each.element.xpath("ancestor-or-self::footer | ancestor::nav")]
    return found


def _holder(body: Element, weights: Weights, share: float) -> Element:
    """The innermost section that holds that share of the weight."""
    enough = max(share * weights[body], 1)
    element = section = body
    while (element := next((each for each in element if weights[each] >= enough), None)) is not None:
        if element.tag in ("div", "article", "main", "section", "td") and len(element) > 1:
            section = element
    return section


def _remove_closing_headings(body: Element) -> None:
    """Such as "Tags" or "Related", once what they headed is gone."""
    every = list(paragraphs(body))
    if any(each.is_prose for each in every):
        while (last := every.pop()).element.tag in HEADINGS and len(last.letters) < SENTENCE / 2:
            last.element.drop_tree()


def _remove_all_but(body: Element, kept: set[Element]) -> None:
    leading_there = {ancestor for each in kept for ancestor in each.iterancestors()}
    waiting = [] if body in kept else list(body)
    while waiting:
        if (element := waiting.pop()) in kept:
            continue
        if element in leading_there:
            waiting += element
        elif (element.tag in BLOCKS and element.tag != "hr") or not _is_in_a_sentence(element):
            element.drop_tree()


def _is_in_a_sentence(element: Element) -> bool:
    """Text that stands loose beside what is kept stays too, and must not lose its bold or linked words."""
    neighbours = (element, element.getprevious(), element.getnext())
    return any(each is not None and (each.tail or "").strip() for each in neighbours)
