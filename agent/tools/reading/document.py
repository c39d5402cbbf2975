"""What is left of a page or a file once it has been read."""

from dataclasses import dataclass

from agent.errors import ToolError


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    text: str
    date: str = ""  # YYYY-MM-DD, where a page states when it was published


class NeedsBrowser(ToolError):
    """The page exists, but only a browser would be shown its text."""
