"""A Jupyter notebook: its prose, its code, and what the code printed."""

from collections.abc import Iterator
from typing import Any

from nbformat import convert, reader

from agent.errors import ToolError
from agent.reading.document import Document, first_heading, with_notes
from agent.reading.fence import fenced
from agent.reading.formats.text import LEFT_OUT, rendered, without_codes
from agent.reading.html.fragment import read_fragment


def read_notebook(text: str) -> Document:
    try:
        # Not nbformat.reads, whose validation logs complaints about notebooks that Jupyter opens.
        notebook = convert(reader.reads(text), 4)  # type: ignore[no-untyped-call]
        language = notebook.metadata.get("language_info", {}).get("name", "")
        prose = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
        notes = set()
        for cell in prose:
            cell.source, hides = rendered(without_codes(cell.source))
            notes |= {LEFT_OUT} if hides else set()
        blocks = [block for cell in notebook.cells for block in _cell(cell, language)]
    except Exception as error:  # nbformat raises whatever the damage leads it to
        cause = (
            f" Its JSON is not valid: {error.__cause__}." if isinstance(error, reader.NotJSONError) else ""
        )
        raise ToolError(f"It is a damaged or incomplete Jupyter notebook.{cause}") from error
    text = "\n\n".join(filter(str.strip, blocks))
    return Document(first_heading(text), with_notes(text, notes))


def _cell(cell: Any, language: str) -> Iterator[str]:
    if cell.cell_type != "code":
        yield cell.source.strip("\n")
        return
    yield fenced(without_codes(cell.source), language)
    if outputs := [text for each in cell.get("outputs", ()) if (text := _output(each))]:
        yield "Output:\n" + "\n\n".join(outputs)


def _output(output: Any) -> str:
    if output.output_type == "stream":
        return _printed(output.text)
    if output.output_type == "error":
        return _printed(f"{output.ename}: {output.evalue}")
    forms = output.get("data", {})
    if written := forms.get("text/markdown"):
        return rendered(without_codes(written))[0]
    if written := forms.get("text/latex"):
        return str(written)
    if any(form.startswith(("image/", "application/vnd.plotly", "application/vnd.vega")) for form in forms):
        return "[Image, not read]"
    return read_fragment(forms.get("text/html", "")) or _printed(forms.get("text/plain", ""))


def _printed(text: str) -> str:
    """A progress bar redraws its line, and only the last drawing is seen."""
    return fenced(
        "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in without_codes(text).split("\n"))
    )
