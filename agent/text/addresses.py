"""Finds web addresses and identifiers in text, and tells when two addresses name one source."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from agent.text.file_names import comparable
from agent.text.passages import Span

_TAIL = r"""(?:[^\s<>()\[\]"`|\\„“”«»—…،؛।\u3000-\u303f\uff00-\uffef]|\\_|\([^\s()]{0,200}\))*+"""
_HOST = r"(?:[a-z0-9-]{1,63}\.){1,6}"
# Without a scheme, only what cannot be a file or a product: Node.js, setup.py and ASP.NET are not addresses.
_ADDRESS = re.compile(
    rf"(?i:https?://|mcp://)(?:\[[0-9a-f:]+\]|\w){_TAIL}"
    rf"|(?<![A-Za-z0-9@./-])(?:www\.{_HOST}[a-z]{{2,}}(?:/{_TAIL})?"
    rf"|(?i:{_HOST})(?!js/|py/|md/|ts/)(?:[a-z]{{2}}|com|org|net|edu|gov|int|info|dev|app|blog|news|xyz)/{_TAIL}"
    rf"|{_HOST}(?:com|org|edu|gov)(?![\w@-]|\.\w))"
)
_DOI = rf"(?<![A-Za-z\d./])10\.\d{{4,9}}/(?=\w){_TAIL}"
_PREPRINT = r"(?<![\d.])\d\d(?:0[1-9]|1[0-2])\.\d{4,5}(?:v\d+)?(?!\d)"
_CITABLE = re.compile(rf"{_ADDRESS.pattern}|{_DOI}|(?i:arxiv):? ?{_PREPRINT}")
_IDENTIFIER = re.compile(
    rf"{_DOI}|{_PREPRINT}"
    r"|\b(?:PMID:? ?\d{5,9}|PMC\d{5,9}|NCT\d{8}|CVE-\d{4}-\d{4,}"
    r"|(?:RFC|PEP) ?\d{1,5}|ISBN:? ?[\d-]{9,16}[\dX])\b"
)
_SCHEME = re.compile(r"^(?:https?://)?(?:www\.)?", re.IGNORECASE)
_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|msclkid|igshid|mc_[ce]id|ref|ref_src)(?:=|$)", re.IGNORECASE)
_ARXIV = re.compile(r"^(?:export\.)?arxiv\.org/(?:abs|pdf|html)/(.+?)(?:v\d+)?(?:\.pdf)?$")
_MIRROR = re.compile(r"^dx\.(?=doi\.org)|(?<=\.)m\.(?=wikipedia\.org)|:(?:80|443)$")
_INDEX_PAGE = re.compile(r"/+(?:index\.html?)?$")


def addresses(text: str) -> Iterator[Span]:
    return _without_punctuation(_ADDRESS, text)


def citables(text: str) -> Iterator[Span]:
    """Addresses, and the identifiers that stand for one: a DOI, or an arXiv number."""
    return _without_punctuation(_CITABLE, text)


def identifiers(text: str) -> Iterator[Span]:
    return _without_punctuation(_IDENTIFIER, text)


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def same_source(url: str) -> str:
    """A key that is equal for the spellings of one address, or of one document's path."""
    url = re.sub(r"^(?=10\.\d{4,9}/)", "doi.org/", url.strip().replace("\\_", "_"))
    url = re.sub(r"^(?i:arxiv):? ?(?=\d)", "arxiv.org/abs/", url)
    address, _, query = _SCHEME.sub("", url.partition("#")[0]).removeprefix("./").partition("?")
    address = comparable(unquote(address))
    host, slash, path = (_INDEX_PAGE.sub("", address) if is_web(url) else address.rstrip("/")).partition("/")
    host = _MIRROR.sub("", _in_ascii(host.lower()) if is_web(url) else host.lower())
    address = _ARXIV.sub(r"arxiv.org/abs/\1", host + slash + (path.lower() if host == "doi.org" else path))
    parameters = sorted(unquote(each) for each in query.split("&") if each and not _TRACKING.match(each))
    return f"{address}?{'&'.join(parameters)}" if parameters else address


def _in_ascii(host: str) -> str:
    try:
        return host.encode("idna").decode()
    except UnicodeError:
        return host


def _without_punctuation(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    for found in pattern.finditer(text):
        yield Span(found.start(), found.start() + len(found[0].rstrip(".,;:!?*_~'’")))
