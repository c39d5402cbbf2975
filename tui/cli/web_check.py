"""What `satchel doctor` checks of the web: the way out of this machine, each service, and a fetch."""

import asyncio
import tempfile
from collections.abc import Awaitable, Mapping, Sized
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from agent.catalogues import crossref, europepmc
from agent.catalogues.identifiers import Identifier
from agent.errors import SatchelError, ToolError
from agent.network.api import expecting
from agent.network.certificates import certificates
from agent.network.proxies import proxy_for
from agent.reading.reader import read_document
from agent.sending.provider_search import ProviderSearch
from agent.settings import Settings
from agent.tools.fetch.fetch_page import FetchPage
from agent.tools.search.hits import Hit
from agent.tools.search.service import Service
from agent.tools.search.setup import build_search
from tui.cli.finding import Caution
from tui.cli.live_check import model_alone
from tui.figures import counted
from tui.launch import Launch
from tui.output import tell
from tui.workspace import open_workspace

_QUERY = "SQLite documentation"
_PAGE = "https://www.sqlite.org/docs.html"
_SUBJECT = "neural networks"
_CORRECTED = Identifier("doi", "10.1371/journal.pone.0033693")
_OPEN_ACCESS = "PMC9706001"


async def check_network() -> str:
    """Contacts nothing."""
    certificates()
    proxy = proxy_for(_PAGE)
    return f"through the proxy in {proxy.variable}" if proxy else "direct, with no proxy"


class WebCheck:
    """The page that is fetched is the search's first result, as in a real turn."""

    def __init__(self, is_live: bool) -> None:
        self._is_live = is_live
        self._page = _PAGE

    async def search(self, launch: Launch) -> str:
        """The provider's search costs money, so it is tried only if it was chosen."""
        settings = launch.settings
        if settings.search == "off":
            return "off"
        paid = Service("provider", lambda query: _ask_provider(launch, query))
        chosen = paid if settings.search == "provider" else None
        services = build_search(settings.search, settings.searxng_url, provider=chosen).services
        if not self._is_live:
            return f"{', then '.join(each.name for each in services)}; --live tries each"
        found: dict[str, list[Hit]] = {}

        async def ask(service: Service) -> list[Hit]:
            found[service.name] = await service.search(_QUERY)
            return found[service.name]

        report, working = await _tried({service.name: ask(service) for service in services})
        self._page = next((hit.url for each in services for hit in found.get(each.name, ())), _PAGE)
        if working < len(services):
            remedy = "Check the network and the key, or choose another with --search."
            raise (Caution if working else SatchelError)(report, remedy)
        return report

    async def papers(self, settings: Settings) -> str:
        if settings.search == "off":
            return "not tried, since search is off"
        sources = build_search(settings.search, settings.searxng_url).sources
        trials: dict[str, Awaitable[Sized]] = {source.name: source.search(_SUBJECT) for source in sources}
        trials |= {"crossref": _notices(), "europepmc's full texts": _full_texts()}
        report, working = await _tried(trials)
        if working < len(trials):
            raise Caution(report, "The model can still search the web, and is told what failed.")
        return report

    async def fetch(self, settings: Settings) -> str:
        if settings.search == "off":
            return "not tried, since search is off"
        try:
            findings = await FetchPage(settings.allow_host).run({"url": self._page})
        except ToolError as error:
            raise SatchelError(
                str(error), "If a browser can open it, check HTTPS_PROXY and SSL_CERT_FILE."
            ) from None
        return f"read {counted(len(findings.text), 'character')} from {urlsplit(self._page).hostname}"


async def _tried(trials: Mapping[str, Awaitable[Sized]]) -> tuple[str, int]:
    """A line for each, and how many gave something."""

    async def outcome(name: str) -> tuple[str, bool]:
        try:
            with expecting("what it should be"):
                number = len(await trials[name])
        except ToolError as error:
            return f"{name} failed: {error}", False
        return f"{name} gave {counted(number, 'result')}", number > 0

    outcomes = await asyncio.gather(*map(outcome, trials))
    return "\n".join(line for line, _ in outcomes), sum(works for _, works in outcomes)


async def _notices() -> Sized:
    paper = await crossref.find(_CORRECTED)
    return paper.record.updates if paper else ()


async def _full_texts() -> Sized:
    return [await read_document(await europepmc.full_text(_OPEN_ACCESS), name="paper.nxml")]


async def _ask_provider(launch: Launch, query: str) -> list[Hit]:
    async with open_workspace(alone := model_alone(launch), tell) as own:
        choices = replace(launch.choices, model=await own.default_model())
    with tempfile.TemporaryDirectory() as folder:
        async with open_workspace(alone, tell, Path(folder)) as workspace:
            return await ProviderSearch(workspace.start(choices)).ask(query)
