"""The year, the DOI and the journal that a document gives as its own, as against those that it cites."""

import re

from agent.history.records import Record
from agent.reading.pdf.labels import DOI

_REFERENCES = re.compile(r"^\W*(?:references|bibliography|works cited)\W*$", re.IGNORECASE | re.MULTILINE)
_HOW_TO_CITE = re.compile(r"^(?:.*\n)?(?:.*cite this (?:article|paper)|citation:).*", re.I | re.MULTILINE)
_IN_A_SENTENCE = re.compile(r"\b(?:see|in|at|from|by|of)\b.{0,80}10\.\d{4}|\(\D{0,20}10\.\d{4}|^\[\d+\]")
_XMP_DOI = re.compile(  # it starts at the colon, which is a hundred times quicker to look for
    rb":(?i:(?:(?<=prism:)|(?<=pdfx:)|(?<=crossmark:))doi)(?:>|=.)([^<\"']{1,200})"
)
_YEAR = r"((?:19|20)\d\d)(?!\d)"
_MONTH = r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATED = [
    re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    for pattern in (
        rf"(?-i:Published)(?: online| on)?:? (?:\d\d?\W+)?(?:{_MONTH} )?(?:\d\d?\W+)?{_YEAR}",
        rf"(?:©|copyright)\W*{_YEAR}",
        rf"^arXiv:\S+ .*?{_MONTH} {_YEAR}",
        rf"^.{{0,60}}\b(?-i:Vol(?:ume|\.)|Proceedings|Conference|Journal)\W.{{0,120}}?\b{_YEAR}.{{0,60}}$",
        rf"\b(?-i:Accepted):? .{{0,20}}?{_YEAR}",
        rf"^(?:\w+:? )?(?:\d\d?\w* )?{_MONTH} (?:\d\d?\w*,? )?{_YEAR}$",
    )
]
_IN_A_RUNNING_HEAD = re.compile(rf"\({_YEAR}\)|\b{_YEAR}[,;] ?\d+[:(]")
_JOURNAL = re.compile(
    r"(?:^|(?<=\. ))(?P<container>(?=[A-Za-z& ]*\b(?:Journal|Proceedings|Transactions|Annals|Letters)\b)"
    r"[A-Z][A-Za-z]+(?: (?:[A-Z][A-Za-z]+|of|on|in|for|the|and|&)){1,9}),? "
    r"(?P<volume>\d{1,3}) ?(?:\((?P<issue>\d{1,3})\)[,:]|\(\d{4}\)|:) ?(?P<pages>e?\d+(?:[-–]\d+)?)",
    re.MULTILINE,
)
_LONGEST_LINE = 200  # any more, and it is a paragraph


def own_doi(data: bytes, stated: str, margins: str, first_page: str, last_page: str) -> str:
    lines = _REFERENCES.split(first_page)[0].splitlines()
    places = [
        *(found.decode(errors="replace") for found in _XMP_DOI.findall(data)[:1]),
        stated,
        margins,
        *(line for line in lines if len(line) < _LONGEST_LINE and not _IN_A_SENTENCE.search(line)),
        *_HOW_TO_CITE.findall(f"{first_page}\n{last_page}"),
    ]
    text = "\n".join(places)
    if not (found := DOI.search(text)):
        return ""
    if text.startswith(".", found.end()):  # it may go on in the next line, and be whole elsewhere
        whole = re.search(rf"{re.escape(found[0])}\.\d+(?:\.\w+)*", text)
        return (whole or found)[0]
    return found[0]


def own_year(margins: str, first_page: str) -> int | None:
    """The file's own dates say only when it was saved."""
    front = f"{margins}\n{_REFERENCES.split(first_page)[0]}"
    found = next(filter(None, (each.search(front) for each in _DATED)), _IN_A_RUNNING_HEAD.search(margins))
    return int(found[found.lastindex or 0]) if found else None


def own_journal(margins: str, first_page: str) -> Record:
    """Only from a running head or foot, or the page's first line, that gives the volume and the pages too."""
    places = "\n".join((margins, " ".join(margins.split()), first_page.partition("\n")[0][:_LONGEST_LINE]))
    if not (found := _JOURNAL.search(places)):
        return Record()
    container, volume, issue, pages = found.groups("")
    return Record(container=container, volume=volume, issue=issue, pages=pages.replace("–", "-"))
