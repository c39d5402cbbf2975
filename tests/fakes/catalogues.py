"""Crossref, OpenAlex, Europe PMC and arXiv as hosts of a FakeWeb, which refuse and throttle as they do.

Their records have the shapes of the recorded ones.
"""

import re
import time
from dataclasses import dataclass, field
from urllib.parse import unquote

from tests.fakes.web import Reply, json_reply

CROSSREF, OPENALEX, EUROPEPMC, ARXIV = (
    "api.crossref.org",
    "api.openalex.org",
    "www.ebi.ac.uk",
    "export.arxiv.org",
)
WALL = Reply(b"<html><title>Client Challenge</title><script src=/c.js></script></html>")
_ARXIV_TERM = r'\(*(ti|au|abs|cat|co|jr|all|submittedDate):("[^"]+"|\[\d+ TO \d+\]|[^\s():"\']+)\)*'
_PREPRINT = """<entry><id>http://arxiv.org/abs/2601.06007v1</id><published>2026-01-09T18:00:00Z</published>
<title>Caching for
  agents</title><summary>  We measure
cost.</summary><author><name>A. One</name></author><author><name>B. Two</name></author></entry>"""
_ARXIV_ERROR = "<entry><id>http://arxiv.org/api/errors#q</id><summary>bad query</summary></entry>"


@dataclass
class Work:
    doi: str
    title: str
    authors: tuple = (("Ann", "Lee"), ("Bo", "van Dam"))
    year: int = 2020
    journal: str = "Rivers"
    abstract: str = "Weirs slow the fish."
    pmid: str = ""
    pmcid: str = ""
    jats: str = ""  # if Europe PMC has it
    copies: dict = field(default_factory=dict)  # OpenAlex's word for the version, by address
    notices: tuple = ()  # Crossref's types
    retracted_in: tuple = ()  # of OPENALEX and EUROPEPMC, those that know
    references: tuple = ()  # DOIs
    agency: str = "crossref"


def jats(title, text):
    front = f"<article-meta><title-group><article-title>{title}</article-title></title-group></article-meta>"
    body = f"<sec><title>Results</title><p>{text}</p></sec>"
    return f"<article><front>{front}</front><body>{body}</body></article>"


class FakeCatalogues:
    """Needs a FakeInternet."""

    def __init__(self, web, monkeypatch):
        self.works = []
        self.lists_left = 100  # of OpenAlex's daily budget
        self.throttled = 0
        self._web, self._crossref_times = web, []
        web.routes |= {
            CROSSREF: self.crossref,
            OPENALEX: self.openalex,
            EUROPEPMC: self.europepmc,
            ARXIV: _arxiv,
        }
        for name in ("OPENALEX", "CROSSREF", "EUROPEPMC", "ARXIV"):
            monkeypatch.delenv(f"SATCHEL_{name}_URL")

    @property
    def visits(self):
        return [visit for visit in self._web.visits if visit.host in (CROSSREF, OPENALEX, EUROPEPMC, ARXIV)]

    def _with(self, name, value):
        return [work for work in self.works if getattr(work, name).lower() == value.lower()]

    def _matching(self, works, query):
        words = re.findall(r"\w+", re.sub(r"\bAND\b", "", query).lower())
        return [
            work for work in works if all(word in f"{work.title} {work.abstract}".lower() for word in words)
        ]

    def crossref(self, visit):
        limits = {"x-rate-limit-limit": "5", "x-rate-limit-interval": "1s", "x-concurrency-limit": "1"}
        self._crossref_times.append(time.monotonic())
        if sum(each > time.monotonic() - 0.8 for each in self._crossref_times) > 5:
            self.throttled += 1
            return Reply(status=429, headers=limits)
        if "filter" in visit.params:
            filters = visit.params["filter"].split(",")
            if not all(each.startswith("doi:") for each in filters):
                return json_reply({"status": "failed"}, 400)
            items = [_crossref(work) for each in filters for work in self._with("doi", each[4:])]
            return json_reply({"message": {"items": items}}, headers=limits)
        doi = unquote(visit.path).removeprefix("/works/")
        for work in self._with("doi", doi.removesuffix("/agency")):
            if doi.endswith("/agency"):
                return json_reply({"message": {"agency": {"id": work.agency}}})
            if work.agency == "crossref":
                return json_reply({"message": _crossref(work)}, headers=limits)
        return Reply(b"Resource not found.", "text/plain", 404)

    def openalex(self, visit):
        fields = visit.params["select"].split(",")
        if not set(fields) <= set(self._openalex(Work("", ""))) or re.search(
            "[?*|]", visit.params.get("search", "")
        ):
            return json_reply({"error": "Invalid query parameters error."}, 400)
        if name := unquote(visit.path).removeprefix("/works").lstrip("/"):
            found = [work for work in self._with(*name.split(":", 1)) if work.agency == "crossref"]
            return json_reply(self._openalex(found[0])) if found else Reply(b"<h1>Not Found</h1>", status=404)
        if self.lists_left == 0:
            return json_reply({"error": "Rate limit exceeded", "retryAfter": 30_000}, 429)
        self.lists_left -= 1
        works = self.works
        if "filter" in visit.params:
            if not (asked := re.fullmatch(r"(cites|cited_by):W(\d+)", visit.params["filter"])):
                return json_reply({"error": "Invalid query parameters error."}, 400)
            own = works[int(asked[2])]
            is_citing = asked[1] == "cites"
            works = [
                each
                for each in works
                if (own.doi in each.references if is_citing else each.doi in own.references)
            ]
        works = self._matching(works, visit.params.get("search", ""))
        page = works[: int(visit.params["per_page"])]
        return json_reply({"meta": {"count": len(works)}, "results": list(map(self._openalex, page))})

    def _openalex(self, work):
        places = [{"is_oa": True, "pdf_url": url, "version": version} for url, version in work.copies.items()]
        words = work.abstract.split()
        return {
            "id": f"https://openalex.org/W{self.works.index(work) if work.title else ''}",
            "doi": f"https://doi.org/{work.doi}" if work.doi else None,
            "ids": {"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{work.pmid}"} if work.pmid else {},
            "display_name": work.title,
            "type": "article",
            "publication_year": work.year,
            "authorships": [{"author": {"display_name": " ".join(name)}} for name in work.authors],
            "primary_location": {"source": {"display_name": work.journal, "type": "journal"}},
            "biblio": {"volume": "7", "issue": None, "first_page": None, "last_page": None},
            "cited_by_count": sum(work.doi in each.references for each in self.works),
            "is_retracted": OPENALEX in work.retracted_in,
            "best_oa_location": next(iter(places), None),
            "locations": [{"is_oa": False, "landing_page_url": "https://closed.example/"}, *places],
            "abstract_inverted_index": {
                word: [at for at, each in enumerate(words) if each == word] for word in words
            }
            or None,
        }

    def europepmc(self, visit):
        if asked := re.search(r"/(PMC\d+)/fullTextXML$", visit.path):
            texts = [work.jats for work in self._with("pmcid", asked[1]) if work.jats]
            return Reply(texts[0].encode(), "application/xml") if texts else Reply(status=404)
        query = visit.params.get("query", "")
        if visit.params.get("format") != "json":
            return Reply(b"<responseWrapper/>", "application/xml")
        if not query or query.count('"') % 2 or query.count("(") != query.count(")"):
            return json_reply({"errCode": 404, "errMsg": "Invalid query"})
        if asked := re.fullmatch(
            r'DOI:"(?P<doi>.+)"|EXT_ID:(?P<pmid>\d+) AND SRC:MED|PMCID:(?P<pmcid>\w+)', query
        ):
            works = self._with(asked.lastgroup, asked[asked.lastgroup])
        else:
            works = self._matching(self.works, query)
        return json_reply({"resultList": {"result": [_europepmc(work) for work in works if work.pmid]}})


def _crossref(work):
    notices = [
        {
            "DOI": f"{work.doi}.{kind}",
            "type": kind,
            "source": source,
            "updated": {"date-parts": [[2022, 3, 4]]},
        }
        for kind in work.notices
        for source in ("publisher", "retraction-watch")
    ]
    return {
        "DOI": work.doi,
        "type": "journal-article",
        "title": [work.title],
        "container-title": [work.journal],
        "author": [{"given": given, "family": family} for given, family in work.authors],
        "issued": {"date-parts": [[work.year, 1]]},
        "volume": "7",
        "page": "3-9",
    } | ({"updated-by": notices} if notices else {})


def _europepmc(work):
    types = ["Journal Article", *(["Retracted Publication"] if EUROPEPMC in work.retracted_in else [])]
    return {
        "id": work.pmid,
        "source": "MED",
        "pmid": work.pmid,
        "doi": work.doi,
        "title": f"{work.title}.",
        "authorList": {
            "author": [{"firstName": given, "lastName": family} for given, family in work.authors]
        },
        "journalInfo": {"journal": {"title": work.journal}},
        "pubYear": str(work.year),
        "abstractText": work.abstract,
        "pubTypeList": {"pubType": types},
        "isOpenAccess": "Y" if work.jats else "N",
        "citedByCount": 0,
    } | ({"pmcid": work.pmcid} if work.pmcid else {})


def _arxiv(visit):
    query = visit.params.get("search_query", "")
    if "id_list" in visit.params:
        entries = _PREPRINT if visit.params["id_list"].startswith("2601.06007") else ""
    elif re.fullmatch(f"{_ARXIV_TERM}( (AND|OR|ANDNOT) {_ARXIV_TERM})*", query):
        entries = "" if "all:unheard AND" in query else _PREPRINT
    else:
        entries = _ARXIV_ERROR
    return Reply(
        f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'.encode(), "application/atom+xml"
    )
