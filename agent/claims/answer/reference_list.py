"""Finds the list of references that an answer gives, however it is headed and numbered."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from agent.text.addresses import citables
from agent.text.passages import Span

_TITLES = """sources?|references?|citations?|bibliograph\\w+|works cited|footnotes|quellen?\\w*|literatur\\w*
|références?|fuentes?|refer[eê]ncias?|font[ei]s?|riferimenti|bron(?:nen)?|källor|kilder|źródła|kaynak\\w*
|источник\\w*|ссылки|литература|джерела|参考\\w*|來源|\\w*来源|出典|引用\\w*
|출처|참고 ?\\w*|المصادر|المراجع|منابع|מקורות|स्रोत|संदर्भ""".replace("\n", "")
_HEADING = re.compile(rf"[\s#*_>]*+(?:{_TITLES})(?: [^\W\d]+)?[*_ ]*+(?:[:：][*_ ]*+|$)", re.IGNORECASE)
_ANY_HEADING = re.compile(r"\s*(?:#+ .{1,40}|\*\*.{1,40}\*\*:?|\w.{0,25}[:：])\s*")
_RULE = re.compile(r"\s*(?:[-*_] ?){3,}\s*")
_UNDER_TABLE_HEAD = re.compile(r"\s*\|[-|: ]+")
_BRACKETED = (
    r"[*_]*(?:\\?\[\^?|【|［)(?i:source )?"
    r"(?P<label>\d{1,3}|(?<=\^)[\w-]{1,30})\\?[\]】］](?!\()[*_]*[:.：]?"
)
_ITEM = re.compile(
    rf"\s*+(?:(?:[-*+•] +|\d{{1,3}}[.)] +)?{_BRACKETED}|\(?(?P<number>\d{{1,3}})[.)、](?!\d)|[-*+•] "
    r"|(?P<raised>[⁰¹²³⁴-⁹]+)|(?i:source) (?P<worded>\d{1,3}):|\| *\[?(?P<cell>\d{1,3})\]? *\|)\s*"
)
_NEXT_IN_LINE = re.compile(rf"(?<=[\s,;，；]){_BRACKETED}\s*")
_CITES = re.compile(r"[\[【［]\^?\d{1,3}[\]】］,;]")
_FILE = re.compile(r"\w\.[a-z]{2,5}\b")


class Listed(NamedTuple):
    label: str  # empty for a bullet
    span: Span  # what follows the label


class ReferenceList(NamedTuple):
    span: Span  # with its heading
    entries: list[Listed]


def reference_lists(answer: str) -> list[ReferenceList]:
    """Most answers have one, at the end. Code blocks must be blank."""
    lines = [Span(*found.span()) for found in re.finditer(r"^.*\S", answer, re.MULTILINE)]
    found: list[ReferenceList] = []
    index = 0
    while index < len(lines):
        heading = _HEADING.match(answer, *lines[index])
        first = index
        if heading:
            rest = [Span(heading.end(), lines[index].end)] if heading.end() < lines[index].end else []
            index += not rest
            run = _run(answer, rest + lines[first + 1 :], is_headed=True)
        else:
            run = _run(answer, lines[index:], is_headed=False)
        index += len(run) or index == first
        entries = list(_entries(answer, run))
        if entries and _are_references(answer, run, entries, bool(heading)):
            start = _start(answer, lines, first, bool(heading))
            found.append(ReferenceList(Span(start, run[-1].end), entries))
    return found


def _run(answer: str, lines: list[Span], is_headed: bool) -> list[Span]:
    """The items from the first line on, with the lines that continue them."""
    run: list[Span] = []
    for line in lines:
        item, text = _ITEM.match(answer, *line), line.of(answer)
        follows = bool(run) and answer.count("\n", run[-1].end, line.start) == 1
        opening = _ITEM.match(answer, *run[0]) if run else None
        if item and opening and item.lastgroup != opening.lastgroup and not text[0].isspace():
            break
        continues = follows and (text[0].isspace() or _has_address(text))
        if not (item or continues or (is_headed and not opening and _has_address(text))):
            break
        run.append(line)
    return run


def _entries(answer: str, run: list[Span]) -> Iterator[Listed]:
    items: list[Listed] = []
    is_labelled = False
    for line in run:
        item = _ITEM.match(answer, *line)
        label = unicodedata.normalize("NFKC", item[item.lastgroup]) if item and item.lastgroup else ""
        if is_labelled and not label:
            items[-1] = Listed(items[-1].label, Span(items[-1].span.start, line.end))
        else:
            items.append(Listed(label, Span(item.end() if item else line.start, line.end)))
            is_labelled = bool(label)
    for label, (start, end) in items:
        for following in _NEXT_IN_LINE.finditer(answer, start, end) if label else ():
            if following.end() < end:
                yield Listed(label, Span(start, following.start()))
                label, start = following["label"], following.end()
        yield Listed(label, Span(start, end))


def _are_references(answer: str, run: list[Span], entries: list[Listed], is_headed: bool) -> bool:
    """Findings are listed too, and have links. But nothing cites them by number, and they may cite."""
    texts = [entry.span.of(answer) for entry in entries]
    if any(map(_CITES.search, texts)):
        return False
    addressed = 2 * sum(map(_has_address, texts)) >= len(texts)
    label = entries[0].label
    citing = rf"[\[【［,;](?i:source|\^)? ?{label}\\?[\]】］,;–-]"
    is_cited = bool(label and re.search(citing, answer[: run[0].start]))
    if is_headed:
        return addressed or is_cited
    opening = _ITEM.match(answer, *run[0])
    if opening and (opening["label"] or opening["raised"]):
        return addressed or is_cited
    return addressed and is_cited


def _start(answer: str, lines: list[Span], first: int, is_headed: bool) -> int:
    """A table's head, a heading in a language that is not known here, and a rule belong to the list too."""
    first -= 2 * (first > 2 and bool(_UNDER_TABLE_HEAD.fullmatch(answer, *lines[first - 1])))
    for pattern in (_RULE,) if is_headed else (_ANY_HEADING, _RULE):
        first -= first > 1 and bool(pattern.fullmatch(answer, *lines[first - 1]))
    return lines[first].start


def _has_address(text: str) -> bool:
    return any(citables(text)) or bool(_FILE.search(text))
