"""The pages as Markdown, each under its `[Page N]` line, with those that could not be read named."""

import re
from itertools import groupby

from agent.reading.document import with_notes
from agent.reading.pdf.floats import Float
from agent.reading.pdf.labels import CAPTION, LIST_ITEM
from agent.reading.pdf.letters import UNKNOWN
from agent.reading.pdf.paragraphs import Block, Paragraph
from agent.reading.pdf.shapes import Page, Table
from agent.reading.table import markdown_table
from agent.reading.wrapping import mended

_LOOKS_LIKE_OURS = re.compile(r"^(?=#{1,6} |```|\[Page \d+\]$)", re.MULTILINE)
_RUN_IN_ABSTRACT = re.compile(r"^(Abstract|ABSTRACT) ?[.:—–]\s*(?=\S)")
_UNREADABLE = re.compile(rf"{UNKNOWN}(?:\s*{UNKNOWN}){{3,}}")
_STAMP = 200  # characters, such as an archive or a scanner adds


def markdown(
    pages: list[Page], blocks: list[list[Block | Float]], notes: list[str], is_typewritten: bool = False
) -> str:
    causes = [_why_missing(page) for page in pages]
    texts = []
    for number, (page, own, cause) in enumerate(zip(pages, blocks, causes, strict=True), 1):
        parts = [f"({cause})"] if cause else []
        parts += [_block(block, is_typewritten) for block in own]
        parts += [f"(a comment on this page: {comment})" for comment in page.comments]
        if page.has_hidden_text:
            parts.append("(invisible text is left out)")
        text = _UNREADABLE.sub("(unreadable)", "\n\n".join(parts)) or "(no text on this page)"
        texts.append(f"[Page {number}]\n{text}")
    return with_notes(mended("\n\n".join(texts)), [*notes, *_notes(causes)])


def is_scan(page: Page) -> bool:
    """Or as good as one: all that it says is in shapes. A slide or a plate has a title or a caption."""
    lines = page.lines
    is_titled = any(line.size > 14 or CAPTION.match(line.text) for line in lines)
    return (
        (page.is_picture or page.is_garbled)
        and not is_titled
        and sum(len(line.text) for line in lines) < _STAMP
    )


def _why_missing(page: Page) -> str:
    if page.is_damaged:
        return "damaged"
    if page.is_garbled:
        return "set in a font that names no letters"
    return "a scan, with no text" if is_scan(page) else ""


def _notes(causes: list[str]) -> list[str]:
    stretches: dict[str, list[str]] = {}
    for cause, run in groupby(enumerate(causes, 1), lambda page: page[1]):
        first, *rest = (number for number, _ in run)
        stretches.setdefault(cause, []).append(f"{first}-{rest[-1]}" if rest else str(first))
    return [
        f"Text is missing from {'pages' if causes.count(cause) > 1 else 'page'} {', '.join(pages)}: {cause}."
        for cause, pages in stretches.items()
        if cause
    ]


def _float(
    block: Float,
) -> str:
    """With no empty line in it, so that it is one passage."""
    caption = [_LOOKS_LIKE_OURS.sub(r"\\", each.text) for each in block.caption]
    if isinstance(block.content, Table):
        return "\n".join([*caption, markdown_table(block.content.cells).replace("\n\n", "\n")])
    labels = [label for figure in block.content for label in figure.labels]
    words = dict.fromkeys(" ".join(each.text.split()) for each in labels if isinstance(each, Paragraph))
    mark = f"(figure, not shown; its labels: {'; '.join(words)})" if words else "(figure, not shown)"
    tables = [markdown_table(each.cells) for each in labels if isinstance(each, Table)]
    return "\n\n".join(["\n".join([*caption, mark]), *tables])


def _block(block: Block | Float, is_typewritten: bool) -> str:
    if isinstance(block, Float):
        return _float(block)
    if isinstance(block, Table):
        return markdown_table(block.cells)
    if block.level:
        return f"{'#' * block.level} {' '.join(block.text.split())}"
    is_code = len(block.lines) > 1 and all(line.style.is_fixed for line in block.lines)
    if is_code and not is_typewritten and not LIST_ITEM.match(block.text):
        return _fenced(block)
    return _RUN_IN_ABSTRACT.sub(r"## \1\n\n", _LOOKS_LIKE_OURS.sub(r"\\", block.text))


def _fenced(code: Paragraph) -> str:
    margin = min(line.left for line in code.lines)
    lines = (" " * round((line.left - margin) / (0.6 * line.size)) + line.text for line in code.lines)
    return "\n".join(
        ["```", *(f" {line}" if line.startswith(("```", "[Page ")) else line for line in lines), "```"]
    )
