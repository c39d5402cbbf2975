"""What is left of a page or a file once it has been read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from agent.errors import ToolError
from agent.history.blobs import Image
from agent.history.records import UNKNOWN, Record
from agent.history.sources import Identity, Source
from agent.text.passages import page_starts

# Raise it when the same bytes would give another text or record, so that they are read again.
READER_VERSION = 2
# They are drawn as nothing, but they split a word for a search, and tags can spell a message to a model.
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\U000e0000-\U000e007f]")
_HEADING = re.compile(r"\s*(?:---\n.*?\n---\s*)?# +([^\n]+)", re.S)
_OPENING = 4096  # characters


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    text: str
    date: str = ""  # YYYY-MM-DD, where a page states when it was published
    record: Record = UNKNOWN
    pages: int = 0
    identity: Identity | None = None
    picture: Image | None = None  # if it is one; the text then only says so
    scanned_pages: int = 0  # which can be looked at, but have no text
    is_partial: bool = False  # only the abstract, or what a paywall leaves
    has_body: bool = False  # its format shows that it is a whole paper
    paper_url: str = ""  # the PDF that a paper's own page names
    is_queried: bool = False  # the text only describes a large sheet

    @property
    def page_starts(self) -> tuple[tuple[int, int], ...]:
        return page_starts(self.text)

    def source(self, address: str) -> Source:
        return Source(
            address,
            self.title,
            record=self.record,
            pages=self.pages,
            characters=len(self.text),
            identity=self.identity,
            scanned_pages=self.scanned_pages,
            is_queried=self.is_queried,
        )


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def first_heading(markdown: str) -> str:
    """If the text opens with one."""
    return found[1] if (found := _HEADING.match(markdown[:_OPENING])) else ""


def with_notes(text: str, notes: Iterable[str]) -> str:
    """What is missing is said first, where an excerpt keeps it. Notes alone are no text."""
    heading = "\n".join(f"[Note: {note}]" for note in notes)
    return f"{heading}\n\n{text}" if heading and text.strip() else text


class NeedsBrowser(ToolError):
    """The page exists, but only a browser would be shown its text."""


class Elsewhere(ToolError):
    """The page only points to the one that a browser would show."""

    def __init__(self, message: str, url: str = "") -> None:
        super().__init__(message)
        self.url = url
