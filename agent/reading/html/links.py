"""Writes a block's links after its words, so that no sentence is broken by an address."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote, unquote, urljoin, urlsplit

from agent.text.addresses import is_web

_MOST_CROSS_REFERENCES = 30  # terms linked into one folder of the page's own site, as on a wiki
_LONGEST_LABEL = 40
_LONGEST_ADDRESS = 500
_A_LINE = 8
_TRACKING = re.compile(r"(?<=[?&])(utm_\w+|fbclid|gclid)=[^&#]*&?")
_WRAPPED = re.compile(r".+(https?://[^&#]+)")  # as by an archive or a share button
_PROFILE = re.compile(
    r"(^|/)(u|users?|members?|memberlist|profiles?|author)(/[^/]+(/[^/]+)?/?$|\?|\.php\?)|/User:"
)
_DATABASE = re.compile(
    r"\W*(cross ?ref|medline|pubmed( central)?|pmc( free article)?|google scholar|scopus|web of science"
    r"|isi|cas|ads|mathscinet)\W*",
    re.I,
)
_IDENTIFIES = re.compile(r"\b10\.\d{4,9}(/|%2F)|pubmed|arxiv", re.I)
_UNSAFE = re.compile(r'[\s<>|"]')


class Link(NamedTuple):
    label: str
    href: str


def absolute(href: str, base: str) -> str:
    """Empty, unless it is a web address."""
    try:
        url = urljoin(base, href.strip())
        has_host = bool(urlsplit(url).netloc)
    except ValueError:
        return ""
    return _UNSAFE.sub(lambda found: quote(found[0]), url) if has_host and is_web(url) else ""


def is_profile(href: str) -> bool:
    return bool(_PROFILE.search(href))


class Links:
    """One document's links. Each address is written once."""

    def __init__(self, url: str = "", base: str = "", is_index: bool = False) -> None:
        self._base = base or url
        self._site = None if is_index else urlsplit(url).netloc
        self._written = {url.partition("#")[0]}
        self._cross_references: Counter[str] = Counter()
        self._left_out: list[str] = []

    def after(self, text: str, links: list[Link]) -> str:
        kept = self._kept(_without_lookups(links))
        if len(kept) == 1 and text.endswith(kept[0].label) and not text.startswith("#"):
            return f"{text} <{kept[0].href}>"
        return f"{text}\n{_line(kept)}" if kept else text

    def lines(self, links: list[Link]) -> list[str]:
        kept = self._kept(links)
        return [_line(kept[start : start + _A_LINE]) for start in range(0, len(kept), _A_LINE)]

    def omissions(self) -> list[str]:
        if not self._left_out:
            return []
        return [
            f"{len(self._left_out)} more links within the site are left out, such as <{self._left_out[0]}>."
        ]

    def _kept(self, links: list[Link]) -> list[Link]:
        return [Link(link.label, url) for link in links if (url := self._address(link))]

    def _address(self, link: Link) -> str:
        url = _TRACKING.sub("", absolute(link.href, self._base)).rstrip("?&")
        if (
            not url
            or link.href.startswith("#")
            or len(url) > _LONGEST_ADDRESS
            or url.rstrip("/") in link.label
        ):
            return ""
        page, wrapped = url.partition("#")[0], _WRAPPED.match(unquote(url))
        if page in self._written or (wrapped and wrapped[1] in self._written):
            return ""
        self._written.add(page)
        parts = urlsplit(url)
        if parts.netloc == self._site and is_profile(url) and " " not in link.label:  # a poster's handle
            return ""
        if (
            parts.netloc == self._site
            and len(link.label) <= _LONGEST_LABEL
            and not parts.path.endswith(".pdf")
        ):
            folder = parts.path.rstrip("/").rpartition("/")[0]
            self._cross_references[folder] += 1
            if self._cross_references[folder] > _MOST_CROSS_REFERENCES:
                self._left_out.append(url)
                return ""
        return url


def _without_lookups(links: list[Link]) -> list[Link]:
    """A reference may be linked to each database that lists it, and one way to it is enough."""
    direct = [link for link in links if not _DATABASE.fullmatch(link.label)]
    if any(_IDENTIFIES.search(link.href) for link in direct):
        return direct
    lookups = (
        link for link in links if _DATABASE.fullmatch(link.label) and "scholar_lookup" not in link.href
    )
    return [*direct, *islice(lookups, 1)]


def _line(links: list[Link]) -> str:
    return "Links: " + "; ".join(f"{_shortened(label)} <{url}>" for label, url in links)


def _shortened(label: str) -> str:
    """The words are in the text above, so their start is enough."""
    return label if len(label) <= _LONGEST_LABEL else label[:_LONGEST_LABEL].rsplit(" ", 1)[0] + "…"
