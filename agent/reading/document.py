"""What is left of a page or a file once it has been read."""

from collections.abc import Iterable
from dataclasses import dataclass

from agent.errors import ToolError
from agent.history.sources import Source


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    text: str
    date: str = ""  # YYYY-MM-DD, where a page states when it was published
    authors: tuple[str, ...] = ()
    year: int | None = None
    doi: str = ""
    pages: int = 0

    def source(self, address: str) -> Source:
        return Source(address, self.title, True, self.authors, self.year, self.doi, self.pages)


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
