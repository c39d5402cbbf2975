"""A Word document: mammoth turns it into HTML, which is then read like any other."""

import re
from typing import Any

import mammoth
from lxml import etree

from agent.errors import ToolError
from agent.history.records import UNKNOWN, Record
from agent.reading.document import Document, with_notes
from agent.reading.formats.archive import Parts, repack
from agent.reading.formats.office import attribute, parse, related
from agent.reading.formats.word.authors import authors_of
from agent.reading.formats.word.drawing import draw
from agent.reading.formats.word.numbering import Numbering
from agent.reading.formats.word.styles import Styles, W, text_run
from agent.reading.formats.wrapped import read_wrapped
from agent.reading.html.fragment import read_fragment

_STYLES = "p[style-name='Title'] => h1:fresh\ncomment-reference => sup"
_MOST_BYTES = 20_000_000  # of XML; mammoth takes about a second and 30 MB for each megabyte
_TEXT = re.compile(r"word/(document|footnotes|endnotes|comments)\d*\.xml")
_MARGIN = re.compile(r"word/(header|footer)\d*\.xml")
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(wordprocessingml|officeDocument)/(main|math)")
_NOT_READ = {
    "word/media/": "Its pictures are not read.",
    "word/charts/chart": "Its charts are not read.",
    "word/diagrams/data": "Its SmartArt diagrams are not read.",
    "word/embeddings/": "Its embedded objects, such as worksheets or old-style equations, are not read.",
    "word/activeX/": "Its ActiveX controls, such as tick boxes, are not read.",
}


def read_word(parts: Parts) -> Document:
    texts, margins = ([name for name in sorted(parts) if kind.fullmatch(name)] for kind in (_TEXT, _MARGIN))
    if (size := sum(len(parts[name]) for name in texts)) > _MOST_BYTES:
        raise ToolError(
            f"This Word file unpacks to {size / 1e6:.0f} MB. The limit is {_MOST_BYTES // 10**6} MB."
        )
    notes = [note for start, note in _NOT_READ.items() if any(name.startswith(start) for name in parts)]
    if any(mark in parts[name] for name in texts for mark in (b"<w:del ", b"<w:ins ", b"<w:moveTo ")):
        notes.append("It has tracked changes, and is read as if they were all accepted.")
    styles, lists = Styles(_parsed(parts, "word/styles.xml")), _parsed(parts, "word/numbering.xml")
    trees = {name: _parsed(parts, name) for name in (*texts, *margins)}
    if sum(draw(tree, styles, Numbering(lists, styles)) for tree in trees.values()):
        notes.append("Its hidden text is left out.")
    for name in texts:
        _write_out_inserts(trees[name], name, parts)
    text = _converted(parts | {name: etree.tostring(trees[name]) for name in texts})
    title = text.partition("\n")[0].removeprefix("# ") if text.startswith("# ") else ""
    blocks = [text, *_margins([trees[name] for name in margins])]
    creator = parse(parts.get("docProps/core.xml")).findtext("{*}creator", "")
    authors = authors_of(trees.get("word/document.xml", parse(None)), styles, creator)
    record = Record(title=title, authors=authors) if authors else UNKNOWN
    return Document(title, with_notes("\n\n".join(filter(None, blocks)), notes), record=record)


def _parsed(parts: Parts, name: str) -> Any:
    return parse(_STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/\2", parts.get(name, b"")))


def _converted(parts: Parts) -> str:
    picture = mammoth.images.img_element(lambda image: {"alt": image.alt_text or "no description"})
    html = mammoth.convert_to_html(repack(parts), style_map=_STYLES, convert_image=picture).value
    html = html.replace(">↑</a>", "></a>")  # the way back from a footnote
    return read_fragment(html.replace("<table>", '<table role="table">'))


def _write_out_inserts(tree: Any, name: str, parts: Parts) -> None:
    """Report generators insert a whole web page or RTF file, which Word converts as it opens."""
    for insert in list(tree.iter(f"{W}altChunk")):
        _, target = related(parts, name).get(attribute(insert, "id"), ("", ""))
        written = parts.get(target, b"").decode(errors="replace")
        if target.endswith((".htm", ".html", ".xhtml", ".txt")):
            text = read_fragment(written)
        else:
            text = inner.text if (inner := read_wrapped(written)) else "[An inserted document, not read]"
        insert.tag = f"{W}p"
        for line in text.split("\n"):
            insert.extend([text_run("".join(filter(str.isprintable, line))), etree.Element(f"{W}br")])


def _margins(trees: list[Any]) -> list[str]:
    """Headers and footers, which mammoth leaves out. They may be all that says "Draft"."""
    lines = (
        "".join(each.text or " " for each in paragraph.iter(f"{W}t", f"{W}tab", f"{W}br")).strip()
        for tree in trees
        for paragraph in tree.iter(f"{W}p")
    )
    return [
        f"Page header or footer: {line}" for line in dict.fromkeys(lines) if line and not line.isdecimal()
    ]
