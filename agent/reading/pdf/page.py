"""One page: its lines, the rules among them, and whether its text can be had at all."""

from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from agent.reading.pdf.drawings import read_drawings, rules_of
from agent.reading.pdf.fractions import with_fractions
from agent.reading.pdf.glyphs import read_glyphs
from agent.reading.pdf.letters import UNKNOWN, as_letters
from agent.reading.pdf.lines import lines_of
from agent.reading.pdf.shapes import Page, Sheet

_OUTLINED_TEXT = 1000  # segments, on a page whose letters were turned into shapes


def read_page(pdf: pdfium.PdfDocument, index: int) -> Page:
    try:
        with closing(pdf[index]) as page:
            if not _has_filled_in_text(page):
                return _contents(page)
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        with closing(pdf[index]) as page:  # flattening shows only in a page that is loaded anew
            return _contents(page)
    except pdfium.PdfiumError:
        return Page([], is_damaged=True)


def _has_filled_in_text(page: pdfium.PdfPage) -> bool:
    """A form's answers, and text typed over a page, are kept apart from the page's own."""
    kinds = set()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        kinds.add(raw.FPDFAnnot_GetSubtype(annotation := raw.FPDFPage_GetAnnot(page, index)))
        raw.FPDFPage_CloseAnnot(annotation)
    return bool(kinds & {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT})


def _contents(page: pdfium.PdfPage) -> Page:
    drawings = read_drawings(page)
    sheets = []
    for angle, glyphs in sorted(read_glyphs(page).items(), key=lambda each: -len(each[1])):
        level, upright = rules_of(drawings.edges, angle)
        if lines := lines_of(with_fractions(as_letters(glyphs), level)):
            sheets.append(Sheet(lines, level, upright))
    text = "".join(line.text for sheet in sheets for line in sheet.lines)
    if is_garbled := text.count(UNKNOWN) > len(text) / 2:
        for sheet in sheets:
            sheet.lines = [line for line in sheet.lines if UNKNOWN not in line.text]
    is_picture = drawings.pictured > 0.5 or drawings.segments > _OUTLINED_TEXT
    if not text:
        is_picture = bool(drawings.pictured or drawings.segments)
    return Page(sheets, is_picture, is_garbled)
