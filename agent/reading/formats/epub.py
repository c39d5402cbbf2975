"""An EPUB book: web pages in an archive, with a list that gives their order."""

import posixpath
import re
from collections import defaultdict
from typing import Any
from urllib.parse import unquote

from lxml import etree
from w3lib.encoding import html_to_unicode

from agent.errors import ToolError
from agent.reading.document import Document, with_notes
from agent.reading.formats.archive import Parts
from agent.reading.formats.office import attribute
from agent.reading.html.fragment import read_fragment
from agent.reading.html.metadata import described

_ISBN = re.compile(r"(?<![\w/-])97[89](?:-?\d){10}(?![\w-])")


def read_epub(parts: Parts) -> Document:
    path = _xml(parts["META-INF/container.xml"]).find(".//{*}rootfile").get("full-path")
    package = _xml(parts[path])
    files = {
        item.get("id"): posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item.get("href"))))
        for item in package.iterfind("{*}manifest/{*}item")
    }
    chapters = [files.get(each.get("idref"), each.get("idref")) for each in package.iter("{*}itemref")]
    if _encrypted(parts).intersection(chapters):
        raise ToolError("This EPUB file is locked by copy protection (DRM).")
    missing = [name for name in chapters if name not in parts]
    if missing == chapters:
        raise ToolError("It is a damaged or incomplete EPUB file: it has none of its chapters.")
    texts = (
        read_fragment(html_to_unicode(None, parts[name])[1])
        for name in dict.fromkeys(chapters)
        if name in parts
    )
    notes = [f"These chapters are missing from the file: {', '.join(missing[:20])}."] if missing else []
    return described(with_notes("\n\n".join(filter(None, texts)), notes), _declared(package))


def _declared(package: Any) -> dict[str, list[str]]:
    """Dublin Core, under the names that a web page gives it."""
    refinements = {
        (each.get("refines"), each.get("property")): each.text for each in package.iterfind(".//{*}meta")
    }
    declared = defaultdict(list, {"dc.type": ["book"]})
    for name in ("title", "creator", "date", "identifier", "publisher"):
        for each in package.iterfind(f"{{*}}metadata//{{*}}{name}"):
            role = attribute(each, "role") or refinements.get((f"#{each.get('id')}", "role")) or "aut"
            if each.text and role in ("aut", "edt"):  # and no translator or illustrator
                declared["dc.editor" if role == "edt" else f"dc.{name}"].append(each.text)
    declared["citation_isbn"] = _ISBN.findall(" ".join(declared["dc.identifier"]))
    return declared


def _encrypted(parts: Parts) -> set[str]:
    listed = re.findall(rb'CipherReference[^>]*URI="([^"]+)"', parts.get("META-INF/encryption.xml", b""))
    return {unquote(each) for each in listed}


def _xml(content: bytes) -> Any:
    return etree.fromstring(content, etree.XMLParser(recover=True, resolve_entities=False))
