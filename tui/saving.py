"""Writes an export to a file."""

from pathlib import Path
from typing import Literal

from agent.errors import SatchelError
from tui.safe_text import printable

Form = Literal["md", "json", "csv"]
_FORMS: dict[str, Form] = {"md": "md", "markdown": "md", "json": "json", "csv": "csv"}


def form_of(name: str) -> Form | None:
    """From a format's name, or a file name's ending."""
    return _FORMS.get(name.rpartition(".")[2].lower())


def save(path: Path, text: str, *, overwrite: bool = True) -> Path:
    try:
        with path.open("w" if overwrite else "x", encoding="utf-8", errors="replace") as file:
            file.write(printable(text))
    except OSError as error:
        raise SatchelError(
            f"Cannot write {path}: {error.strerror}.", "Choose another name or folder."
        ) from None
    return path.absolute()
