"""The pages as Markdown, each under its `[Page N]` line, with those that could not be read named."""

import re
from itertools import groupby

from agent.reading.document import with_notes
from agent.reading.pdf.labels import LIST_ITEM
from agent.reading.pdf.paragraphs import Block, Paragraph
from agent.reading.pdf.shapes import Page, Style, Table
from agent.reading.pdf.wrapping import mended
from agent.reading.table import markdown_table

_LOOKS_LIKE_OURS = re.compile(r"^(?=#{1,6} |```|\[Page \d+\]$)", re.MULTILINE)
_STAMP = 200  # characters. A page that is a picture, and has no more text than this, was not read


def markdown(pages: list[Page], blocks: list[list[Block]], body: Style) -> str:
    causes = [_why_missing(page) for page in pages]
    texts = []
    for number, (page, cause) in enumerate(zip(blocks, causes, strict=True), 1):
        parts = [f"(text is missing from this page: {cause})"] if cause else []
        parts += [_block(block, body) for block in page]
        texts.append(f"[Page {number}]\n" + ("\n\n".join(parts) or "(no text on this page)"))
    return with_notes(mended("\n\n".join(texts)), _notes(causes))


def _why_missing(page: Page) -> str:
    if page.is_damaged:
        return "damaged"
    if page.is_garbled:
        return "set in a font that names no letters"
    is_unread = page.is_picture and sum(len(line.text) for line in page.lines) < _STAMP
    return "a scan or a picture" if is_unread else ""


def _notes(causes: list[str]) -> list[str]:
    stretches: dict[str, list[str]] = {}
    for cause, run in groupby(enumerate(causes, 1), lambda page: page[1]):
        first, *rest = (number for number, _ in run)
        stretches.setdefault(cause, []).append(f"{first}-{rest[-1]}" if rest else str(first))
    return [
        f"Text is missing from page{'s' * (causes.count(cause) > 1)} {', '.join(pages)}: {cause}."
        for cause, pages in stretches.items()
        if cause
    ]


def _block(block: Block, body: Style) -> str:
    if isinstance(block, Table):
        return markdown_table(block.cells)
    if block.level:
        return f"{'#' * block.level} {' '.join(block.text.split())}"
    is_code = len(block.lines) > 1 and all(line.style.is_fixed for line in block.lines)
    if is_code and not body.is_fixed and not LIST_ITEM.match(block.text):
        return _fenced(block)
    return _LOOKS_LIKE_OURS.sub(r"\\", block.text)


def _fenced(code: Paragraph) -> str:
    margin = min(line.left for line in code.lines)
    lines = (" " * round((line.left - margin) / (0.6 * line.size)) + line.text for line in code.lines)
    return "\n".join(
        ["```", *(f" {line}" if line.startswith(("```", "[Page ")) else line for line in lines), "```"]
    )
