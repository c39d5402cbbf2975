"""A Word document: mammoth turns it into HTML, which is then read like any other."""

import mammoth
from lxml import etree

from agent.errors import ToolError
from agent.reading.document import Document, with_notes
from agent.reading.formats.archive import Parts, repack
from agent.reading.formats.word_formulas import write_out_formulas
from agent.reading.html.fragment import read_fragment

_STYLES = "p[style-name='Title'] => h1:fresh\ncomment-reference => sup"
_MOST_BYTES = 20_000_000  # of XML; mammoth takes about a second and 30 MB for each megabyte
_NOT_READ = {
    "word/charts/chart": "Its charts are not read.",
    "word/diagrams/data": "Its SmartArt diagrams are not read.",
    "word/embeddings/": "Its embedded objects, such as worksheets or old-style equations, are not read.",
}


def read_word(parts: Parts) -> Document:
    texts = [name for name in parts if name.startswith(("word/document", "word/footnotes", "word/endnotes"))]
    if (size := sum(len(parts[name]) for name in texts)) > _MOST_BYTES:
        raise ToolError(
            f"This Word file unpacks to {size / 1e6:.0f} MB. The limit is {_MOST_BYTES // 10**6} MB."
        )
    notes = [note for start, note in _NOT_READ.items() if any(name.startswith(start) for name in parts)]
    if any(b"<w:del " in parts[name] or b"<w:ins " in parts[name] for name in texts):
        notes.append("It has tracked changes, and is read as if they were all accepted.")
    readable = parts | {name: write_out_formulas(parts[name]) for name in texts if b"oMath" in parts[name]}
    picture = mammoth.images.img_element(lambda image: {"alt": image.alt_text or "no description"})
    html = mammoth.convert_to_html(repack(readable), style_map=_STYLES, convert_image=picture).value
    html = html.replace(">↑</a>", "></a>")  # the way back from a footnote
    text = read_fragment(html.replace("<table>", '<table role="table">'))
    title = text.partition("\n")[0].removeprefix("# ") if text.startswith("# ") else ""
    return Document(title, with_notes("\n\n".join(filter(None, [text, *_margins(parts)])), notes))


def _margins(parts: Parts) -> list[str]:
    """Headers and footers, which mammoth leaves out. They may be all that says "Draft"."""
    margins = (
        etree.fromstring(parts[name])
        for name in sorted(parts)
        if name.startswith(("word/header", "word/footer"))
    )
    lines = (
        "".join(each.itertext("{*}t", with_tail=False)).strip()
        for xml in margins
        for each in xml.iter("{*}p")
    )
    return [
        f"Page header or footer: {line}" for line in dict.fromkeys(lines) if line and not line.isdecimal()
    ]
