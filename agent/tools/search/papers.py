"""The scholarly catalogues as search services, and a paper as a hit."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from agent.catalogues import arxiv, crossref, europepmc, openalex
from agent.catalogues.identifiers import identifier_in, identifier_named, identifiers_of
from agent.catalogues.lookup import Catalogues
from agent.catalogues.paper import Paper
from agent.errors import ToolError
from agent.history.records import distinct
from agent.network.api import expecting
from agent.sources.cautions import notices
from agent.tools.search.hits import MOST_HITS, Hit, compact
from agent.tools.search.service import Service

_MOST_AUTHORS = 3
_SECONDS_FOR_NOTICES = 1.5


def paper_services(catalogues: Catalogues) -> list[Service]:
    def service(name: str, search: Callable[[str], Awaitable[list[Paper]]]) -> Service:
        async def ask(query: str) -> list[Hit]:
            is_a_year = query.isdecimal() and len(query) <= 4
            if not is_a_year and (identifier := identifier_named(query)):
                return [hit(await _known(catalogues, identifier.url))]
            return list(map(hit, await search(query)))

        return Service(name, ask)

    async def search_openalex(query: str) -> list[Paper]:
        return await _with_notices(await openalex.search(query, MOST_HITS))

    return [
        service("arxiv", lambda query: arxiv.search(query, MOST_HITS)),
        service("pubmed", lambda query: europepmc.search(query, MOST_HITS)),
        service("openalex", search_openalex),
    ]


async def citations(
    catalogues: Catalogues, direction: openalex.Direction, name: str, query: str
) -> tuple[str, list[Hit]]:
    """A sentence that says what the hits are, and the hits."""
    paper = await _known(catalogues, name)
    if not paper.openalex:
        raise ToolError(f"OpenAlex, which has the citations, gave no record of {name}.")
    try:
        with expecting("a list of results"):
            papers, total = await openalex.citations(direction, paper.openalex, query, MOST_HITS)
    except ToolError as error:
        raise ToolError(f"openalex failed: {error}") from error
    title = f"“{paper.record.title or name}”"
    which = f"that cite {title}" if direction == "cites" else f"that {title} cites"
    heading = f"Works {which}{' and match the query' if query else ''}, in OpenAlex: {total:,}."
    if total > len(papers):
        heading += " These match best." if query else " These are the most cited; `query` narrows them."
    return heading, compact(map(hit, await _with_notices(papers)))


def hit(paper: Paper) -> Hit:
    """Its address names the paper, so that `fetch_page` is free to choose among its copies."""
    record = paper.record
    names = identifiers_of(record)
    if record.container == "arXiv":  # its DOI, if it has one, is the published paper's
        names.sort(key=lambda each: each.scheme != "arxiv")
    addresses = [*(each.url for each in names), *(each.url for each in paper.copies), record.url]
    url = next(filter(None, addresses), f"https://openalex.org/{paper.openalex}")
    authors = ", ".join(name.cited_as for name in record.authors[:_MOST_AUTHORS])
    authors += " et al." if record.authors[_MOST_AUTHORS:] else ""
    facts = (
        notices(record),
        f"{authors} ({record.year or 'undated'}) {record.container}".strip(),
        "Preprint" if record.type == "article" else "",
        f"doi:{record.doi}" if record.doi and names[0].scheme != "doi" else "",
        "" if paper.cited_by is None else f"Cited by {paper.cited_by:,}",
        "Open full text" if paper.copies or record.pmcid or record.arxiv else "No open copy known",
    )
    return Hit(record.title, url, paper.abstract, ". ".join(filter(None, facts)) + ".", record)


async def _known(catalogues: Catalogues, name: str) -> Paper:
    if not (identifier := identifier_in(name)):
        raise ToolError(f"{name!r} is no DOI, PubMed id, PMC id or arXiv id. Search for the paper first.")
    answer = await catalogues.look_up(identifier)
    if answer.paper is None:
        raise ToolError(" ".join((f"No catalogue gave a record of {identifier.value}.", *answer.setbacks)))
    return answer.paper


async def _with_notices(papers: list[Paper]) -> list[Paper]:
    """OpenAlex knows of no corrections, and misses some retractions. Crossref gets a moment to add them."""
    with suppress(ToolError, TimeoutError), expecting("a list of works"):
        async with asyncio.timeout(_SECONDS_FOR_NOTICES):
            found = await crossref.updates([paper.record.doi for paper in papers])
        updates = (
            distinct((*each.record.updates, *found.get(each.record.doi.lower(), ()))) for each in papers
        )
        return [
            replace(paper, record=replace(paper.record, updates=known))
            for paper, known in zip(papers, updates, strict=True)
        ]
    return papers
