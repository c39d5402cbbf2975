"""From a PDF's bytes to a Document, step by step."""

import re
import threading
from contextlib import closing
from dataclasses import replace
from itertools import islice

import pypdfium2 as pdfium

from agent.errors import ToolError
from agent.history.records import Name
from agent.reading.document import Document
from agent.reading.pdf.figures import take_figures
from agent.reading.pdf.floats import with_floats
from agent.reading.pdf.front_matter import front_of, paragraphs_of
from agent.reading.pdf.furniture import remove_furniture
from agent.reading.pdf.headings import mark_headings
from agent.reading.pdf.imprint import own_doi, own_journal, own_year
from agent.reading.pdf.markdown import is_scan, markdown
from agent.reading.pdf.order import columns_of
from agent.reading.pdf.page import read_page
from agent.reading.pdf.paragraphs import blocks_of
from agent.reading.pdf.shapes import Page, usual_style
from agent.reading.wrapping import mended

_PDFIUM = threading.Lock()  # the library is not thread-safe, even across documents
# In a file that says its pages turn leftwards, pdfium reverses the words of every script.
_BOUND_ON_THE_RIGHT = re.compile(rb"(/Direction\s*)/R2L")
_MOST_PAGES = 5000
_MOST_BOOKMARKS = 5000


def read_pdf(data: bytes) -> Document:
    pages, stated, bookmarks, notes = _opened(data)
    furniture = remove_furniture(pages)
    margins = "\n".join(furniture.first_page)
    if furniture.watermarks:
        notes.append(f"Its pages bear the watermark {' '.join(furniture.watermarks)[:100]!r}.")
    scans = sum(map(is_scan, pages))
    if not (lines := [line for page in pages for line in page.lines]) and not scans:
        is_damaged = any(page.is_damaged for page in pages)
        raise ToolError("It is a damaged or incomplete PDF." if is_damaged else "Its pages are blank.")
    if not lines:
        return Document(
            "", markdown(pages, [[] for _ in pages], notes), pages=len(pages), scanned_pages=scans
        )
    body = usual_style(lines)
    figures = [[] if is_scan(page) else take_figures(page, body) for page in pages]
    blocks = [[block for sheet in page.sheets for block in blocks_of(columns_of(sheet))] for page in pages]
    front = front_of(pages, blocks, stated, body)
    if front.heading:
        title, *rest = front.heading
        title.level, title.text = 1, " ".join(each.text for each in front.heading)
        blocks = [[block for block in page if block not in rest] for page in blocks]
    mark_headings([block for page in blocks for block in page if block not in front.credits], body, bookmarks)
    last_page = mended("\n".join(each.text for each in paragraphs_of(next(filter(None, blocks[::-1]), []))))
    record = replace(
        own_journal(margins, front.text),
        title=front.title,
        authors=tuple(map(Name.parse, front.authors)),
        year=own_year(margins, front.text),
        doi=own_doi(data, stated["Subject"], margins, front.text, last_page),
    )
    text = markdown(pages, list(map(with_floats, blocks, figures)), notes, is_typewritten=body.is_fixed)
    return Document(front.title, text, record=record, pages=len(pages), scanned_pages=scans)


def _opened(data: bytes) -> tuple[list[Page], dict[str, str], set[str], list[str]]:
    """The pages, what the file states about itself, the titles of its bookmarks, and notes for a reader."""
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(_BOUND_ON_THE_RIGHT.sub(rb"\1/L2R", data))) as pdf:
            if len(pdf) > _MOST_PAGES:
                raise ToolError(f"This PDF has {len(pdf):,} pages. The limit is {_MOST_PAGES:,}.")
            if pdf.get_formtype() == pdfium.raw.FORMTYPE_ACRO_FORM:
                pdf.init_forms()  # which draws the answers that the file leaves to its viewer
            pages = [read_page(pdf, index) for index in range(len(pdf))]
            bookmarks = {each.get_title() for each in islice(pdf.get_toc(), _MOST_BOOKMARKS)}
            return pages, pdf.get_metadata_dict(), bookmarks, _attachments(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise ToolError("It is an encrypted PDF, which needs a password.") from error
        raise ToolError("It is a damaged or incomplete PDF.") from error


def _attachments(pdf: pdfium.PdfDocument) -> list[str]:
    """A note that names them. Acrobat attaches its own settings."""
    names = (pdf.get_attachment(index).get_name() for index in range(min(pdf.count_attachments(), 10)))
    listed = ", ".join(repr(name[:60]) for name in names if not name.endswith(".joboptions"))
    return [f"Files within this PDF were not read: {listed}."] if listed else []
