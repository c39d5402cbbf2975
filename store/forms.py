"""The forms of export, and what people call them."""

from typing import Literal

# csv is the requests, and table is a table as CSV.
Form = Literal["md", "html", "bib", "csl", "json", "csv", "table", "xlsx"]

NAMES: dict[str, Form] = {
    **{"md": "md", "markdown": "md", "html": "html", "htm": "html", "bib": "bib", "bibtex": "bib"},
    **{"csl": "csl", "csl-json": "csl", "csljson": "csl", "json": "json"},
    **{"csv": "csv", "table": "table", "xlsx": "xlsx"},
}
_ENDINGS: dict[Form, str] = {"csl": "csl.json", "table": "csv"}


def form_of(name: str) -> Form | None:
    """From a form's name, or a file name's ending."""
    return NAMES.get(name.lower().replace(".csl.json", ".csl").rpartition(".")[2])


def ending_of(form: Form) -> str:
    return _ENDINGS.get(form, form)
