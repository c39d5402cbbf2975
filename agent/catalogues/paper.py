"""What a catalogue says of a paper, in no catalogue's form."""

import html
import os
import re
from dataclasses import dataclass

from agent.history.records import Record, merged
from agent.history.sources import Version

_BLOCK_TAG = re.compile(r"</?(?:jats:)?(?:p|h\d|title|sec|br)\b[^<>]*>")
_TAG = re.compile(
    r"</?(?:(?:jats|mml):[\w-]+|i|b|u|em|strong|su[bp]|scp|sc|span|italic|bold)(?:\s[^<>]*)?/?>"
)


@dataclass(frozen=True, slots=True)
class Copy:
    """A full text that anyone may read."""

    url: str
    version: Version = ""
    is_jats: bool = False  # at Europe PMC, whose address the user may have changed
    shown_at: str = ""  # the page for people, if `url` is an API's


@dataclass(frozen=True, slots=True)
class Paper:
    record: Record
    abstract: str = ""
    cited_by: int | None = None
    copies: tuple[Copy, ...] = ()  # the best first
    openalex: str = ""  # its id there, such as W2109415576


def combined(*papers: Paper) -> Paper:
    """Several accounts of one paper, the most reliable first."""
    return Paper(
        merged(*(paper.record for paper in papers)),
        max((paper.abstract for paper in papers), key=len),
        max((paper.cited_by for paper in papers if paper.cited_by is not None), default=None),
        tuple({copy.url: copy for paper in papers for copy in paper.copies}.values()),
        next((paper.openalex for paper in papers if paper.openalex), ""),
    )


def plain(marked_up: object) -> str:
    """Titles and abstracts come with tags, some of them escaped. A "<" may also be just that."""
    text = re.sub(r"<(?:jats:)?sup>", "^", html.unescape(str(marked_up or "")))
    return " ".join(_TAG.sub("", _BLOCK_TAG.sub(" ", text)).split())


def base_url(catalogue: str, default: str) -> str:
    return os.environ.get(f"SATCHEL_{catalogue}_URL", "").strip().rstrip("/") or default
