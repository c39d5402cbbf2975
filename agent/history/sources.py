"""Where a result's text came from. The fields are the stored format, as in entries.py."""

import hashlib
from dataclasses import dataclass, replace
from typing import Literal, Self

from agent.history.records import UNKNOWN, Record, merged

# What was read of a paper: the publisher's, the accepted manuscript, a preprint, or only the abstract.
Version = Literal["", "published", "accepted", "preprint", "abstract"]


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@dataclass(frozen=True, slots=True)
class Identity:
    """Names a text outside any conversation: the same bytes and the same reader give the same text."""

    hash: str  # of the bytes that were read, and so the name of their blob, if they were kept
    reader: int  # the version of the reader


@dataclass(frozen=True, slots=True)
class Source:
    url: str  # a web address, or the path of a document within the --docs folder
    title: str = ""  # what it is called on screen: the work's title, or else perhaps a file's name
    read: bool = True  # False for a hit that was only listed in search results
    record: Record = UNKNOWN
    pages: int = 0  # of a PDF
    characters: int = 0  # the length of its whole text
    identity: Identity | None = None  # unknown for a hit, and for what another program read
    scanned_pages: int = 0  # of its pages, those that can be looked at but have no text
    version: Version = ""
    behind: tuple[str, ...] | None = None  # for a kept answer, which is no source itself: those that it cited
    viewed: tuple[int, ...] = ()  # for a kept answer: the pages of those that it read as images
    is_queried: bool = False  # the result holds a sheet's description or a query's rows, and not the sheet

    def described(self, *records: Record) -> Self:
        """With what those records add to its own, or know better."""
        record = merged(self.record, *records)
        return replace(self, record=record, title=record.title or self.title)
