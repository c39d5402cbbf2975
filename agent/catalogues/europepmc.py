"""Europe PMC: all of PubMed with its notices, and the full texts of PubMed Central as JATS."""

import json
import re
from urllib.parse import quote

from agent.catalogues.identifiers import Identifier, identifiers_of
from agent.catalogues.paper import Copy, Paper, base_url, plain
from agent.catalogues.queries import quoted, translated
from agent.history.messages import Json
from agent.history.records import Name, Record, Update, UpdateKind, distinct
from agent.history.sources import Version
from agent.network.api import call
from agent.network.pace import Pace

_PACE = Pace("europepmc", 0.2, patience=3)
_QUERIES = {"doi": 'DOI:"{}"', "pmid": "EXT_ID:{} AND SRC:MED", "pmcid": "PMCID:{}"}
_EFETCH = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/efetch.fcgi?db=pmc&rettype=xml&id="
_UPDATES: dict[str, UpdateKind] = {
    "retraction in": "retraction",
    "expression of concern in": "concern",
    "erratum in": "correction",
}
# Its own fields, and the tags that PubMed has for them.
_FIELDS = {
    name: field
    for field, tags in {
        "TITLE": "ti",
        "ABSTRACT": "ab,abs",
        "TITLE_ABS": "tiab,title/abstract",
        "AUTH": "au,author",
        "JOURNAL": "ta",
        "MESH": "mh,majr,mesh terms",
        "PUB_TYPE": "pt,publication type",
        "PUB_YEAR": "dp,pdat,year",
        "EXT_ID": "pmid",
        **dict.fromkeys(("DOI", "PMCID", "SRC", "KW", "AFF", "LANG", "FIRST_PDATE", "OPEN_ACCESS"), ""),
    }.items()
    for name in filter(None, (field.lower(), *tags.split(",")))
}


async def find(identifier: Identifier) -> Paper | None:
    if identifier.scheme not in _QUERIES:
        return None
    papers = await _search(_QUERIES[identifier.scheme].format(re.sub(r'["\\]', "", identifier.value)), 3)
    return next((paper for paper in papers if identifier in identifiers_of(paper.record)), None)


async def search(query: str, most: int) -> list[Paper]:
    return await _search(terms, most) if (terms := translated(query, _term, "NOT")) else []


async def full_text(pmcid: str) -> bytes:
    return await call(_address(f"{quote(pmcid)}/fullTextXML"), _PACE, headers={"Accept": "application/xml"})


def copies(pmcid: str, version: Version = "published") -> tuple[Copy, Copy]:
    """Europe PMC has only the open-access articles. NCBI's API also has the authors' manuscripts."""
    own = Copy(f"https://europepmc.org/articles/{pmcid}", version, is_jats=True)
    return own, Copy(_EFETCH + pmcid.removeprefix("PMC"), version, shown_at=Identifier("pmcid", pmcid).url)


def _term(field: str, value: str) -> str:
    return f"{_FIELDS[field]}:{quoted(value)}" if field in _FIELDS else quoted(value)


def _address(path: str) -> str:
    return f"{base_url('EUROPEPMC', 'https://www.ebi.ac.uk/europepmc/webservices/rest')}/{path}"


async def _search(terms: str, most: int) -> list[Paper]:
    params = {"query": terms, "format": "json", "resultType": "core", "pageSize": most}
    return list(
        map(_paper, json.loads(await call(_address("search"), _PACE, params=params))["resultList"]["result"])
    )


def _paper(hit: Json) -> Paper:
    """A `lite` hit has some of the same facts under other names."""
    issue, is_preprint = hit.get("journalInfo") or {}, hit.get("source") == "PPR"
    record = Record(
        origin="catalogue",
        type="article" if is_preprint else "article-journal",
        title=plain(hit.get("title")).removesuffix("."),
        authors=tuple(name for name in _authors(hit) if name.cited_as),
        year=int(hit.get("pubYear") or 0) or None,
        container=plain((issue.get("journal") or {}).get("title") or hit.get("journalTitle")),
        volume=plain(issue.get("volume") or hit.get("journalVolume")),
        issue=plain(issue.get("issue") or hit.get("issue")),
        pages=plain(hit.get("pageInfo")),
        doi=plain(hit.get("doi")),
        pmid=plain(hit.get("pmid")),
        pmcid=plain(hit.get("pmcid")),
        url=f"https://europepmc.org/article/{hit.get('source')}/{hit.get('id')}"
        if not hit.get("pmid")
        else "",
        updates=_updates(hit),
    )
    is_manuscript = "Y" in (hit.get("authMan"), hit.get("nihAuthMan"), hit.get("epmcAuthMan"))
    version: Version = "preprint" if is_preprint else "accepted" if is_manuscript else "published"
    texts = copies(record.pmcid, version)[hit.get("isOpenAccess") == "N" :] if record.pmcid else ()
    return Paper(record, plain(hit.get("abstractText")), hit.get("citedByCount"), texts)


def _listed(hit: Json, name: str) -> list[Json]:
    found = (hit.get(f"{name}List") or {}).get(name) or []
    return found if isinstance(found, list) else [found]


def _authors(hit: Json) -> list[Name]:
    if people := _listed(hit, "author"):
        return [
            Name(plain(each.get("lastName")), plain(each.get("firstName") or each.get("initials")))
            if each.get("lastName")
            else _short_name(plain(each.get("collectiveName") or each.get("fullName")))
            for each in people
        ]
    return list(map(_short_name, plain(hit.get("authorString")).removesuffix(".").split(", ")))


def _short_name(written: str) -> Name:
    """Such as "Abdel-Rahman MH"."""
    family, _, initials = written.rpartition(" ")
    is_person = family and initials.isupper() and len(initials) <= 4
    return Name(family, " ".join(f"{each}." for each in initials)) if is_person else Name(literal=written)


def _updates(hit: Json) -> tuple[Update, ...]:
    types = f"{_listed(hit, 'pubType')} {hit.get('pubType')}".lower()
    updates = [Update("retraction")] if "retracted publication" in types else []
    for notice in _listed(hit, "commentCorrection"):
        if kind := _UPDATES.get(str(notice.get("type")).lower()):
            year = re.search(r"\. ((?:19|20)\d\d)\b", plain(notice.get("reference")))
            updates.append(Update(kind, date=year[1] if year else ""))
    return distinct(updates)
