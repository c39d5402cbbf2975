"""The main text of a web page, as Markdown."""

import re
from functools import partial

import trafilatura

from agent.tools.reading.document import Document, NeedsBrowser

_SCRIPT = re.compile(r"<(no)?script\b", re.I)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(enable|turn on|requires?|without|activate)\W+(\w+\W+){0,2}(javascript|js)\b"
    r"|javascript\W+(\w+\W+){0,3}(enabled|disabled|required)|^\W*loading\b[^.]{0,30}\W*$",
    re.I,
)
_SHORT = 400  # characters


def read_html(markup: str) -> Document:
    # Trafilatura takes a bare fragment for something other than HTML.
    tree = trafilatura.load_html(markup)
    if tree is None:
        tree = trafilatura.load_html(f"<html><body>{markup}</body></html>")
    if tree is None:
        return Document("", "")
    # The extensive search makes a date out of any year on the page, such as the copyright's.
    about = trafilatura.extract_metadata(tree, extensive=False)
    to_markdown = partial(trafilatura.extract, tree, output_format="markdown", include_comments=False)
    text = to_markdown() or ""
    if len(text) <= _SHORT and tree.xpath("//table | //pre"):
        # On finding little, trafilatura falls back on bare text, unless it is told to be precise.
        text = to_markdown(favor_precision=True) or text
    if _SCRIPT.search(markup) and _is_placeholder(text):
        raise NeedsBrowser("The page needs JavaScript to show its text.")
    return Document(about.title or "", text, about.date or "")


def _is_placeholder(text: str) -> bool:
    """A long text that mentions JavaScript is about it."""
    return not text.strip() or (len(text) <= _SHORT and bool(_ASKS_FOR_SCRIPTS.search(text)))
