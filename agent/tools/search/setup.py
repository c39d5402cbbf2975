"""Chooses the search services, and their order, from the setting and the keys that are present."""

import re

from agent.catalogues.lookup import Catalogues
from agent.errors import SatchelError
from agent.network.identity import header_variable
from agent.tools.search.firecrawl import FirecrawlScraper, firecrawl
from agent.tools.search.papers import paper_services
from agent.tools.search.service import Service
from agent.tools.search.web import brave, ddgs, searxng, tavily
from agent.tools.search.web_search import WebSearch
from agent.tools.search.wikipedia import wikipedia

_KEYED = {"brave": brave, "tavily": tavily, "firecrawl": firecrawl}
SEARCH_CHOICES = ("auto", "ddgs", "searxng", *_KEYED, "provider")


def build_search(
    setting: str,
    searxng_url: str | None,
    catalogues: Catalogues | None = None,
    provider: Service | None = None,
) -> WebSearch:
    """`provider` is asked first if it was chosen, and under `auto` once the free search has failed."""
    catalogues = catalogues or Catalogues()
    _key("openalex")  # so that one that cannot be sent is named now
    sources = [*paper_services(catalogues), wikipedia()]
    services = _web_services(setting, (searxng_url or "").strip())
    if provider and setting == "provider":
        services.insert(0, provider)
    elif provider and setting == "auto" and services[-1].name == "ddgs":
        services.append(provider)
    return WebSearch(services, sources, catalogues)


def build_scraper() -> FirecrawlScraper | None:
    key = _key("firecrawl")
    return FirecrawlScraper(key) if key else None


def _web_services(setting: str, searxng_url: str) -> list[Service]:
    """Someone who runs SearXNG keeps queries from the engines that ddgs asks: it is not their fallback."""
    if setting not in SEARCH_CHOICES:
        raise SatchelError(
            f"There is no search service {setting!r}.", f"Use one of {', '.join(SEARCH_CHOICES)}."
        )
    own = [searxng(_checked_url(searxng_url))] if searxng_url else []
    if setting == "searxng":
        if not own:
            raise SatchelError("Searching with searxng needs its address.", "Give it with --searxng-url.")
        return own
    if setting in _KEYED and not _key(setting):
        raise SatchelError(
            f"Searching with {setting} needs a key.", f"Set {setting.upper()}_API_KEY, or use --search auto."
        )
    services = own + [build(key) for name, build in _KEYED.items() if (key := _key(name))]
    if setting == "ddgs" or (setting == "auto" and not own):
        services.append(ddgs())
    return sorted(services, key=lambda service: service.name != setting)


def _checked_url(url: str) -> str:
    if not re.match(r"https?://[^/\s]+", url, re.I):
        raise SatchelError(
            "--searxng-url is not an http or https URL.",
            "Give the whole address, such as http://localhost:8888.",
        )
    return url


def _key(service: str) -> str:
    return header_variable(f"{service.upper()}_API_KEY")
