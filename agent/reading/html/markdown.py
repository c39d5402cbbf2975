"""Writes an element as Markdown. Bold and italics are left unmarked, so that a quotation stays verbatim."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import repeat

from agent.reading.fence import fenced
from agent.reading.html.grid import grid, holds_data, starts_with_headers
from agent.reading.html.links import Link, Links
from agent.reading.html.tree import BLOCKS, HEADINGS, Element, text_of
from agent.reading.numerals import lettered, roman
from agent.reading.raised import shifted
from agent.reading.table import markdown_table

_LINE_BREAK = "\x00"  # cannot be in the tree, and survives the collapsing of white space
_UNSEEN = re.compile("[\u00ad\u200b\u2060\ufeff]")
_NEEDLESS_SEMICOLON = re.compile(r"(?<=[,.:;]); |; (?=[(,])")
_NESTING = "count(ancestor::li | ancestor::blockquote)"
_DEEPEST_INDENT = 6
_SHORTEST_DESCRIPTION = 30  # characters; a shorter alt is a label, such as "logo"


def markdown(element: Element, links: Links) -> str:
    return "\n\n".join(_Writer(links).blocks_in(element))


class _Writer:
    def __init__(self, links: Links | None) -> None:
        self._links = links
        self._blocks: list[str] = []
        self._words: list[str] = []
        self._pending: list[Link] = []

    def blocks_in(self, element: Element) -> list[str]:
        self._write_contents(element)
        self._end_paragraph()
        return self._blocks

    def _write_contents(self, element: Element) -> None:
        self._words.append(element.text or "")
        for child in element:
            if child.tag in BLOCKS:
                self._end_paragraph()
                self._blocks += filter(None, self._block(child))
            else:
                self._write_inline(child)
            self._words.append(child.tail or "")

    def _end_paragraph(self) -> None:
        if text := _plain("".join(self._words)):
            self._blocks.append(self._linked(text, self._pending))
        self._words, self._pending = [], []

    def _write_inline(self, element: Element) -> None:
        match element.tag:
            case "br" if self._words[-2:-1] == [_LINE_BREAK] and not self._words[-1].strip():
                self._end_paragraph()
            case "br":
                self._words.append(_LINE_BREAK)
            case "img":
                self._words.append(_image(element))
            case "iframe" | "embed" | "object" | "video" | "audio":
                if source := element.get("src") or element.get("data"):
                    self._words.append(
                        label := f"[Embedded, not read: {element.get('title') or element.tag}]"
                    )
                    self._pending.append(Link(label, source))
            case "input" if element.get("type") in ("checkbox", "radio") and _is_in_a_cell(element):
                self._words.append("[x]" if "checked" in element.attrib else "[ ]")
            case "i" | "span" if not len(element) and not element.text and _is_in_a_cell(element):
                self._words.append(element.get("aria-label") or element.get("title") or "")
            case "sup" | "sub":
                before = next(filter(None, reversed(self._words)), "")
                self._words.append(shifted(element.text_content(), before, is_raised=element.tag == "sup"))
            case "code" if "\n" not in element.text_content().strip():
                self._words.append((code := element.text_content()) and f"`{code}`")
            case "code":
                self._end_paragraph()
                self._blocks.append(_fenced(element))
            case "del" | "s" | "strike" if text_of(element):
                self._write_between("~~", element, "~~")
            case "q":
                self._write_between("“", element, "”")
            case "a" if _is_note_mark(element):
                self._words.append(f"[{text_of(element)}]")
            case "a" if element.get("href"):
                self._write_link(element)
            case _:
                self._write_contents(element)

    def _write_between(self, opening: str, element: Element, closing: str) -> None:
        self._words.append(opening)
        self._write_contents(element)
        self._words.append(closing)

    def _write_link(self, link: Element) -> None:
        blocks, words = len(self._blocks), len(self._words)
        self._write_contents(link)
        if not text_of(link):
            return
        if len(self._blocks) > blocks:  # a card: the link is around whole blocks
            self._blocks[-1] = self._linked(self._blocks[-1], [Link(text_of(link), link.get("href"))])
        else:
            self._pending.append(
                Link(" ".join(_plain("".join(self._words[words:])).split()), link.get("href"))
            )

    def _block(self, element: Element) -> list[str]:
        match element.tag:
            case tag if tag in HEADINGS:
                return [self._heading(element)]
            case "pre":
                return [_fenced(element)]
            case "ul" | "ol" | "menu" | "blockquote" if element.xpath(_NESTING) > _DEEPEST_INDENT:
                return self._inside(element)
            case "ul" | "ol" | "menu":
                return [self._list(element)]
            case "blockquote":
                return [re.sub(r"(?m)^", "> ", block) for block in self._inside(element)]
            case "table" if holds_data(element):
                return self._table(element)
        return self._inside(element)

    def _inside(self, element: Element) -> list[str]:
        return _Writer(self._links).blocks_in(element)

    def _heading(self, element: Element) -> str:
        title = " ".join(" ".join(_Writer(None).blocks_in(element)).split())
        return title and self._linked(f"{'#' * int(element.tag[1])} {title}", _links_in(element))

    def _linked(self, text: str, links: list[Link]) -> str:
        return self._links.after(text, links) if self._links and links else text

    def _list(self, element: Element) -> str:
        markers, items = _numbers(element) if element.tag == "ol" else repeat("- "), []
        for child in element:
            marker = next(markers) if child.tag == "li" else ""
            if marker == "- " and len(child) == 1 and child[0].tag == "ul" and not _own_text(child):
                marker = ""  # it only indents the list within it
            if text := "\n".join(self._block(child)):
                items.append(marker + text.replace("\n", "\n  ") if marker else text)
            items += [tail] if (tail := (child.tail or "").strip()) else []
        return "\n".join(filter(None, [(element.text or "").strip(), *items]))

    def _table(self, table: Element) -> list[str]:
        """Its links follow it, so that cells hold only their values."""
        captions = [block for each in table.iterchildren("caption") for block in self._inside(each)]
        rows = [(row, _links_in(row)) for row in table.xpath("*/tr")]
        uses = Counter(link.label for _, links in rows for link in links)
        named = [
            Link(f"{text_of(row[0])[:25]}: {label}" if uses[label] > 1 else label, href)
            for row, links in rows
            for label, href in links
        ]
        return [
            *captions,
            markdown_table(grid(table, _cell), may_have_titles=not starts_with_headers(table)),
            *(self._links.lines(named) if self._links else ()),
        ]


def _numbers(listing: Element) -> Iterator[str]:
    """As the reader sees them, since the text may refer to item 7 or to clause (b)."""

    def stated(element: Element, attribute: str, default: int) -> int:
        return int(value) if (value := element.get(attribute, "")[:9]).isdecimal() else default

    items, step = listing.findall("li"), -1 if "reversed" in listing.attrib else 1
    number = stated(listing, "start", len(items) if step < 0 else 1)
    for item in items:
        number = stated(item, "value", number)
        form = listing.get("type") or "1"
        numeral = roman(number) if form in "iI" else lettered(number) if form in "aA" else str(number)
        yield f"{numeral.upper() if form.isupper() else numeral}. "
        number += step


def _own_text(element: Element) -> str:
    return "".join(element.xpath("text()")).strip()


def _plain(words: str) -> str:
    lines = (" ".join(line.split()) for line in _UNSEEN.sub("", words).split(_LINE_BREAK))
    return "\n".join(filter(None, lines))


def _cell(cell: Element) -> str:
    lines = "\n".join(_Writer(None).blocks_in(cell)).splitlines()
    values = (line.strip().removeprefix("- ") for line in lines if not line.startswith(("|---", "```")))
    return _NEEDLESS_SEMICOLON.sub(" ", "; ".join(filter(None, values)))


def _links_in(element: Element) -> list[Link]:
    return [
        Link(label, each.get("href")) for each in element.iterfind(".//a[@href]") if (label := text_of(each))
    ]


def _is_note_mark(link: Element) -> bool:
    """A style sheet may be all that raises it, and $450 would become $4501."""
    before = _before(link)
    is_attached = before[-1].isalnum() or before[-1] in ".%"
    return is_attached and "#" in link.get("href", "") and text_of(link).isdecimal()


def _image(image: Element) -> str:
    alt = image.get("alt", "")
    if "alt" in image.attrib and not alt:  # the author says that it is decoration
        return ""
    if _before(image).strip() and (image.tail or "").strip():  # it stands for a word, often a formula
        return f" [Image: {alt}] " if alt else " [Image, not read] "
    return f" [Image: {alt}] " if alt and (_describes(image, alt) or _is_in_a_cell(image)) else ""


def _before(element: Element) -> str:
    previous = element.getprevious()
    return (element.getparent().text if previous is None else previous.tail) or " "


def _describes(image: Element, alt: str) -> bool:
    figure = next(image.iterancestors("figure"), None)
    is_in_caption = figure is not None and " ".join(alt.split()) in text_of(figure)
    return len(alt) >= _SHORTEST_DESCRIPTION and not is_in_caption


def _is_in_a_cell(symbol: Element) -> bool:
    """A tick or a flag may be a cell's whole value."""
    cell = next(symbol.iterancestors("td", "th"), None)
    return cell is not None and not cell.text_content().strip()


def _fenced(element: Element) -> str:
    for each in element.iterdescendants("br", "div"):
        if each.tag == "br" or not (each.text_content() + (each.tail or "")).endswith("\n"):
            each.tail = "\n" + (each.tail or "")
    return fenced(element.text_content())
