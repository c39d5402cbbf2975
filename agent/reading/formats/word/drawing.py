"""Rewrites what Word draws as plain paragraphs and runs, which are all that mammoth reads."""

from typing import Any

from lxml import etree

from agent.reading.formats.office import PRIVATE, attribute, drawn, is_on
from agent.reading.formats.word.fields import write_out_fields
from agent.reading.formats.word.formulas import write_out_formulas
from agent.reading.formats.word.numbering import Numbering
from agent.reading.formats.word.styles import Properties, Styles, W, set_property, text_run

_WRAPPERS = [f"{W}{name}" for name in ("fldSimple", "dir", "bdo", "sdt", "sdtContent", "ruby", "rubyBase")]
_NOT_DRAWN = [f"{W}{name}" for name in ("sdtPr", "sdtEndPr", "rt", "rubyPr", "moveFrom")]
_SMALLEST = 2  # half-points; text of this size is a speck
_LEAST_SHIFT = 4  # half-points
_LONGEST_MARK = 12  # characters; a longer run is shifted only to align it
_HEADING_LEVELS = tuple("012345")
_BACKDROPS = "//*[local-name() = 'background' or @behindDoc = '1' or contains(@style, 'z-index:-')]"


def draw(tree: Any, styles: Styles, numbering: Numbering) -> bool:
    """Returns whether hidden text was left out."""
    _choose_alternatives(tree)
    for mark in tree.iterfind(f".//{W}pPr/{W}rPr/{W}moveFrom"):
        mark.tag = f"{W}del"
    write_out_fields(tree)
    for box in tree.iter("{*}checkbox"):
        _tick(box)
    etree.strip_elements(tree, *_NOT_DRAWN)
    etree.strip_tags(tree, *_WRAPPERS)
    hidden = _hidden(tree, styles)
    has_hidden_text = any("".join(each.itertext(f"{W}t", with_tail=False)).strip() for each in hidden)
    for each in hidden:
        each.getparent().remove(each)
    for run in tree.iter(f"{W}r"):
        _draw_run(run, styles.of_run(run))
    write_out_formulas(tree)
    _lift_text_boxes(tree)
    for paragraph in tree.iter(f"{W}p"):
        if paragraph.find(f"{W}pPr/{W}rPr/{W}del") is None:
            numbering.write_out(paragraph)
        level = attribute(styles.of_paragraph(paragraph).get("outlineLvl"))
        if level in _HEADING_LEVELS and paragraph.getparent().tag == f"{W}body":
            set_property(paragraph, "pPr/pStyle", f"Heading{int(level) + 1}")
    for skipped in list(tree.iterfind(f".//{W}trPr/{W}gridBefore")):  # a row that starts further right
        skipped.getparent().addnext(cell := etree.Element(f"{W}tc"))
        set_property(cell, "tcPr/gridSpan", attribute(skipped))
        if attribute(skipped) == "0":
            cell.getparent().remove(cell)
    return has_hidden_text


def _choose_alternatives(tree: Any) -> None:
    """A shape is stored twice, for new and for old programs. Old ones get a formula as a picture."""
    for choices in list(tree.iter("{*}AlternateContent")):
        has_formula = len(choices) and choices[0].find(".//{*}oMath") is not None
        choices[:] = choices[:1] if has_formula else choices[-1:]
    etree.strip_tags(tree, "{*}AlternateContent", "{*}Choice", "{*}Fallback")


def _tick(box: Any) -> None:
    """The sign that a tick box holds may be in any font, or absent."""
    if (content := box.getparent().getparent().find(f"{W}sdtContent")) is not None:
        sign = text_run("☒" if is_on(box.find("{*}checked")) else "☐")
        if (run := content.find(f".//{W}r")) is None:
            next(content.iter(f"{W}p"), content).append(sign)
        elif len(run.findtext(f"{W}t", "")) < 2:
            run.getparent().replace(run, sign)


def _hidden(tree: Any, styles: Styles) -> list[Any]:
    is_paper_white = tree.tag == f"{W}document" and not tree.xpath(_BACKDROPS)
    hidden = [row for row in tree.iter(f"{W}tr") if is_on(row.find(f"{W}trPr/{W}hidden"))]
    for run in tree.iter("{*}r"):  # those of formulas too
        properties = styles.of_run(run)
        size = attribute(properties.get("sz"))
        is_speck = size.isdecimal() and int(size) <= _SMALLEST and run.find(f"{W}t") is not None
        if (
            is_on(properties.get("vanish"))
            or is_speck
            or (is_paper_white and _is_white(run, properties, styles))
        ):
            hidden.append(run)
    return hidden


def _is_white(run: Any, properties: Properties, styles: Styles) -> bool:
    """On nothing that could give it a colour to stand on."""
    if attribute(properties.get("color")).upper() != "FFFFFF" or run.find(f"{W}t") is None:
        return False
    if is_on(properties.get("highlight")) or any(True for _ in run.iterancestors(f"{W}txbxContent")):
        return False
    shades = [properties.get("shd"), *(styles.of_paragraph(p).get("shd") for p in run.iterancestors(f"{W}p"))]
    for part in run.iterancestors(f"{W}tc", f"{W}tr", f"{W}tbl"):
        shades += [part.find(f"{W}{kind}/{W}shd") for kind in ("tcPr", "tblPrEx", "tblPr")]
        shades += styles.shades(attribute(part.find(f"{W}tblPr/{W}tblStyle")))
    return all(
        attribute(each, "fill").upper() in ("", "AUTO", "FFFFFF") and attribute(each) in ("", "clear", "nil")
        for each in shades
    )


def _draw_run(run: Any, properties: Properties) -> None:
    fonts = properties.get("rFonts")
    font = "" if attribute(fonts, "asciiTheme") else attribute(fonts, "ascii") or attribute(fonts, "hAnsi")
    for each in run:
        match each.tag.removeprefix(W):
            case "t" if is_on(properties.get("caps")):
                letters = drawn(each.text or "", font)
                each.text = "".join(letter if letter in "µμß" else letter.upper() for letter in letters)
            case "t":
                each.text = drawn(each.text or "", font)
            case "sym":
                sign = drawn(chr(max(int(attribute(each, "char"), 16), ord(" "))), attribute(each, "font"))
                is_known = not PRIVATE <= ord(sign) <= PRIVATE + 0xFF
                each.tag, each.text = f"{W}t", sign if is_known else "[Symbol, not read]"
            case "cr" | "br":  # or the words around a page break would run together
                each.tag = f"{W}br"
                each.attrib.clear()
            case "ptab":
                each.tag = f"{W}tab"
    if is_on(properties.get("strike")) or is_on(properties.get("dstrike")):
        set_property(run, "rPr/strike", "1")
    height = attribute(properties.get("position"))
    shift = int(height) if height.removeprefix("-").isdecimal() else 0
    if alignment := attribute(properties.get("vertAlign")):
        set_property(run, "rPr/vertAlign", alignment)
    elif abs(shift) >= _LEAST_SHIFT and 0 < len(run.findtext(f"{W}t", "")) <= _LONGEST_MARK:
        set_property(run, "rPr/vertAlign", "superscript" if shift > 0 else "subscript")


def _lift_text_boxes(tree: Any) -> None:
    """Each follows the paragraph that it is anchored in. A watermark or WordArt is a text box too."""
    for box in reversed(list(tree.iter(f"{W}txbxContent", "{*}textpath"))):
        if words := box.get("string"):
            etree.SubElement(box, f"{W}p").append(text_run(words))
        if (anchor := next(box.iterancestors(f"{W}p"), None)) is not None:
            for block in reversed(box):
                anchor.addnext(block)
