"""A Jupyter notebook: its prose, its code, and what the code printed."""

import re
from collections.abc import Iterator
from typing import Any

from nbformat import convert, reader

from agent.errors import ToolError
from agent.reading.document import Document
from agent.reading.fence import fenced
from agent.reading.html.fragment import read_fragment

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_INLINE_PICTURE = re.compile(r"data:image/[\w.+-]+;base64,[\w+/=]+")


def read_notebook(text: str) -> Document:
    try:
        # Not nbformat.reads, whose validation logs complaints about notebooks that Jupyter opens.
        notebook = convert(reader.reads(text), 4)  # type: ignore[no-untyped-call]
        language = notebook.metadata.get("language_info", {}).get("name", "")
        blocks = [block for cell in notebook.cells for block in _cell(cell, language)]
    except Exception as error:  # nbformat raises whatever the damage leads it to
        cause = (
            f" Its JSON is not valid: {error.__cause__}." if isinstance(error, reader.NotJSONError) else ""
        )
        raise ToolError(f"It is a damaged or incomplete Jupyter notebook.{cause}") from error
    return Document("", "\n\n".join(filter(str.strip, blocks)))


def _cell(cell: Any, language: str) -> Iterator[str]:
    if cell.cell_type != "code":
        yield _INLINE_PICTURE.sub("picture", cell.source).strip("\n")
        return
    yield fenced(cell.source, language)
    if outputs := [text for each in cell.get("outputs", ()) if (text := _output(each))]:
        yield "Output:\n" + "\n\n".join(outputs)


def _output(output: Any) -> str:
    if output.output_type == "stream":
        return _printed(output.text)
    if output.output_type == "error":
        return _printed(f"{output.ename}: {output.evalue}")
    forms = output.get("data", {})
    if written := forms.get("text/markdown") or forms.get("text/latex"):
        return str(written)
    if any(form.startswith(("image/", "application/vnd.plotly", "application/vnd.vega")) for form in forms):
        return "[Image, not read]"
    return read_fragment(forms.get("text/html", "")) or _printed(forms.get("text/plain", ""))


def _printed(text: str) -> str:
    """A progress bar redraws its line, and only the last drawing is seen."""
    return fenced(
        "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in _COLOUR.sub("", text).split("\n"))
    )
