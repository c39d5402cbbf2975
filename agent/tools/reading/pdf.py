"""The text of a PDF, page by page, with its printed lines joined into paragraphs."""

import re
import threading
import unicodedata
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median

import pypdfium2 as pdfium

from agent.errors import ToolError
from agent.tools.reading.document import Document

_PDFIUM = threading.Lock()  # the library is not thread-safe, even across documents
_BROKEN_WORD = re.compile(r"(?<!\w)(\w*+)\ufffe(\w*)")  # how pdfium marks a hyphen at the end of a line
_COMPOUND = re.compile(r"(?<!\w)(?=(\w++-\w+))")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_URL_AT_END = re.compile(r"https?:\S*[./=_-]$")
_URL_GOES_ON = re.compile(r"[a-z0-9][\w-]*[./?=]\w")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'”’)\]]*$")
_LONGEST_TITLE = 250  # any more, and the largest type on the page is its body text
_NO_TEXT = "(no text on this page)"


@dataclass(frozen=True, slots=True)
class _Line:
    """In points, up from the foot of the page. A line with a broken word ends lower than it starts."""

    text: str
    left: float
    right: float
    start_y: float
    end_y: float
    height: float


def read_pdf(data: bytes) -> Document:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as pdf:
            pages = [_lines(page) for page in pdf]
            stated_title = pdf.get_metadata_value("Title")
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise ToolError("It is an encrypted PDF, which needs a password.") from error
        raise ToolError("It is a damaged or incomplete PDF.") from error
    if not any(pages):
        raise ToolError("It is a scanned PDF: its pages are images, with no text to read.")
    text = "\n\n".join(f"[Page {number}]\n{_flowed(lines)}" for number, lines in enumerate(pages, 1))
    return Document(_mended(_title(stated_title, pages[0])), _mended(text))


def _lines(page: pdfium.PdfPage) -> list[_Line]:
    lines = []
    with closing(page), closing(page.get_textpage()) as characters:

        def box(offset: int) -> tuple[float, float, float, float]:
            index = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(characters, offset)
            left, bottom, right, top = characters.get_charbox(max(index, 0), loose=True)
            return left, bottom, right, top

        offset = 0
        for text in characters.get_text_range().split("\r\n"):
            if text.strip():
                left, bottom, _, top = box(offset + len(text) - len(text.lstrip()))
                _, end_y, right, _ = box(offset + _utf16_length(text.rstrip()) - 1)
                lines.append(_Line(text.strip(), left, right, bottom, end_y, top - bottom))
            offset += _utf16_length(text) + 2
    return lines


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _flowed(lines: list[_Line]) -> str:
    if not lines:
        return _NO_TEXT
    drops = [above.end_y - below.start_y for above, below in pairwise(lines) if above.end_y > below.start_y]
    spacing = median(drops or [0])
    parts = [lines[0].text]
    for index, (above, below) in enumerate(pairwise(lines)):
        column = [line for line in lines[max(index - 3, 0) : index + 4] if line.left < above.right]
        margin = max((line.right for line in column), default=above.right)
        parts += [_separator(above, below, spacing, margin), below.text]
    return "".join(parts)


def _separator(above: _Line, below: _Line, spacing: float, margin: float) -> str:
    """A blank line between paragraphs, a newline after a row or a heading, a space where prose wrapped."""
    drop = above.end_y - below.start_y
    is_short = margin - above.right > 4 * above.height
    is_indented = below.left - above.left > below.height / 2
    if drop > 1.35 * max(spacing, above.height):
        return "\n\n"
    if below.text[0] in ",;)" or (_URL_AT_END.search(above.text) and _URL_GOES_ON.match(below.text)):
        return ""
    if _SENTENCE_END.search(above.text) and (is_short or is_indented):
        return "\n\n"
    is_row = is_short or len(above.text) < 30 or above.text[-1].isdigit()
    return "\n" if is_row and not below.text[0].islower() else " "


def _title(stated: str, first_page: list[_Line]) -> str:
    """The stated title is often a file name or a job number, so the first page must bear it out."""
    printed = " ".join(line.text for line in first_page).casefold()
    if stated.strip() and all(word in printed for word in re.findall(r"\w+", stated.casefold())):
        return stated
    # The margin of a preprint may carry a large stamp, which is turned on its side.
    level = [
        line for line in first_page if " " in line.text and abs(line.right - line.left) > line.height * 3
    ]
    if not level:
        return stated
    largest = max(level, key=lambda line: round(line.height))
    run = takewhile(
        lambda line: abs(line.height - largest.height) < 1, first_page[first_page.index(largest) :]
    )
    title = " ".join(line.text for line in run)
    return title if len(title) <= _LONGEST_TITLE else stated or largest.text


def _mended(text: str) -> str:
    """Rejoins broken words, keeping the hyphen in those that the document hyphenates elsewhere."""
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    compounds = set(_COMPOUND.findall(text.lower()))

    def rejoin(word: re.Match[str]) -> str:
        hyphenated = f"{word[1]}-{word[2]}"
        is_one_word = word[1].isalpha() and (word[2].islower() or word[0].isupper())
        return word[1] + word[2] if is_one_word and hyphenated.lower() not in compounds else hyphenated

    return _BROKEN_WORD.sub(rejoin, text).replace("\ufffe", "")
