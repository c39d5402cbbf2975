"""`web_search`: asks one service after another until one has results, and says which ones had none."""

from collections.abc import Sequence

from agent.errors import ToolError
from agent.history.messages import Json, ToolSchema
from agent.history.sources import Source
from agent.tools.base import Findings, Traits
from agent.tools.search.hits import Hit, listed
from agent.tools.search.service import Degraded, Service

_LONGEST_QUERY = 400  # Brave's limit
_WEB = "web"


class WebSearch:
    traits = Traits(
        "Find sources with web_search, and read them before you rely on them.",
        "the web",
        is_safe_to_repeat=True,
        is_shared=True,
    )

    def __init__(self, services: Sequence[Service], catalogues: Sequence[Service] = ()) -> None:
        self.service_names = tuple(service.name for service in services)
        self._chains = {_WEB: services} | {catalogue.name: (catalogue, *services) for catalogue in catalogues}
        self.schema = ToolSchema(
            "web_search",
            "Search the web. Returns titles, URLs and snippets.",
            {
                "type": "object",
                "properties": {
                    "query": {"type": "string"},
                    "source": {"type": "string", "enum": list(self._chains)},
                },
                "required": ["query"],
            },
        )

    async def run(self, arguments: Json) -> Findings:
        query = " ".join(arguments["query"].split())
        if not 0 < len(query) <= _LONGEST_QUERY:
            raise ToolError(f"The query must have 1 to {_LONGEST_QUERY} characters.")
        setbacks = []
        has_failed = False
        scraps: list[Hit] = []
        for service in self._chains[arguments.get("source") or _WEB]:
            try:
                hits = await service.search(query)
            except Degraded as degraded:
                setbacks.append(f"{service.name} is degraded: {degraded}")
                has_failed, scraps = True, degraded.hits
            except ToolError as error:
                setbacks.append(f"{service.name} failed: {error}")
                has_failed = True
            else:
                if hits:
                    return _findings(
                        hits, setbacks and [*setbacks, f"These results are from {service.name}."]
                    )
                setbacks.append(f"{service.name} found nothing.")
        if scraps:
            return _findings(scraps, [*setbacks, "The web may hold much more than this."])
        if has_failed:
            raise ToolError(f"{' '.join(setbacks)} This does not show that there is nothing to find.")
        return Findings(f"No results: {' '.join(setbacks)} Try fewer or other words.")


def _findings(hits: Sequence[Hit], notes: Sequence[str]) -> Findings:
    text = f"{' '.join(notes)}\n\n{listed(hits)}".lstrip()
    return Findings(text, tuple(Source(hit.url, hit.title, read=False) for hit in hits))
