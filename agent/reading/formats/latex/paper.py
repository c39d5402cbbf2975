"""A LaTeX file as its reader would get it. No other file is opened: an `\\input` is named, and not read."""

import logging
import re

from agent.errors import ToolError
from agent.history.records import UNKNOWN, Record
from agent.reading.document import Document, with_notes
from agent.reading.formats.latex.authors import authors_of
from agent.reading.formats.latex.commands import COMMANDS, FRONT_MATTER
from agent.reading.formats.latex.source import Source
from agent.reading.formats.latex.writer import Writer, command, parse

logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)


def read_latex(text: str) -> Document:
    source = Source(text, reserved={*COMMANDS, "item", "begin", "end"})
    preamble, begins, rest = source.text.partition(r"\begin{document}")
    body, ends, _ = (rest if begins else preamble).partition(r"\end{document}")
    try:
        front = [each for each in parse(preamble) if command(each) in FRONT_MATTER] if begins else []
        nodes = front + parse(body)
        written = Writer().text(nodes)
        stated = [*nodes, *(node for each in nodes if _is_front(each) for node in each.nodelist)]
        title = next((Writer().line(each) for each in stated if command(each) == "title"), "")
        authors = authors_of([each for each in stated if command(each) == "author"])
    except Exception as error:  # pylatexenc raises whatever the damage leads it to
        raise ToolError("It is a damaged LaTeX file.") from error
    lines = (" ".join(line.split()) for line in written.split("\n"))
    text = source.with_literals(re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip())
    notes = [r"It has no \end{document}, so it may be cut short."] if begins and not ends else []
    title = source.with_literals(title).lstrip("# ").partition(" (Footnote: ")[0]
    record = Record(origin="stated", title=title, authors=authors) if authors else UNKNOWN
    return Document(title, with_notes(text, notes), record=record)


def _is_front(node: object) -> bool:
    return getattr(node, "environmentname", "") in ("frontmatter", "titlepage")
