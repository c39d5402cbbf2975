"""`--fetch given`: an address that the model makes up can leak what it has read, so it needs consent."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Literal
from urllib.parse import unquote, unquote_plus, urlsplit

from agent.catalogues.identifiers import Identifier, identifier_in, identifier_named
from agent.history.entries import ATTACH, Interjection, Question, Reply, Result
from agent.history.log import Log
from agent.history.messages import ToolCall
from agent.sources.origin import argument
from agent.text.addresses import citables, identifiers, is_web, same_source
from agent.tools.base import Traits
from agent.tools.consent import Consent, Proposal
from agent.tools.fetch.addresses import AddressGuard
from agent.tools.fetch.fetch_page import FetchPage

Origin = Literal["typed", "found", "linked"]
MOST_LINKS = 5  # to one site: a choice among a page's links can spell out a secret too
_FETCH = FetchPage.schema.name
_ARXIV = re.compile(r"(?:www\.|export\.)?arxiv\.org")
_WIKIPEDIA = re.compile(r"[a-z-]{2,12}(?:\.m)?\.wikipedia\.org")
_ARTICLE = re.compile(r"/wiki/(?:[^:\\]|:[_ ])+")  # a prefix such as google: would redirect elsewhere
_BRACKETED = re.compile(r"<(https?://[^\s<>]+)>")  # as a page's links are written
_TYPED = re.compile(
    r"https?://\S*[\w/=]|(?<![\w@./-])(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?(?:/\S*[\w/])?", re.IGNORECASE
)
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?")
_FILE_ENDING = re.compile(r"[^/]*\.(md|py|sh|rs|zip|mov)", re.IGNORECASE)


class Gate:
    """For one conversation and its workers."""

    def __init__(
        self, log: Log, traits: Callable[[], Mapping[str, Traits]], guard: AddressGuard, consent: Consent
    ) -> None:
        self._log, self._traits, self._guard, self._consent = log, traits, guard, consent
        self._followed: Counter[str] | None = None  # links, by site
        self._counting = asyncio.Lock()

    async def permit(self, url: str, *, may_ask: bool) -> str:
        """The address as it was given, since another spelling of it could carry something too."""
        is_online, (host, port) = self._log.access.search != "off", _host(url)
        if self._guard.allows(host, port) or (is_online and _is_public_name(url)):
            return url
        async with self._counting:
            log = self._log.snapshot()
            origin, given = await asyncio.to_thread(self._find, log, url)
            if origin == "linked" and _holds_own_material(log, self._traits()):
                if self._followed is None:
                    self._followed = await asyncio.to_thread(self._links_followed, log)
                self._followed[_site(host)] += 1
                origin = origin if self._followed[_site(host)] <= MOST_LINKS else None
        if origin is None:
            await self._consent.require(
                _proposal(given or url, host, bool(given), is_online), may_ask=may_ask
            )
        return given or url

    def may_look_up(self, identifier: Identifier) -> bool:
        """With --search off, the catalogues hear only of what the user typed."""
        return self._log.access.search != "off" or identifier in map(identifier_named, _typed(self._log))

    def _links_followed(self, log: Log) -> Counter[str]:
        fetches = (each for each in _results(log) if each.call.name == _FETCH and each.halt != "not_run")
        urls = (url for each in fetches if not _is_public_name(url := argument(each, "url")))
        return Counter(_site(_host(url)[0]) for url in urls if self._find(log, url)[0] == "linked")

    def _find(self, log: Log, url: str) -> tuple[Origin | None, str]:
        key, is_online = same_source(url), log.access.search != "off"
        typed = {same_source(each): each for each in _typed(log)}
        if key in typed:
            return "typed", url if url.partition("://")[2] == typed[key] else _whole(typed[key])
        linked, traits = "", self._traits()
        for result in _giving(log, url, traits):
            # A page or a search can repeat only what its own call sent.
            is_web_tool = result.call.name in traits and traits[result.call.name].is_shared
            sent = _sent(result.call) if is_web_tool else ""
            hits = (each.url for each in result.sources if not each.read and is_web_tool and is_online)
            for hit in hits:
                if same_source(hit) == key and not _repeats(hit, sent):
                    return "found", hit
            is_typed_page = result.call.name == _FETCH and same_source(argument(result, "url")) in typed
            if not linked and (is_online or is_typed_page):
                links = (each for each in _links(result) if same_source(each) == key)
                linked = next((each for each in links if _bare(each).partition("/")[0] not in sent), "")
        return ("linked", _whole(linked)) if linked else (None, "")


def _giving(log: Log, url: str, traits: Mapping[str, Traits]) -> Iterator[Result]:
    """An unknown tool may have kept, or built up, whatever the model has said of that host."""
    host, has_said_host = _host(url)[0], False
    for each in (log, *log.workers.values()):
        for entry in each.entries:
            if isinstance(entry, Reply):
                calls = (call for call in entry.message.calls if call.name != _FETCH)
                has_said_host |= any(host in _sent(call) for call in calls)
            elif isinstance(entry, Result) and entry.is_evidence and not entry.is_error:
                known = traits.get(entry.call.name)
                if entry.call.name == ATTACH or (known.gives_links if known else not has_said_host):
                    yield entry


def _is_public_name(url: str) -> bool:
    """A paper's identifier, which goes only to the catalogues, or a page of arXiv or Wikipedia."""
    host, address = _host(url)[0], url.partition("#")[0]
    if not host or "?" in unquote(address):
        return False
    if _WIKIPEDIA.fullmatch(host):
        return bool(_ARTICLE.fullmatch(unquote(urlsplit(_whole(address)).path)))
    return bool(identifier_named(url) or (_ARXIV.fullmatch(host) and identifier_in(url)))


def _host(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit(_whole(url))
        return (parts.hostname or "").encode("idna").decode(), parts.port or (
            443 if parts.scheme == "https" else 80
        )
    except ValueError:
        return "", 0


def _site(host: str) -> str:
    """Whoever has a domain has all its subdomains. One such as co.uk is nobody's."""
    labels = host.split(".")
    is_shared = (
        len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in ("ac", "co", "com", "edu", "gov", "org")
    )
    return ".".join(labels[-3 if is_shared else -2 :])


def _whole(address: str) -> str:
    return address if is_web(address) or address.startswith("10.") else f"https://{address}"


def _results(log: Log) -> Iterator[Result]:
    """Those that were taken back too: what they sent has left."""
    entries = (entry for each in (log, *log.workers.values()) for entry in each.entries)
    return (entry for entry in entries if isinstance(entry, Result))


def _typed(log: Log) -> Iterator[str]:
    """A worker's question holds its task, which the lead wrote."""
    texts = [entry.text for entry in log.entries if isinstance(entry, Question)]
    texts += [task.text for turn in log.turns for task in turn.tasks if task.origin == "added"]
    entries = (entry for each in (log, *log.workers.values()) for entry in each.entries)
    texts += [entry.text for entry in entries if isinstance(entry, Interjection) and entry.speaker == "user"]
    for text in texts:
        yield from (each for each in _TYPED.findall(text[:20_000]) if not _FILE_ENDING.fullmatch(each))
        yield from (span.of(text) for span in citables(text))
        yield from (each.url for span in identifiers(text) if (each := identifier_named(span.of(text))))


def _links(result: Result) -> Iterator[str]:
    text = result.text
    for part in [text] if result.quotes is None else [text[each.start : each.end] for each in result.quotes]:
        yield from _BRACKETED.findall(part)
        yield from (span.of(part) for span in citables(part))


def _sent(call: ToolCall) -> str:
    """What the model put into a call. Of a fetch, only what follows the host leaves as its own words."""
    arguments = call.parsed() or {}
    if call.name == _FETCH:
        return re.sub(r"^[^/?#]*", "", _bare(str(arguments.get("url"))))
    return _bare(str(list(arguments.values()) or call.arguments))


def _repeats(hit: str, query: str) -> bool:
    """To name a site, or to search within a part of one, is not to write an address."""
    address = _bare(hit).rstrip("/")
    return address != _site(_host(hit)[0]) and address in re.sub(r"\bsite:\S+", "", query)


def _bare(text: str) -> str:
    return _SCHEME.sub("", unquote_plus(unquote(text)).strip().lower())


def _holds_own_material(log: Log, traits: Mapping[str, Traits]) -> bool:
    """Anything but what came from the web."""
    results = [each for each in _results(log) if each.is_evidence and not each.is_error]
    read = (each.call.name for each in results)
    has_seen_own = any(each.images and not is_web(each.sources[0].url) for each in results if each.sources)
    return has_seen_own or any(
        name not in traits or not (traits[name].is_shared or traits[name].shows_images) for name in read
    )


def _proposal(url: str, host: str, is_link: bool, is_online: bool) -> Proposal:
    if is_link:
        why = f"The model has followed {MOST_LINKS} links to this site, and has read your own material."
        refusal = f"{MOST_LINKS} links to {host} were followed, and more need the user's leave."
    else:
        why = "Nobody gave the model this address, so it could leak what the model has read."
        refusal = "this address was not given by the user, a search or a link, so it needs the user's leave."
    instead = "Find the page with web_search, or give" if is_online else "Give"
    refusal += f" {instead} the user the address in your answer. --fetch any allows every address."
    return Proposal(
        f"site {host}", "Fetch this address?", (why,), {"address": url}, f"Always fetch from {host}", refusal
    )
