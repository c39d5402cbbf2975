"""Finds the addresses, DOIs, files and authors that an answer names."""

import re
from collections.abc import Iterable, Iterator

from agent.claims.answer.masks import blank, without_code
from agent.sources.works import Works
from agent.text.addresses import citables, is_web
from agent.text.file_names import any_spelling, comparable
from agent.text.passages import Span
from agent.text.terms import UNSPACED

_FILE = r"\.(?i:md|markdown|txt|html?|pdf|docx|epub)\b"
_LINKED_FILE = re.compile(rf"\]\(<?([^()<>\n:]{{1,300}}{_FILE})")
_NAMED_FILE = re.compile(rf"(?<![\w./-])([\w./-]{{1,300}}{_FILE})")
_AUTHOR_AND_YEAR = re.compile(
    r"(?:(?<=\()|(?<=\d; ))(?P<family>[^\W\d][\w'’ -]{1,40}?)(?: et al\.?| (?:&|and) [^\W\d][\w'’ -]{1,40}?)?"
    r",? (?P<year>\d{4})(?=[,;)])"
)
_RUN_ON = re.compile(f"[{UNSPACED}]")


def named_sources(answer: str, works: Works) -> dict[Span, str]:
    """In order, each with the address under which it would have been retrieved."""
    named: dict[Span, str] = {}
    for span in citables(without_code(answer)):
        # Where words have no spaces between them, a sentence runs straight on from an address.
        ends = [span.end, *reversed([each.start() for each in _RUN_ON.finditer(answer, *span)][:50])]
        end = next((end for end in ends if works.at(answer[span.start : end])), span.end)
        named[Span(span.start, end)] = answer[span.start : end]
    for code in re.finditer(r"`([^`\s]+)`", answer):
        if is_web(code[1]) and works.at(code[1]):
            named[Span(*code.span(1))] = code[1]
    rest = blank(answer, named)
    typed = comparable(rest).lower()
    for spelling, path in _spellings(works.paths):
        pattern = rf"(?<![A-Za-z0-9_/-])(?:\./)?{any_spelling(spelling)}(?![A-Za-z0-9])"
        if comparable(spelling).lower() in typed:
            spans = [Span(*each.span()) for each in re.finditer(pattern, rest, re.IGNORECASE)]
            named |= dict.fromkeys(spans, path)
            rest = blank(rest, spans)
    # A bare file name is a citation only where there are documents to cite.
    for found in (_NAMED_FILE if works.paths else _LINKED_FILE).finditer(without_code(rest)):
        named[Span(*found.span(1))] = found[1]
    return dict(sorted((named | _by_author(without_code(rest), works)).items()))


def _by_author(prose: str, works: Works) -> dict[Span, str]:
    """Such as "(Webb et al., 2017)". One that fits no work may be no citation: "(Paris, 2017)"."""
    found = _AUTHOR_AND_YEAR.finditer(prose)
    addresses = {Span(*each.span()): works.by_author(each["family"], int(each["year"])) for each in found}
    return {span: address for span, address in addresses.items() if address}


def _spellings(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Longest first, so that `old notes.md` is not taken for `notes.md`."""
    files = [path for path in sorted(paths) if "://" not in path]
    names = {path.rpartition("/")[2]: path for path in files} | {path: path for path in files}
    for name in sorted(filter(None, names), key=len, reverse=True):
        for spelling in dict.fromkeys((name, name.replace(" ", "%20"))):
            yield spelling, names[name]
