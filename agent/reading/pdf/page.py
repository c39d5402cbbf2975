"""One page: its lines, the rules among them, and whether its text can be had at all."""

from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from agent.reading.pdf.annotations import Annotations, read_annotations
from agent.reading.pdf.drawings import read_drawings
from agent.reading.pdf.fractions import with_fractions
from agent.reading.pdf.glyphs import read_glyphs
from agent.reading.pdf.letters import UNKNOWN, as_letters, is_unreadable
from agent.reading.pdf.lines import lines_of
from agent.reading.pdf.rules import rules_of
from agent.reading.pdf.shapes import Box, Page, Sheet
from agent.reading.pdf.strikes import mark_strikes

_OUTLINED_TEXT = 1000  # segments, on a page whose letters were turned into shapes


def read_page(pdf: pdfium.PdfDocument, index: int) -> Page:
    try:
        with closing(pdf[index]) as page:
            added = read_annotations(page)
            if not added.change_the_text:
                return _contents(page, added)
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        with closing(pdf[index]) as page:  # flattening shows only in a page that is loaded anew
            return _contents(page, added)
    except pdfium.PdfiumError:
        return Page([], Box(0, 0, 0, 0), is_damaged=True)


def _contents(page: pdfium.PdfPage, added: Annotations) -> Page:
    drawings = read_drawings(page)
    sheets = []
    by_angle = read_glyphs(page, drawings.unseen)
    by_angle[0] = by_angle.get(0, []) + added.boxes
    for angle, glyphs in by_angle.items():
        level, upright = rules_of(drawings.edges, angle)
        mark_strikes(letters := as_letters(glyphs), level)
        if lines := lines_of(with_fractions(letters, level)):
            sheets.append(Sheet(lines, level, upright, angle))
    sheets.sort(key=lambda sheet: -sum(len(line.text) for line in sheet.lines))
    text = "".join(line.text for sheet in sheets for line in sheet.lines)
    if is_garbled := is_unreadable(text):
        for sheet in sheets:
            sheet.lines = [line for line in sheet.lines if UNKNOWN not in line.text]
    is_picture = drawings.pictured > 0.5 or drawings.segments > _OUTLINED_TEXT
    if not text:
        is_picture = bool(drawings.pictured or drawings.segments)
    return Page(
        sheets,
        drawings.page,
        drawings.graphics,
        added.comments,
        is_picture,
        is_garbled,
        has_hidden_text=drawings.has_hidden_text,
    )
