"""How captions, list items and numbered headings begin, and how sentences end."""

import re
from typing import Literal

from agent.text.passages import FIGURE_CAPTION, TABLE_CAPTION

CAPTION = re.compile(
    r"(tab(le|elle|leau|la|\.)|fig(ure|ura|\.)?|abb(ildung|\.)|таблица|[表图図]) ?[A-Z]?(\d|[IVX]+\b)", re.I
)
LIST_MARK = re.compile(r"[^\w]|[\[(]?(\d{1,3}|[a-z]|[ivx]+)[\]).]|\[\w+\]|\^\S+|o")
LIST_ITEM = re.compile(r"[•◦▪■●‣∙] ?|(\[\d{1,3}\]|\(?\d{1,3}[.)]|[-–*]|\^\w) ")
SECTION_NUMBER = re.compile(r"(\d{1,2}|[A-Z](?=\.)|[IVX]+(?=\.))((?:\.\d{1,2})*)\.? +(?=[^\W\d])")
OPENING_SECTION = re.compile(r"[\W\d]*(abstract|a b s t r|introduction|summary|contents|background)\b", re.I)
SENTENCE_END = re.compile(r"[.!?:。！？؟][\"'”’)\]]*(\^\S+)?$")
DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]*[^\s\"<>.,;:)\]]")


def caption_kind(text: str) -> Literal["table", "figure"] | None:
    """A sentence may begin as a caption does: "Table 3 shows"."""
    if TABLE_CAPTION.match(text):
        return "table"
    return "figure" if FIGURE_CAPTION.match(text) else None


def letters_of(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
