"""Finds the addresses, DOIs, files and authors that an answer names."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from agent.claims.answer.masks import blank, without_code
from agent.sources.works import Works
from agent.text.addresses import citables, is_web
from agent.text.file_names import any_spelling, comparable
from agent.text.passages import Span
from agent.text.terms import UNSPACED, split_words

_FILE = r"\.(?i:md|markdown|txt|html?|pdf|docx|epub|pptx|odt|rtf)\b"
_LINKED_FILE = re.compile(rf"\]\(<?([^()<>\n:]{{1,300}}{_FILE})")
_NAMED_FILE = re.compile(rf"(?<![\w./-])([\w./-]{{1,300}}{_FILE})")
_AUTHORS = r"(?P<family>{})(?: et al\.?| (?:&|and) [^\W\d][\w'’ -]{{1,40}}?)?"
_AUTHOR_AND_YEAR = re.compile(
    r"(?:(?<=[(\[])|(?<=\d; ))"
    + _AUTHORS.format(r"[^\W\d][\w'’ -]{1,40}?")
    + r",? (?P<year>\d{4})[a-z]?(?=[,;)\]])"
)
_IN_THE_SENTENCE = re.compile(
    _AUTHORS.format(r"\b[A-Z][\w'’-]{1,40}") + r" \((?P<year>\d{4})(?:, [^()]{1,12})?\)"
)
_IN_BRACKETS = (
    r"(?:(?<=[(\[【†@])|(?<=[(\[]`)|(?<=; )|(?<=ource: )|(?<=cite: )){}(?=`?(?:[)\];】]|,? pp?\b|, page))"
)
_FOLDERS = r"(?:(?:file://)?[~.]{0,2}/?(?:[\w.%-]+[/\\])*)"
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
    for pattern, address in _spellings(works, set(split_words(unquote(rest))[0])):
        spans = [Span(*each.span()) for each in re.finditer(pattern, rest, re.IGNORECASE)]
        named |= dict.fromkeys(spans, address)
        rest = blank(rest, spans)
    # A bare file name is a citation only where there are documents to cite.
    for found in (_NAMED_FILE if works.paths else _LINKED_FILE).finditer(without_code(rest)):
        named[Span(*found.span(1))] = found[1]
    return dict(sorted((named | _by_author(without_code(rest), works)).items()))


def _by_author(prose: str, works: Works) -> dict[Span, str]:
    """Such as "(Webb et al., 2017)". One that fits no work may be no citation: "(Paris, 2017)"."""
    found = (*_AUTHOR_AND_YEAR.finditer(prose), *_IN_THE_SENTENCE.finditer(prose))
    addresses = {Span(*each.span()): works.by_author(each["family"], int(each["year"])) for each in found}
    return {span: address for span, address in addresses.items() if address}


def _spellings(works: Works, said: set[str]) -> Iterator[tuple[str, str]]:
    """Patterns, the longest first, so that `old notes.md` is not taken for `notes.md`.

    Without its ending, a file's name cites only in brackets. So does a tool's, and a citation key.
    """
    files = [path for path in sorted(works.paths) if "://" not in path]
    names = {PurePosixPath(path).name: path for path in files} | {path: path for path in files}
    stems = {PurePosixPath(path).stem: path for path in files} | {tool: tool for tool in works.tools}
    stems |= works.keys
    for form, some in ((rf"(?<![A-Za-z0-9_/-]){_FOLDERS}{{}}(?![A-Za-z0-9])", names), (_IN_BRACKETS, stems)):
        for name in sorted(filter(None, some), key=len, reverse=True):
            if said.issuperset(split_words(name)[0]):
                yield form.replace("{}", _as_typed(name)), some[name]


def _as_typed(name: str) -> str:
    """With whatever stands for a space, or as a link has it."""
    spaced = r"(?:[ \u00a0\u202f]|\\?_|%20)".join(map(any_spelling, re.split("[ _]", comparable(name))))
    return f"(?:{spaced}|{re.escape(quote(unicodedata.normalize('NFC', name)))})"
