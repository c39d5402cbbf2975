"""A web page as a reader gets it, with a note on whatever is missing."""

import re

from agent.tools.reading.document import Document, with_notes
from agent.tools.reading.html.content import keep_content
from agent.tools.reading.html.formulas import write_out_formulas
from agent.tools.reading.html.links import Links, absolute
from agent.tools.reading.html.markdown import markdown
from agent.tools.reading.html.metadata import Declared, declarations, described
from agent.tools.reading.html.obstacles import Signs
from agent.tools.reading.html.paragraphs import is_mostly_links
from agent.tools.reading.html.tree import parse, text_of
from agent.tools.reading.html.unseen import remove_unseen

_DISCUSSION = re.compile("comment|forum|thread|topic|discuss|question|/issues/|/pull/", re.I)


def read_page(markup: str, url: str = "") -> Document:
    tree = parse(markup)
    base = absolute(tree.xpath("string(//base/@href)"), url) or url
    declared = declarations(tree)
    signs = Signs(tree, declared, url, base)
    write_out_formulas(tree)
    remove_unseen(tree)
    everything = text_of(tree)
    signs.refuse_pointer(everything)
    body = tree.find("body")
    cuts = [] if body is None else keep_content(body, wants_comments=_wants_comments(declared, url))
    links = Links(url, base, is_index=is_mostly_links(tree))
    text = markdown(tree, links)
    signs.refuse_wall(text)
    return described(with_notes(text, [*signs.notes(text, everything), *cuts, *links.omissions()]), declared)


def _wants_comments(declared: Declared, url: str) -> bool:
    """Under an article they are not its words, and often outweigh it. Elsewhere they are the page."""
    kinds = " ".join((*declared["og:type"], *declared["ld:@type"])).lower()
    is_article = ("article" in kinds or "blogposting" in kinds) and not re.search(
        "forum|qapage|question", kinds
    )
    return not is_article or not url or bool(_DISCUSSION.search(url))
