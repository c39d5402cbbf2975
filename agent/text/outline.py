"""The sections of a text, from its Markdown headings."""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from agent.text.passages import Pages, Span, page_starts
from agent.text.terms import query_terms, split_words, terms
from agent.text.tokens import count

# A fenced block is matched only to be passed over: a comment in it is no heading.
_HEADING = re.compile(r"^(?:```.*\n(?:(?!```).*\n)*+```|(#{1,6}) +(\S.{0,70}))", re.MULTILINE)
_PAGE_TOP = re.compile(r"^\[Page \d+\]\s*\Z", re.MULTILINE)  # it goes with the heading under it
_BACK_MATTER = re.compile(
    r"[\W\d]*(references?( cited| list)?|bibliography|(works|literature) cited|acknowledge?ments?|funding"
    r"|author(s|s?['’]s?)? (contributions?|details|information)|(competing|conflicts? of) interests?"
    r"|(additional information and )?declarations"
    r"|grant disclosures|external links|further reading|see also|literatur(verzeichnis)?|einzelnachweise"
    r"|weblinks|r[ée]f[ée]renc[ei]a?s|bibliogra(phie|f[ií]a)|参考文献|参考资料|литература|المراجع)\W*",
    re.IGNORECASE,
)
# What a question may call such a section, other than by its title.
_CUES = [
    (re.compile(heading, re.IGNORECASE), re.compile(cue, re.IGNORECASE))
    for heading, cue in (
        ("fund|grant|acknowl|interest", r"\b(fund|financ|sponsor|grant|paid|pay|thank|conflict)"),
        ("refer|biblio", r"\bcit(e|ing|ation)"),
    )
]


class Section(NamedTuple):
    title: str
    level: int
    span: Span  # with its subsections
    path: tuple[str, ...]  # the titles of the sections that hold it, and its own


class Outline:
    def __init__(self, text: str) -> None:
        self._text = text
        self.sections: list[Section] = []
        unfinished: list[int] = []
        for found in (each for each in _HEADING.finditer(text) if each[1]):
            title, level, start = found[2].strip(), len(found[1]), found.start()
            if mark := _PAGE_TOP.search(text, max(start - 20, 0), start):
                start = mark.start()
            while unfinished and (last := self.sections[unfinished[-1]]).level >= level:
                self.sections[unfinished.pop()] = last._replace(span=Span(last.span.start, start))
            path = (*(self.sections[index].title for index in unfinished), title)
            unfinished.append(len(self.sections))
            self.sections.append(Section(title, level, Span(start, len(text)), path))
        self._has_title = sum(len(section.path) == 1 for section in self.sections) == 1

    def heading(self, passage: Span) -> str:
        """Such as "Methods > Data". The title of the whole text would tell no passage from another."""
        path = self.path(passage)
        return " > ".join(path[self._has_title :][-2:] or path)

    def path(self, passage: Span) -> tuple[str, ...]:
        """The titles above a passage. It goes by the middle, since a passage may begin with headings."""
        before = bisect_right(self.sections, sum(passage) // 2, key=lambda section: section.span.start)
        return self.sections[before - 1].path if before else ()

    def is_padding(self, passage: Span, query: str = "") -> bool:
        """Reference lists, thanks and declarations, unless the query is about them.

        They are full of the subject's words, and silent about it.
        """
        title = "".join(self.path(passage)[-1:])
        return bool(_BACK_MATTER.fullmatch(title)) and not _is_asked_for(title, query)

    def find(self, asked: str) -> Section | None:
        """The section of that title, or else the first whose title holds it. Case and accents are free."""
        wanted = _plain(asked.partition(" @")[0])
        titles = [(_plain(section.title), section) for section in self.sections if wanted.strip()]
        exact = (section for title, section in titles if title == wanted)
        return next(exact, None) or next((each for title, each in titles if wanted.rstrip() in title), None)

    def line(self, limit: int) -> str:
        """Titles with their places, in `limit` tokens. Deeper levels go first, and then every other title."""
        pages, sections = Pages(page_starts(self._text), len(self._text)), self.sections[self._has_title :]

        def label(section: Section) -> str:
            page = pages.at(section.span.start)
            return f"{section.title} p.{page}" if page else f"{section.title} @{section.span.start}"

        while len(sections) > 1:
            if len(sections) < limit and count(line := "; ".join(map(label, sections))) <= limit:
                return line
            deepest = max(section.level for section in sections)
            upper = [section for section in sections if section.level < deepest]
            sections = upper if len(upper) > 3 else sections[::2]
        return ""


@lru_cache(maxsize=64)
def _is_asked_for(title: str, query: str) -> bool:
    if any(heading.search(title) and cue.search(query) for heading, cue in _CUES):
        return True
    return not set(query_terms(query)).isdisjoint(terms(title))


def _plain(title: str) -> str:
    words, runs = split_words(title)
    return f" {' '.join(words + runs)} "
