"""What `satchel doctor` checks of the web: the way out of this machine, a search and a fetch."""

from urllib.parse import urlsplit

from agent.errors import SatchelError, ToolError
from agent.network.certificates import certificates
from agent.network.proxies import proxy_for
from agent.settings import Settings
from agent.tools.fetch.fetch_page import FetchPage
from agent.tools.search.setup import build_search
from tui.cli.finding import Caution
from tui.figures import counted

_QUERY = "SQLite documentation"
_PAGE = "https://www.sqlite.org/docs.html"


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

    async def search(self, settings: Settings) -> str:
        if settings.search == "off":
            return "off"
        search = build_search(settings.search, settings.searxng_url)
        services = ", then ".join(search.service_names)
        if not self._is_live:
            return f"{services}; --live tries a search"
        remedy = "Check the network and the key, or choose another with --search."
        try:
            findings = await search.run({"query": _QUERY})
        except ToolError as error:
            raise SatchelError(str(error), remedy) from None
        if not findings.sources:
            raise Caution(f"{services}; a search gave no result.", remedy)
        self._page = findings.sources[0].url
        outcome = f"{services}; a search gave {counted(len(findings.sources), 'result')}"
        opening = findings.text.partition("\n\n")[0]
        if self._page not in opening:  # it is a note on the services that failed, not the first result
            raise Caution(f"{outcome}. {opening}", remedy)
        return outcome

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
