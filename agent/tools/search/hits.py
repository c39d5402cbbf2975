"""Search results, in no service's form, and how the model is shown them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from agent.history.messages import Json
from agent.history.records import UNKNOWN, Record

MOST_HITS = 8
_LONGEST_TITLE = 160
_LONGEST_SNIPPET = 280
_LONGEST_FACTS = 600
_WEB_URL = re.compile(r"https?://(?:www\.)?([^/?#\s]+)([^?#]*)(?:\?([^#]*))?", re.I)
_TRACKING = ("utm_", "gclid=", "fbclid=", "msclkid=")


@dataclass(frozen=True, slots=True)
class Hit:
    title: str
    url: str
    snippet: str
    facts: str = ""  # of a paper: its notices, authors, venue and so on
    record: Record = UNKNOWN


def hits_from(records: Iterable[Json], *, snippet: str, url: str = "url") -> list[Hit]:
    """`snippet` and `url` name the fields that hold them. Any field may be null or absent."""
    rows = ([str(record.get(field) or "") for field in ("title", url, snippet)] for record in records)
    return [Hit(title, address, text) for title, address, text in rows]


def compact(hits: Iterable[Hit]) -> list[Hit]:
    """The best few, each page once, each field on one short line."""
    pages: dict[tuple[str, ...], Hit] = {}
    for hit in hits:
        url = re.sub(r"\s", "%20", hit.url.strip())
        if parts := _WEB_URL.match(url):
            kept = sorted(
                pair for pair in (parts[3] or "").split("&") if pair and not pair.startswith(_TRACKING)
            )
            page = (parts[1].lower(), unquote(parts[2]).rstrip("/"), *kept)
            title = _shortened(hit.title, _LONGEST_TITLE) or parts[1]
            snippet, facts = _shortened(hit.snippet, _LONGEST_SNIPPET), _shortened(hit.facts, _LONGEST_FACTS)
            pages.setdefault(page, Hit(title, url, snippet, facts, hit.record))
    return list(pages.values())[:MOST_HITS]


def listed(hits: Iterable[Hit]) -> str:
    return "\n\n".join(
        "\n".join(filter(None, (f"{n}. {hit.title}", hit.url, hit.facts, hit.snippet)))
        for n, hit in enumerate(hits, 1)
    )


def _shortened(text: str, longest: int) -> str:
    line = " ".join(text.replace("\0", "").encode(errors="ignore").decode().split())
    # A figure cut in two would read as another figure.
    return line if len(line) <= longest else re.sub(r" \S{0,30}$", "", line[:longest]) + "…"
