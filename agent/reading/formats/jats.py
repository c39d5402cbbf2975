"""A paper in JATS, the XML of PubMed Central and of most publishers. It is rewritten as HTML, and read so."""

import re
from html.entities import html5
from typing import Any

from lxml import etree

from agent.errors import ToolError
from agent.history.records import Name, Record, Update
from agent.reading.document import Document, with_notes
from agent.reading.html.fragment import read_fragment

_TAGS = {
    **dict.fromkeys(("sec", "abstract", "trans-abstract", "ack", "app", "ref-list", "notes"), "section"),
    **dict.fromkeys(("glossary", "fn-group", "bio"), "section"),
    **dict.fromkeys(("body", "back", "floats-group", "app-group", "fig", "fig-group", "caption"), "div"),
    **dict.fromkeys(
        ("table-wrap", "table-wrap-foot", "boxed-text", "statement", "supplementary-material"), "div"
    ),
    **dict.fromkeys(("disp-formula", "def-list", "def-item", "fn", "ref", "verse-line", "attrib"), "div"),
    **dict.fromkeys(("preformat", "code"), "pre"),
    **{tag: tag for tag in ("p", "sup", "sub", "table", "thead", "tbody", "tfoot", "tr", "th", "td")},
    **{"list": "ul", "list-item": "li", "disp-quote": "blockquote", "break": "br", "strike": "del"},
    **{"tgroup": "table", "row": "tr", "entry": "td", "ext-link": "a", "title": "p"},
}
_UNTITLED = {"abstract": "Abstract", "ack": "Acknowledgements", "ref-list": "References", "fn-group": "Notes"}
_UPDATES = {
    "retraction-forward": Update("retraction"),
    "expression-of-concern": Update("concern"),
    "correction-forward": Update("correction"),
}
_NEVER_TEXT = ("object-id", "alt-text", "long-desc", "permissions", "colgroup", "col", "institution-id")
_FORMS = ("tex-math", "math", "table", "mixed-citation", "element-citation", "graphic", "inline-graphic")
_ID_LABELS = {"doi": "doi:", "pmid": "PMID ", "pmcid": "", "arxiv": "arXiv:"}
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)")
_TEX_DOCUMENT = re.compile(r"\\begin\{document\}(.*)\\end\{document\}", re.S)
_HREF = "{http://www.w3.org/1999/xlink}href"


def read_jats(markup: str) -> Document:
    article = _parsed(markup)
    record, body = _record(article), article.find("body")
    has_body = body is not None and bool(_text(body))
    paper = etree.Element("body")
    for path in ("front//abstract", "front//trans-abstract", "body", "floats-group", "back"):
        paper.extend(article.findall(path))
    pictured = paper.xpath("count(.//table-wrap[not(.//tr or .//row)])")
    _to_html(paper)
    text = read_fragment(etree.tostring(paper, encoding="unicode", method="html"))
    if not text:
        raise ToolError("It is a paper's record, with none of its text.")
    notes = [] if has_body else ["This is only the abstract. The file does not hold the paper's body."]
    notes += [f"Tables that are only pictures are not read ({pictured:.0f} of them)."] if pictured else []
    text = with_notes(f"# {record.title}\n\n{text}" if record.title else text, notes)
    return Document(record.title, text, record=record, is_partial=not has_body, has_body=has_body)


def _parsed(markup: str) -> Any:
    """The DTD is never loaded, so the characters that it names are written out first."""
    markup = _ENTITY.sub(lambda name: "".join(f"&#{ord(each)};" for each in html5.get(name[1], "")), markup)
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(markup.lstrip().encode(), parser)
    for element in () if root is None else root.iter(etree.Element):
        element.tag = re.split("[}:]", element.tag)[-1]
    if root is None or (article := next(root.iter("article"), None)) is None:
        raise ToolError("It holds no paper.")
    if not re.search(r"</(\w+:)?article>", markup):
        raise ToolError("It is a damaged or incomplete JATS file.")
    return article


def _text(element: Any) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def _record(article: Any) -> Record:
    def stated(path: str) -> str:
        return _text(article.find(f"front/{path}"))

    for named in article.xpath("front/*/title-group | front/*/contrib-group"):
        etree.strip_elements(named, "xref", "fn", with_tail=False)
    ids = {each.get("pub-id-type"): _text(each) for each in article.iterfind("front/article-meta/article-id")}
    pmcid = (ids.get("pmcid") or ids.get("pmc") or "").removeprefix("PMC")
    years = [int(year) for year in article.xpath("front/*/pub-date/year/text()") if year.strip().isdecimal()]
    people = article.xpath("front/*/contrib-group/contrib[not(@contrib-type) or @contrib-type = 'author']")
    related = article.xpath("front/*/related-article/@related-article-type")
    is_notice = article.get("article-type") in ("retraction", "correction", "expression-of-concern")
    titles = (stated(f"article-meta/title-group/{part}") for part in ("article-title", "subtitle"))
    pages = dict.fromkeys(filter(None, (stated("article-meta/fpage"), stated("article-meta/lpage"))))
    return Record(
        origin="stated",
        type="article-journal",
        title=": ".join(filter(None, titles)),
        authors=tuple(name for name in map(_name, people) if str(name)),
        year=min(years, default=None),
        container=stated("journal-meta//journal-title"),
        volume=stated("article-meta/volume"),
        issue=stated("article-meta/issue"),
        pages="-".join(pages) or stated("article-meta/elocation-id"),
        publisher=stated("journal-meta//publisher-name"),
        doi=ids.get("doi", ""),
        pmid=ids.get("pmid", ""),
        pmcid=pmcid and f"PMC{pmcid}",
        updates=() if is_notice else tuple(update for kind, update in _UPDATES.items() if kind in related),
    )


def _name(contributor: Any) -> Name:
    if (group := contributor.find("collab")) is not None:
        etree.strip_elements(group, "contrib-group", with_tail=False)  # its members
        return Name(literal=_text(group))
    family, given, suffix = (
        _text(contributor.find(f".//{part}")) for part in ("surname", "given-names", "suffix")
    )
    return Name(family, given, suffix) if family else Name.parse(_text(contributor.find(".//string-name")))


def _to_html(paper: Any) -> None:
    etree.strip_elements(paper, *_NEVER_TEXT, with_tail=False)
    _choose_alternatives(paper)
    _space_citations(paper)
    _mark_citations(paper)
    _add_headings(paper)
    for label in paper.xpath(".//label"):
        _join_label(label)
    for tex in list(paper.iter("tex-math")):
        source = "".join(tex.itertext())
        source = (found[1] if (found := _TEX_DOCUMENT.search(source)) else source).strip()
        tex.clear(keep_tail=True)
        tex.tag = "math"
        tex.set("alttext", re.sub(r"^\\[\[(]|\\[\])]$", "", source))
    for formula in paper.xpath(".//disp-formula//math"):
        formula.set("display", "block")
    for picture in paper.xpath(
        "(.//disp-formula | .//inline-formula)[not(.//math)]//*[contains(name(), 'graphic')]"
    ):
        picture.text = "[Formula, not read]"
    for element in paper.xpath(".//*[not(ancestor-or-self::math)]"):
        _rename(element)


def _choose_alternatives(paper: Any) -> None:
    """A formula or a table may be there as TeX, as markup and as a picture."""
    for holder in paper.xpath(
        ".//alternatives | .//disp-formula | .//inline-formula | .//citation-alternatives"
    ):
        best = next((tag for tag in _FORMS if holder.find(tag) is not None), None)
        for other in holder:
            if other.tag in _FORMS and other.tag != best:
                other.clear(keep_tail=True)
                other.tag = "span"


def _space_citations(paper: Any) -> None:
    """A reference's parts may come with no punctuation, or even space, between them."""
    for others in paper.iter("etal"):
        others.text = others.text or "et al"
    for identifier in paper.iter("pub-id"):
        label = _ID_LABELS.get(identifier.get("pub-id-type"))
        identifier.text = "" if label is None else f" {label}{_text(identifier)}"
    for part in paper.xpath(".//ref//*[contains(name(), 'citation')]//*"):
        following = part.getnext()
        if (
            following is not None
            and not part.tail
            and part.getparent().tag not in ("article-title", "source")
        ):
            part.tail = {"lpage": "–", "given-names": " ", "name": ", "}.get(following.tag, ". ")


def _mark_citations(paper: Any) -> None:
    """Set flat, "in 2019" and its reference 12 would read as 201912."""
    for mark in paper.xpath(".//xref[not(*) and not(ancestor::sup)]"):
        before = mark.xpath("string(preceding-sibling::node()[1])")[-1:]
        if _text(mark) and (before.isalnum() or before in (".", "%")):
            mark.text = f"[{_text(mark)}]"


def _add_headings(paper: Any) -> None:
    for section in (each for each in list(paper.iter()) if _TAGS.get(each.tag) == "section"):
        title, outer = section.find("title"), [_TAGS.get(each.tag) for each in section.iterancestors()]
        if title is None and section.tag in _UNTITLED and section.getparent().tag in ("body", "back"):
            section.insert(0, title := etree.Element("title"))
            title.text = _UNTITLED[section.tag]
        if title is not None:
            title.tag = f"h{min(2 + outer.count('section'), 6)}"


def _join_label(label: Any) -> None:
    """A table's number goes on one line with its caption, and a section's number with its title."""
    label.tail, following = f" {label.tail or ''}", label.getnext()
    if following is not None and following.tag == "caption" and len(following):
        following = following[0]
    if following is not None and re.fullmatch(r"h\d|title|p", following.tag):
        following.text = f"{_text(label)} {following.text or ''}"
        label.clear(keep_tail=True)


def _rename(element: Any) -> None:
    is_heading, href = re.fullmatch(r"h\d", element.tag), element.get(_HREF, "")
    tag = element.tag if is_heading else _TAGS.get(element.tag, "span")
    if tag == "td" and element.xpath("../parent::thead"):
        tag = "th"
    elif tag == "ul" and element.get("list-type") == "order":
        tag = "ol"
    elif tag == "p" and element.xpath("fig | table-wrap | list | disp-formula | boxed-text"):
        tag = "div"  # HTML would end a paragraph there
    kept = {name: value for name in ("colspan", "rowspan") if (value := element.get(name))}
    element.attrib.clear()
    element.attrib.update(
        kept | ({"role": "table"} if tag == "table" else {"href": href} if tag == "a" else {})
    )
    element.tag = tag
