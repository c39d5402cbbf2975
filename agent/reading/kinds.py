"""The kinds of file that can be read, and the names and content types that announce them."""

from enum import StrEnum
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit


class Kind(StrEnum):
    TEXT = "text"
    HTML = "HTML"
    PDF = "PDF"
    WORD = "Word"
    EPUB = "EPUB"
    EXCEL = "Excel"
    CSV = "CSV"
    LATEX = "LaTeX"
    JATS = "JATS"
    NOTEBOOK = "Jupyter notebook"


_BY_SUFFIX = {
    **dict.fromkeys((".md", ".markdown", ".txt", ".text", ".rst", ".rtf"), Kind.TEXT),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Kind.HTML),
    ".pdf": Kind.PDF,
    ".docx": Kind.WORD,
    ".epub": Kind.EPUB,
    ".xlsx": Kind.EXCEL,
    ".csv": Kind.CSV,
    ".tsv": Kind.CSV,
    ".tex": Kind.LATEX,
    **dict.fromkeys((".nxml", ".jats"), Kind.JATS),
    ".ipynb": Kind.NOTEBOOK,
}
_BY_SUBTYPE = {
    **dict.fromkeys(("html", "xhtml+xml"), Kind.HTML),
    **dict.fromkeys(("csv", "comma-separated-values", "tab-separated-values", "tsv"), Kind.CSV),
    **dict.fromkeys(("tex", "latex"), Kind.LATEX),
    "markdown": Kind.TEXT,
    "pdf": Kind.PDF,
    "vnd.openxmlformats-officedocument.wordprocessingml.document": Kind.WORD,
    "vnd.openxmlformats-officedocument.spreadsheetml.sheet": Kind.EXCEL,
    "epub+zip": Kind.EPUB,
    "jats+xml": Kind.JATS,
    "ipynb+json": Kind.NOTEBOOK,
}
SUFFIXES = frozenset(_BY_SUFFIX)
PICTURES = frozenset((".png", ".jpg", ".jpeg", ".webp", ".gif"))
_SHEETS = tuple(ending for ending, kind in _BY_SUFFIX.items() if kind in (Kind.CSV, Kind.EXCEL))
READABLE = "text, Markdown, HTML, PDF, Word, EPUB, Excel, CSV, LaTeX, JATS or a Jupyter notebook"


def announced(content_type: str = "", name: str = "", url: str = "") -> Kind | None:
    """What a file claims to be. A server's vague type, such as text/plain, yields to the address."""
    subtype = content_type.lower().partition(";")[0].partition("/")[2].strip().removeprefix("x-")
    return _BY_SUFFIX.get(suffix(name)) or _BY_SUBTYPE.get(subtype) or _BY_SUFFIX.get(suffix(url=url))


def suffix(name: str = "", url: str = "") -> str:
    return PurePosixPath(name or unquote(urlsplit(url).path)).suffix.lower()


def is_sheet(name: str) -> bool:
    return name.lower().endswith(_SHEETS)
