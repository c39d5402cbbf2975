"""Picks the hits out of a reply for which the provider searched the web."""

from collections.abc import Iterable, Sequence

from agent.history.messages import Json
from agent.providers.base import HostedSearch


def anthropic_search(blocks: Iterable[Json], citations: Sequence[Json], billed: int | None) -> HostedSearch:
    """A result's own text is encrypted. What the reply cites of it is not."""
    outcomes = [block.get("content") for block in blocks if block["type"] == "web_search_tool_result"]
    results = [each for outcome in outcomes if isinstance(outcome, list) for each in outcome]
    faults = [str(outcome.get("error_code")) for outcome in outcomes if isinstance(outcome, dict)]
    count = len(outcomes) - len(faults) if billed is None else billed
    return HostedSearch(count, _pages([*results, *citations], "cited_text"), "".join(faults[:1]))


def openai_search(items: Sequence[Json]) -> HostedSearch:
    """Its bill does not count searches."""
    calls = [item for item in items if item["type"] == "web_search_call"]
    parts = (part for item in items if item["type"] == "message" for part in item.get("content") or ())
    found = [
        *(each for call in calls for each in call.get("results") or ()),
        *(each for part in parts for each in part.get("annotations") or ()),
        *(each for call in calls for each in (call.get("action") or {}).get("sources") or ()),
    ]
    fault = "failed" if any(call.get("status") == "failed" for call in calls) else ""
    return HostedSearch(len(calls), _pages(found, "snippet"), fault)


def _pages(mentions: Iterable[Json], snippet: str) -> tuple[tuple[str, str, str], ...]:
    """Each address once, with the first title and the first snippet that came with it."""
    pages: dict[str, tuple[str, str, str]] = {}
    for each in mentions:
        url = str(each.get("url") or "").removesuffix("?utm_source=openai")
        title, _, text = pages.get(url, ("", url, ""))
        pages[url] = title or str(each.get("title") or ""), url, text or str(each.get(snippet) or "")
    return tuple(page for url, page in pages.items() if url)
