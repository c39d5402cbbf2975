"""`web_search`: asks one service after another until one has results, and says which ones had none."""

from collections.abc import Sequence
from typing import get_args

from agent.catalogues.lookup import Catalogues
from agent.catalogues.openalex import Direction
from agent.errors import ToolError
from agent.history.messages import Json, ToolSchema
from agent.history.sources import Source
from agent.tools.base import Findings, Traits
from agent.tools.search.hits import Hit, listed
from agent.tools.search.offer import NotOffered
from agent.tools.search.papers import citations
from agent.tools.search.service import Degraded, Service

_LONGEST_QUERY = 400  # Brave's limit
_WEB = "web"


class WebSearch:
    traits = Traits(
        "Find sources with web_search; read them before relying on them.",
        "the web",
        is_safe_to_repeat=True,
        is_shared=True,
        gives_links=True,
    )

    def __init__(
        self,
        services: Sequence[Service],
        sources: Sequence[Service] = (),
        catalogues: Catalogues | None = None,
    ) -> None:
        """Each of the `sources` is asked only by name, and falls back on the `services`."""
        self.services, self.sources = services, sources
        self._chains = {_WEB: services} | {source.name: (source, *services) for source in sources}
        self._catalogues = catalogues or Catalogues()
        self.schema = ToolSchema(
            "web_search",
            "Search the web or papers",
            {
                "type": "object",
                "properties": {
                    "query": {"type": "string"},
                    "source": {"type": "string", "enum": list(self._chains)},
                    "cites": {"type": "string", "description": "Works citing this DOI"},
                    "cited_by": {"type": "string"},
                },
            },
        )

    async def run(self, arguments: Json) -> Findings:
        query = " ".join((arguments.get("query") or "").split())
        directions = [each for each in get_args(Direction) if (arguments.get(each) or "").strip()]
        if len(query) > _LONGEST_QUERY or not (query or directions):
            raise ToolError(f"The query must have 1 to {_LONGEST_QUERY} characters.")
        if not directions:
            return await self._search(query, arguments.get("source") or _WEB)
        if directions[1:]:
            raise ToolError("Give either `cites` or `cited_by`.")
        heading, hits = await citations(self._catalogues, directions[0], arguments[directions[0]], query)
        return _findings(hits, [heading])

    async def _search(self, query: str, source: str) -> Findings:
        setbacks: list[str] = []
        has_failed = False
        scraps: list[Hit] = []
        for service in self._chains[source]:
            try:
                hits = await service.search(query)
            except NotOffered as passed:
                setbacks += filter(None, [str(passed)])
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
    text = f"{' '.join(notes)}\n\n{listed(hits)}".strip()
    return Findings(text, tuple(Source(hit.url, hit.title, read=False, record=hit.record) for hit in hits))
