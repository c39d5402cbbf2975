"""How much of a stored text the model asks for. `recall` and `search_docs` take the same arguments for it."""

import re
from dataclasses import dataclass
from typing import Self

from agent.errors import ToolError
from agent.history.messages import Json
from agent.retrieval.layout import StoredText
from agent.text.passages import Span

PART_PROPERTIES: Json = {
    "section": {"type": "string", "description": "From its outline"},
    "pages": {"type": "string", "description": "Like 3-5"},
    "offset": {"type": "integer", "description": "Start here"},
    "full": {"type": "boolean", "description": "All of it"},
}
_PAGES = re.compile(r"(\d{1,6})(?:\s*(-|–|—|\.\.|to)\s*(\d{1,6})?)?")
_LAST_PAGE = 10**6


@dataclass(frozen=True, slots=True)
class Selection:
    query: str = ""
    section: str = ""
    pages: str = ""
    offset: int | None = None
    full: bool = False

    @classmethod
    def of(cls, arguments: Json) -> Self:
        query, section, pages = (
            str(arguments.get(name) or "").strip() for name in ("query", "section", "pages")
        )
        offset = arguments.get("offset")
        return cls(
            query, section, pages, None if offset is None else int(offset), bool(arguments.get("full"))
        )

    @property
    def is_whole(self) -> bool:
        """Whether the model has chosen the length itself."""
        return bool(self.full or self.section or self.pages)

    @property
    def is_search(self) -> bool:
        """Some models fill in every argument, so offset 0 does not overrule a query."""
        return bool(self.query) and not self.offset and not self.is_whole

    def spans(self, stored: StoredText) -> list[Span]:
        length, start = len(stored.text), self.offset or 0
        if not 0 <= start < max(length, 1):
            raise ToolError(f"Offset {start} is outside {stored.name}, which has {length} characters.")
        if self.section:
            spans = [self._section(stored)]
        else:
            spans = self._pages(stored) if self.pages else [Span(0, length)]
        return [Span(max(each.start, start), each.end) for each in spans if each.end > start] or spans

    def _section(self, stored: StoredText) -> Span:
        if section := stored.outline.find(self.section):
            return section.span
        titles = stored.outline.line(300)
        remedy = f"Its outline: {titles}" if titles else "It has no outline: give a query, or full."
        raise ToolError(f"{stored.name} has no section {self.section[:80]!r}. {remedy}")

    def _pages(self, stored: StoredText) -> list[Span]:
        if not (last_page := stored.pages.at(len(stored.text))):
            raise ToolError(f"{stored.name} has no pages. Give a query, a section, an offset, or full.")
        spans: list[Span] = []
        ranges = [
            sorted((int(first), int(last or (_LAST_PAGE if dash else first))))
            for first, dash, last in _PAGES.findall(self.pages)
        ]
        for span in filter(None, (stored.pages.span(*each) for each in sorted(ranges))):
            if spans and span.start <= spans[-1].end:
                spans[-1] = Span(spans[-1].start, max(span.end, spans[-1].end))
            else:
                spans.append(span)
        if not spans:
            raise ToolError(f"{stored.name} has pages 1-{last_page}, and not {self.pages[:40]!r}.")
        return spans
