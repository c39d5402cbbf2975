"""Bytes to text. The bytes decide the format, since content types and file names often lie."""

import re
import warnings
from dataclasses import replace
from pathlib import PurePath

from agent.errors import ToolError
from agent.tools.reading.document import Document

_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|....ftyp(avif|heic)", re.S)
_PDF_HEADER = re.compile(rb"%PDF-\d\.\d\s*[\r\n%]")
_HTML_OPENING = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype html|html|head|body)\b", re.I | re.S
)
_TAG = re.compile(r"<[a-z][a-z0-9]*[\s/>]", re.I)
_NEVER_IN_TEXT = re.compile("[\x00-\x06\x0e-\x19]")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff\ufffe\uffff]")
_HEADING = re.compile(r"\s*(?:---\n.*?\n---\s*)?# +([^\n]+)", re.S)
_SAMPLE = 4096
_LONGEST_TITLE = 200

# Importing trafilatura warns, over the screen, about a proxy library for a downloader that is not used.
warnings.filterwarnings("ignore", "SOCKS support in urllib3")


def extract(data: bytes, *, content_type: str = "", name: str = "", url: str = "") -> Document:
    """Blocks. Raises a ToolError that says what the data is, if it holds no text to read."""
    if is_pdf(data):
        from agent.tools.reading.pdf import read_pdf

        document = read_pdf(data)
    else:
        document = _read_text(data, content_type.lower(), PurePath(name).suffix.lower())
    return tidied(document, name)


def is_pdf(data: bytes) -> bool:
    # The format lets stray bytes precede the header; the trailer tells that from text which quotes one.
    return data.startswith(b"%PDF-") or bool(_PDF_HEADER.search(data, 0, 1024) and b"%%EOF" in data[-1024:])


def tidied(document: Document, name: str = "") -> Document:
    text = _UNSTORABLE.sub("", re.sub(r"\r\n?", "\n", document.text)).strip("\n").rstrip()
    if not text:
        raise ToolError("It is empty.")
    title = " ".join(_UNSTORABLE.sub("", document.title or PurePath(name).name).split())
    return replace(document, title=title[:_LONGEST_TITLE], text=text)


def _read_text(data: bytes, content_type: str, suffix: str) -> Document:
    from w3lib.encoding import html_to_unicode

    if _IMAGE.match(data) or content_type.startswith("image/svg"):
        raise ToolError("It is an image, which has no text to read.")
    _, text = html_to_unicode(content_type, data)
    sample = text[:_SAMPLE].replace("\r\n", "\n")
    if len(_NEVER_IN_TEXT.findall(sample)) > 1 + len(sample) // 100:
        kind = content_type.partition(";")[0] or suffix or "of an unknown kind"
        raise ToolError(f"It is binary data ({kind}), not HTML, PDF or text.")
    claims_html = "html" in content_type or suffix in (".html", ".htm", ".xhtml")
    if _HTML_OPENING.match(sample) or (claims_html and _TAG.search(text)):
        from agent.tools.reading.html import read_html

        return read_html(text)
    heading = _HEADING.match(sample)
    return Document(heading[1] if heading else "", text)
