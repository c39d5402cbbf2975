"""A web page as a reader gets it, with a note on whatever is missing."""

import re
from dataclasses import replace

from agent.reading.document import Document, with_notes
from agent.reading.html.content import WHOLE_PAGE, keep_content
from agent.reading.html.formulas import write_out_formulas
from agent.reading.html.fragment import read_fragment
from agent.reading.html.links import Links, absolute
from agent.reading.html.lookalikes import give_plain_tags
from agent.reading.html.markdown import markdown
from agent.reading.html.metadata import declarations, described
from agent.reading.html.obstacles import Signs
from agent.reading.html.paragraphs import is_mostly_links
from agent.reading.html.publication import Declared
from agent.reading.html.tree import parse, text_of
from agent.reading.html.unseen import remove_unseen
from agent.reading.walls import Wall, is_wall

_DISCUSSION = re.compile("comment|forum|thread|topic|discuss|question|/issues/|/pull/|/t/", re.I)
_ARTICLE = re.compile("article|blogposting", re.I)
_FORUM = re.compile("forum|qapage|question|discourse|bulletin|[a-z]bb\\b", re.I)


def read_page(markup: str, url: str = "", is_file: bool = False) -> Document:
    tree = parse(markup)
    base = absolute(tree.xpath("string(//base/@href)"), url) or url
    declared = declarations(tree)
    signs = Signs(tree, declared, url, base)
    write_out_formulas(tree)
    give_plain_tags(tree)
    remove_unseen(tree)
    everything = text_of(tree)
    if is_wall("".join(declared["title"]), everything, markup):  # first, or its redirect would be followed
        raise Wall
    signs.refuse_pointer(everything)
    body = tree.find("body")
    wants_comments = is_file or _wants_comments(declared, url)  # a file cannot be asked for again
    cuts = (
        []
        if body is None or url.endswith(WHOLE_PAGE)
        else keep_content(body, url, wants_comments, can_ask_again=not is_file)
    )
    links = Links(url, base, is_index=is_mostly_links(tree))
    text = markdown(tree, links)
    if not text and everything and not signs.has_scripts:  # it was all furniture, so that is the page
        text = read_fragment(markup)
    signs.refuse_wall(text)
    notes = [*signs.notes(text, everything), *cuts, *links.omissions()]
    document = described(with_notes(text, notes), declared)
    return replace(document, is_partial=signs.is_paywalled(text, everything), paper_url=signs.paper_url)


def _wants_comments(declared: Declared, url: str) -> bool:
    """Under an article they are not its words, and often outweigh it. Elsewhere they are the page."""
    kinds = " ".join(
        (*declared["og:type"], *declared["ld:@type"], *declared["itemtype"], *declared["generator"])
    )
    return not _ARTICLE.search(kinds) or bool(_FORUM.search(kinds) or _DISCUSSION.search(url))
