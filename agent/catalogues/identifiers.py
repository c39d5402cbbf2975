"""A paper's DOI, PubMed id, PMC id, arXiv id or OpenAlex id, as people write it or inside an address."""

import re
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from agent.history.records import Record

Scheme = Literal["doi", "pmid", "pmcid", "arxiv", "openalex"]

_HOST = r"(?:https?://)?(?:www\.)?"
_REST = r"/?(?:[?#].*)?"
_DOI = r"10\.\d{4,9}/"
_ARXIV = r"(?:\d\d(?:0[1-9]|1[0-2])\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v\d+)?"
_PMC = rf"{_HOST}(?:pmc\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pmc|europepmc\.org)/articles?(?:/pmc)?/"
_PUBMED = (
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed|europepmc\.org/(?:article|abstract)/med)"
)
# These name a paper, and no particular copy of it.
_NAMES: tuple[tuple[Scheme, str], ...] = (
    ("arxiv", rf"(?:arxiv:? ?|(?:doi:? ?|{_HOST}(?:dx\.)?doi\.org/)?10\.48550/arxiv\.)?({_ARXIV})"),
    ("arxiv", rf"{_HOST}(?:export\.)?arxiv\.org/abs/({_ARXIV}){_REST}"),
    ("doi", rf"(?:doi:? ?)?({_DOI}\S+)"),
    ("doi", rf"(?:doi:? ?)?{_HOST}(?:dx\.)?doi\.org/({_DOI}[^\s?#]+?){_REST}"),
    ("pmid", rf"(?:(?:pmid|pubmed)(?: id)?:? ?|{_HOST}{_PUBMED}/)?(\d{{1,9}}){_REST}"),
    ("pmcid", rf"(?:pmcid:? ?)?pmc ?(\d{{1,9}})|{_PMC}(?:pmc)?(\d{{1,9}})(?:/|/pdf/[^?#]*)?(?:[?#].*)?"),
    ("openalex", rf"(?:{_HOST}openalex\.org/(?:works/)?)?(w\d{{1,12}})"),
)
_COPIES: tuple[tuple[Scheme, str], ...] = (
    ("arxiv", rf"{_HOST}(?:export\.)?arxiv\.org/(?:pdf|html)/({_ARXIV})(?:\.pdf)?{_REST}"),
    ("doi", rf"{_HOST}(?:bio|med)rxiv\.org/content/({_DOI}[\d.]*\d)(?:v\d+)?(?:[./?#].*)?"),
    (
        "doi",
        rf"https?://\S+?[/=]({_DOI}[^\s?#&]+?)"
        r"(?:\.pdf|\.html|/(?:full|fulltext\.html|abstract|e?pdf|meta|html))?/?(?:[?#&].*)?",
    ),
)
_ADDRESSES: dict[Scheme, str] = {
    "doi": "https://doi.org/{}",
    "pmid": "https://pubmed.ncbi.nlm.nih.gov/{}/",
    "pmcid": "https://pmc.ncbi.nlm.nih.gov/articles/{}/",
    "arxiv": "https://arxiv.org/abs/{}",
    "openalex": "https://openalex.org/{}",
}


class Identifier(NamedTuple):
    scheme: Scheme
    value: str  # a DOI is in lower case, a PMC id has its "PMC", and an arXiv id may have its version

    @property
    def url(self) -> str:
        return _ADDRESSES[self.scheme].format(quote(self.value, safe="/():;"))


def identifier_named(text: str) -> Identifier | None:
    """Where the text is only an identifier: bare, or as its address at doi.org, PubMed, PMC or arXiv."""
    return _first(_NAMES, text)


def identifier_in(address: str) -> Identifier | None:
    """Also where it is part of the address of a publisher's page, or of a PDF."""
    return _first((*_NAMES, *_COPIES), address)


def identifiers_of(record: Record) -> list[Identifier]:
    """The most widely known first."""
    known: dict[Scheme, str] = {
        "doi": record.doi.lower(),
        "arxiv": record.arxiv,
        "pmid": record.pmid,
        "pmcid": record.pmcid,
    }
    return [Identifier(scheme, value) for scheme, value in known.items() if value]


def _first(patterns: tuple[tuple[Scheme, str], ...], text: str) -> Identifier | None:
    text = unquote(text.strip()[:2000]).lstrip("<[(").rstrip(".,; ")
    for opening, closing in ("<>", "[]", "()"):  # a DOI may end in a bracket of its own
        if text.count(closing) > text.count(opening):
            text = text.removesuffix(closing)
    for scheme, pattern in patterns:
        if found := re.fullmatch(pattern, text, re.I | re.A):
            value = found[found.lastindex or 0]
            spellings = {"doi": value.lower(), "pmcid": f"PMC{value}", "openalex": value.upper()}
            return Identifier(scheme, spellings.get(scheme, value))
    return None
