"""A BibTeX or BibLaTeX file."""

import logging
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from bibtexparser.model import DuplicateBlockKeyBlock
from bibtexparser.model import Entry as Block
from pylatexenc.latex2text import LatexNodes2Text

from agent.history.records import Name, Record
from store.documents.managers.entry import Entry, bare_doi, page_range, text_of, year_in

_TYPES = {
    "article": "article-journal",
    **dict.fromkeys(("inproceedings", "conference"), "paper-conference"),
    **dict.fromkeys(("incollection", "inbook"), "chapter"),
    **dict.fromkeys(("book", "collection", "proceedings"), "book"),
    **dict.fromkeys(("phdthesis", "mastersthesis", "thesis"), "thesis"),
    **dict.fromkeys(("techreport", "report"), "report"),
    **{"online": "webpage", "unpublished": "manuscript", "dataset": "dataset", "software": "software"},
}
_MISSING_COMMA = re.compile(r'(=[ \t]*(?:\{.*\}|".*"|\w+))[ \t]*(?=\r?\n[ \t]*[\w-]+[ \t]*=[ \t]*[{"\w])')
_LATEX = LatexNodes2Text()

for _logger in ("bibtexparser", "pylatexenc"):  # what they would print is reported by entry
    logging.getLogger(_logger).addHandler(logging.NullHandler())


def read_bibtex(path: Path) -> Iterator[Entry]:
    library = parse_string(_MISSING_COMMA.sub(r"\1,", text_of(str(path))))
    blocks = {block.key: block for block in library.entries}
    yield from (_entry(block, block.key, blocks, path.parent) for block in library.entries)
    for failed in library.failed_blocks:
        line = (failed.start_line or 0) + 1
        if isinstance(block := failed.ignore_error_block, Block):  # it repeats a key or a field
            is_namesake = isinstance(failed, DuplicateBlockKeyBlock)
            yield _entry(block, f"{block.key}-{line}" if is_namesake else block.key, blocks, path.parent)
        else:
            yield Entry(f"{path.name}, line {line}", Record(), problem="It is not a well-formed entry.")


def _entry(block: Block, entry_id: str, blocks: dict[str, Block], folder: Path) -> Entry:
    raw = _fields(block)
    if parent := blocks.get(raw.get("crossref", "")):
        inherited = _fields(parent)
        raw = {
            "booktitle": inherited.pop("title", ""),
            **inherited,
            "file": "",
            "abstract": "",
            "doi": "",
        } | raw

    def first(*names: str) -> str:
        return _plain(next(filter(None, map(raw.get, names)), ""))

    record = Record(
        origin="user",
        type=_TYPES.get(block.entry_type.lower(), "document"),
        title=first("title"),
        authors=_names(raw.get("author", "")),
        editors=_names(raw.get("editor", "")),
        year=year_in(first("year", "date")),
        container=first("journal", "journaltitle", "booktitle"),
        volume=first("volume"),
        issue=first("number", "issue"),
        pages=page_range(first("pages")),
        publisher=first("publisher", "school", "institution"),
        doi=bare_doi(raw.get("doi", "")),
        pmid=first("pmid"),
        arxiv=first("eprint") if first("archiveprefix", "eprinttype").lower() == "arxiv" else "",
        isbn=first("isbn"),
        url=raw.get("url", "").replace("\\", ""),
        key=block.key,
    )
    files = tuple(str(folder / each) for each in _files(raw.get("file") or raw.get("pdf", "")))
    groups = tuple(filter(None, (each.strip() for each in first("groups").split(","))))
    return Entry(entry_id, record, first("abstract"), files, groups)


def _fields(block: Block) -> dict[str, str]:
    values = {field.key.lower(): str(field.value).strip() for field in block.fields}
    # The parser leaves a block that it set aside as it was written.
    return (
        values
        if block.get_parser_metadata("removed_enclosing")
        else {name: value[1:-1] if value[:1] in '{"' else value for name, value in values.items()}
    )


def _plain(latex: str) -> str:
    if re.search(r"[\\$]", latex):
        latex = _LATEX.latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", latex))  # a bare % would hide the rest
    return unicodedata.normalize("NFC", " ".join(re.sub("[{}]", "", latex).replace("--", "–").split()))


def _names(field: str) -> tuple[Name, ...]:
    return tuple(_name(each) for each in split_multiple_persons_names(field) if each != "others")


def _name(written: str) -> Name:
    if re.fullmatch(r"\{[^{}]*(\{[^{}]*\}[^{}]*)*\}", written):
        return Name(literal=_plain(written))
    parts = parse_single_name_into_parts(written, strict=False)
    return Name(*(_plain(" ".join(each)) for each in ([*parts.von, *parts.last], parts.first, parts.jr)))


def _files(field: str) -> Iterator[str]:
    """Zotero, JabRef and Mendeley write "description:path:type", and Better BibTeX the path alone."""
    for link in filter(None, re.split(r"(?<!\\);", field.replace("$\\backslash$", "\\"))):
        described = re.fullmatch(r"(?:\\:|[^:])*:(.+):[\w/.+ -]*", link)
        path = re.sub(
            r"\\([:;_&\\])|\{(\\_)\}", lambda found: found[1] or "_", described[1] if described else link
        )
        # Mendeley leaves out the first slash of a whole path.
        yield f"/{path}" if path.startswith(("home/", "Users/")) else path.strip()
