"""Bytes to text. Content types and file names often lie, so they count only where the bytes leave doubt."""

import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

from agent.errors import ToolError
from agent.history.sources import Identity, content_hash
from agent.reading.document import READER_VERSION, Document, first_heading, visible
from agent.reading.kinds import PICTURES, READABLE, Kind, announced, suffix
from agent.reading.table import Sheets

_IMAGE = re.compile(rb"II\*\0|MM\0\*|....ftyp(avif|heic)", re.S)
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,6}[\0-\x1f\x80-\xff]|RIFF....WEBP", re.S)
_PDF_HEADER = re.compile(rb"%PDF-\d\.\d\s*[\r\n%]")
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_HTML_OPENING = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype html|html|head|body)[\s>]", re.I | re.S
)
_HTML_CLOSING = re.compile(r"</body>\s*</html>\s*$", re.I)
_JATS_OPENING = re.compile(
    r"\s*(<[?!][^>]*>\s*)*+(<pmc-articleset[\s>]|<article\b[^>]*>\s*(<[?!][^>]*>\s*)*+<(front|processing-meta)\b)"
)
_TAG = re.compile(r"<[a-z][a-z0-9]*[\s/>]", re.I)
_NEVER_IN_TEXT = re.compile("[\x00-\x06\x0e-\x19]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff\ufffe\uffff]")
_MARKDOWN = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
_PACKED = (Kind.WORD, Kind.EXCEL, Kind.EPUB)
_WRITTEN = (Kind.TEXT, Kind.CSV, Kind.LATEX, Kind.NOTEBOOK)
_SAMPLE = 4096
_LONGEST_TITLE = 300

# Importing trafilatura warns, over the screen, about a proxy library for a downloader that is not used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")


def extract(
    data: bytes,
    *,
    content_type: str = "",
    name: str = "",
    url: str = "",
    of_sheets: Callable[[Sheets], Document] = Sheets.document,
) -> Document:
    """Blocks. Raises a ToolError that says what the data is, if it holds no text to read."""
    read = _read(data, content_type.lower(), name, url)
    document = of_sheets(read) if isinstance(read, Sheets) else read
    return replace(tidied(document, name), identity=Identity(content_hash(data), READER_VERSION))


def read_sheets(data: bytes, name: str) -> Sheets:
    if not isinstance(read := _read(data, "", name, ""), Sheets):
        raise ToolError("It holds no table.")
    return read


def _read(data: bytes, content_type: str, name: str, url: str) -> Document | Sheets:
    kind = announced(content_type, name, url)
    if _is_pdf(data, kind):
        from agent.reading.pdf import read_pdf

        return read_pdf(data)
    if _PICTURE.match(data):
        from agent.reading.pictures import read_picture

        return read_picture(data)
    if data.startswith(_ZIP):
        from agent.reading.formats.packed import read_packed

        return read_packed(data, kind)
    _refuse_binary(data, kind, content_type, suffix(name, url))
    return _read_text(data, kind, content_type, url, name)


def tidied(document: Document, name: str = "") -> Document:
    text = _UNSTORABLE.sub("", re.sub(r"\r\n?", "\n", visible(document.text))).strip("\n").rstrip()
    if not text:
        raise ToolError("It is empty.")
    title = document.title or first_heading(text) or PurePath(name).name
    return replace(document, title=" ".join(_UNSTORABLE.sub("", title).split())[:_LONGEST_TITLE], text=text)


def _is_pdf(data: bytes, kind: Kind | None) -> bool:
    """The format lets stray bytes precede the header; the trailer tells that from text which quotes one."""
    header, has_trailer = _PDF_HEADER.search(data, 0, 1024), b"%%EOF" in data[-1024:]
    if kind in _WRITTEN:
        return bool(header and has_trailer and not data[: header.start()].strip())
    is_announced = data.startswith(b"%PDF-") and (kind is Kind.PDF or header or has_trailer)
    return bool(is_announced or (header and has_trailer))


def _refuse_binary(data: bytes, kind: Kind | None, content_type: str, ending: str) -> None:
    sample = _decoded(data[:_SAMPLE], content_type)
    is_binary = len(_NEVER_IN_TEXT.findall(sample)) > 1 + len(sample) // 100
    if content_type.startswith("image/svg") or (is_binary and _IMAGE.match(data)):
        raise ToolError("It is an image of a kind that cannot be shown. PNG, JPEG, WebP and GIF can.")
    if data.startswith(_OLD_OFFICE):
        raise ToolError(
            "It is an Office file that has a password or is in an old format (.doc, .xls). "
            "Save it as .docx or .xlsx, without a password."
        )
    if ending in PICTURES and is_binary:
        raise ToolError("It is a damaged or incomplete picture.")
    if is_binary and kind in (*_PACKED, Kind.PDF):
        raise ToolError(f"It is a damaged or incomplete {kind} file.")
    if is_binary:
        claim = content_type.partition(";")[0] or ending or "of an unknown kind"
        raise ToolError(f"It is binary data ({claim}), not {READABLE}.")


def _read_text(data: bytes, kind: Kind | None, content_type: str, url: str, name: str) -> Document | Sheets:
    text, is_file = _decoded(data, content_type), bool(name)
    if not text.strip():
        return Document("", "")
    from agent.reading.formats.wrapped import read_wrapped

    if document := read_wrapped(text):
        return document
    if _is_html(text, kind, content_type, is_file):
        from w3lib.encoding import html_to_unicode

        from agent.reading.html.page import read_page

        return read_page(html_to_unicode(content_type, data, url=url or None)[1], url, is_file)
    match Kind.JATS if kind is not Kind.TEXT and _JATS_OPENING.match(text[:_SAMPLE]) else kind:
        case Kind.JATS:
            from agent.reading.formats.jats import read_jats

            return read_jats(text)
        case Kind.CSV:
            from agent.reading.formats.delimited import read_delimited

            return read_delimited(text)
        case Kind.LATEX:
            from agent.reading.formats.latex.paper import read_latex

            return read_latex(text)
        case Kind.NOTEBOOK:
            from agent.reading.formats.notebook import read_notebook

            return read_notebook(text)
        case _ if kind in _PACKED:
            raise ToolError(f"It is a damaged {kind} file, or not one at all: it starts {text[:60]!r}.")
    from agent.reading.formats.text import read_text

    is_markdown = suffix(name, url) in _MARKDOWN or "markdown" in content_type
    return read_text(text, ".md" if is_markdown else suffix(name, url))


def _decoded(data: bytes, content_type: str) -> str:
    from w3lib.encoding import html_encoding, to_unicode

    # Only in HTML does a tag declare the encoding.
    return to_unicode(data, html_encoding(content_type, data.replace(b"<", b" "))).removeprefix("\ufeff")


def _is_html(text: str, kind: Kind | None, content_type: str, is_file: bool) -> bool:
    if kind is Kind.HTML:
        return bool(_TAG.search(text))
    if kind is Kind.TEXT or not _HTML_OPENING.match(text[:_SAMPLE]):
        return False
    # A login page may stand in for any file, but a file that only starts with a tag is not one.
    is_said_to_be_text = kind in _WRITTEN or content_type.startswith("text/plain") or (is_file and not kind)
    return not is_said_to_be_text or bool(_HTML_CLOSING.search(text[-_SAMPLE:]))
