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
_NOT_INHERITED = ("title", "file", "abstract", "doi")
_MISSING_COMMA = re.compile(r'(=[ \t]*(?:\{.*\}|".*"|\w+))[ \t]*(?=\r?\n[ \t]*[\w-]+[ \t]*=[ \t]*[{"\w])')
_JOINED = re.compile(r'"[^"]*"|\{(?:[^{}]|\{[^{}]*\})*\}|[^\s#]+')
_STYLE = re.compile(r"\\(?:texttt|textsf|textup|textmd|textnormal|mbox)\b\s*|\\(?=(?:La|Bib)?TeX\b)")
_WITH_INITIALS = r"\w[^,.{}]*, (?:\w\.-?)+"
_LATEX = LatexNodes2Text(keep_braced_groups=True)

for _logger in ("bibtexparser", "pylatexenc"):  # what they would print is reported by entry
    logging.getLogger(_logger).addHandler(logging.NullHandler())


def read_bibtex(path: Path) -> Iterator[Entry]:
    library = parse_string(_MISSING_COMMA.sub(r"\1,", text_of(str(path))))
    strings = {each.key.lower(): str(each.value) for each in library.strings}
    parents = {block.key.lower(): block for block in library.entries if block.key}

    def entry(block: Block, entry_id: str) -> Entry:
        raw = _fields(block, strings)
        if parent := parents.get(raw.get("crossref", "").lower()):
            inherited = _fields(parent, strings)
            shared = {name: value for name, value in inherited.items() if name not in _NOT_INHERITED}
            raw = {"booktitle": inherited.get("title", "")} | shared | raw
        return _entry(block, entry_id, raw, path.parent)

    yield from (entry(block, block.key) for block in library.entries)
    for failed in library.failed_blocks:
        line = (failed.start_line or 0) + 1
        if isinstance(block := failed.ignore_error_block, Block):  # it repeats a key or a field
            is_namesake = isinstance(failed, DuplicateBlockKeyBlock)
            yield entry(block, f"{block.key}-{line}" if is_namesake else block.key)
        else:
            yield Entry(f"{path.name}, line {line}", Record(), problem="It is not a well-formed entry.")


def _entry(block: Block, entry_id: str, raw: dict[str, str], folder: Path) -> Entry:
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
        doi=bare_doi(re.sub("[{}]", "", raw.get("doi", ""))),
        pmid=first("pmid"),
        arxiv=first("eprint") if first("archiveprefix", "eprinttype").lower() == "arxiv" else "",
        isbn=first("isbn"),
        url=raw.get("url", "").replace("\\", ""),
        key=block.key,
    )
    files = tuple(str(folder / each) for each in _files(raw.get("file") or raw.get("pdf", "")))
    groups = tuple(filter(None, (each.strip() for each in first("groups").split(","))))
    return Entry(entry_id, record, first("abstract"), files, groups)


def _fields(block: Block, strings: dict[str, str]) -> dict[str, str]:
    """The parser leaves as it was written a block that it set aside, and a value that is joined with #."""
    is_set_aside, values = not block.get_parser_metadata("removed_enclosing"), {}
    for field in block.fields:
        value = str(field.value).strip()
        if is_set_aside or field.enclosing == "no-enclosing":
            pieces = _JOINED.findall(value) if "#" in value else filter(None, [value])
            value = "".join(
                each[1:-1] if each[0] in '{"' else strings.get(each.lower(), each) for each in pieces
            )
        values[field.key.lower()] = value
    return values


def _decoded(latex: str) -> str:
    """It keeps the braces round words, which make them one name."""
    if re.search(r"[\\$]", latex):
        escaped = re.sub(r"(?<!\\)([%&])", r"\\\1", latex)  # a bare % would hide the rest
        latex = _LATEX.latex_to_text(_STYLE.sub("", escaped))  # and it would drop the words in these styles
    return " ".join(latex.split())


def _plain(latex: str) -> str:
    return unicodedata.normalize("NFC", re.sub("[{}]", "", _decoded(latex)).replace("--", "–").strip())


def _names(field: str) -> tuple[Name, ...]:
    """Decoded first, since the parser loses an accent that begins a name, and parts Nu\\~nez in two."""
    written = split_multiple_persons_names(_decoded(field))
    if len(written) == 1 and re.fullmatch(f"({_WITH_INITIALS}, )+{_WITH_INITIALS}", written[0]):
        written = re.findall(_WITH_INITIALS, written[0])  # as Scopus lists them, with no "and"
    return tuple(_name(each) for each in written if each != "others")


def _name(written: str) -> Name:
    if re.fullmatch(r"\{[^{}]*(\{[^{}]*\}[^{}]*)*\}", written):
        return Name(literal=_plain(written))
    if re.fullmatch(r"[^,{}]*[a-z] [A-Z]{1,3}", written):  # as PubMed writes it
        return Name.parse(written)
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
