"""Reads the entries of earlier releases as today's. Nothing else knows how they differed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import msgspec

from agent.history.checks import Claim, Reason, Reference, TurnEnd
from agent.history.entries import (
    Entry,
    Interjection,
    Notice,
    PageStarts,
    Quote,
    Rendition,
    RequestRecord,
    Result,
    Summary,
)
from agent.history.log import Log
from agent.history.messages import Json
from agent.history.records import Name, Record
from agent.history.runs import Reservation
from agent.history.sources import Source
from agent.text.passages import Span, without
from store.codec import VERSION, decode, decode_as

# The wording of those releases, which held what are now fields.
_MARK = re.compile(
    r"^\[(?:(?P<name>.{1,1000}?)(?:, pages? (?P<page>\d{1,6})(?:-\d+)?)?, offset (?P<offset>\d{1,10})"
    r"(?:: .*)?|End\.|Continues at offset .*|Sent before: .*)\]$\n?",
    re.MULTILINE,
)
_PAGE = re.compile(r"\[Page (?<![^\n]\[Page )(\d{1,6})\]\r?$", re.MULTILINE)
_LEFT_OUT = re.compile(r"^\[left out: (\d{1,10})-(\d{1,10})[^\n]*\]$", re.MULTILINE)
_LEFT_OPEN = re.compile(r"Left open: “.*?” \((w\d+)\), because (.*)\.", re.DOTALL)
_OBJECTION = "These sentences were not found in the sources that they cite:"


@dataclass(frozen=True, slots=True)
class _Credits:
    """What a source held in place of a record."""

    authors: tuple[str, ...] = ()
    year: int | None = None
    doi: str = ""

    def onto(self, source: Source) -> Source:
        if not (self.authors or self.year or self.doi):
            return source
        authors = tuple(map(Name.parse, self.authors))
        return replace(source, record=Record(authors=authors, year=self.year, doi=self.doi))


@dataclass(frozen=True, slots=True)
class _OldReference:
    source: _Credits | None = None


@dataclass(frozen=True, slots=True)
class _OldFields:
    sources: tuple[_Credits, ...] = ()
    references: tuple[_OldReference, ...] = ()


def read_entry(kind: str, data: str, version: int, log: Log) -> Entry:
    """`log` holds the entries before it. Raises as `decode` does."""
    if version >= VERSION:
        return decode(kind, data)
    if kind == "summary":
        return _summary(json.loads(data), log)
    match entry := decode(kind, data):
        case Reservation():  # they never overlapped, and had no ids
            return replace(entry, id=str(len(log.entries)) if entry.amount else _last_reserved(log))
        case RequestRecord():
            return replace(entry, reservation=_last_reserved(log))
        case Result():
            old = decode_as(_OldFields, data).sources
            return with_facts(entry.named(entry.id, sources=tuple(map(_Credits.onto, old, entry.sources))))
        case Rendition(form="excerpt") if outcome := log.outcomes.get(entry.result_id):
            gaps = [Span(int(start), int(end)) for start, end in _LEFT_OUT.findall(entry.text)]
            return replace(
                entry, shown=tuple(without(Span(0, len(outcome.result.text)), gaps)) if gaps else ()
            )
        case Notice() if told := _LEFT_OPEN.fullmatch(entry.text):
            return replace(entry, left_open=(told[1], told[2]))
        case Interjection(speaker="satchel"):
            return replace(entry, is_objection=entry.text.startswith(_OBJECTION))
        case TurnEnd():
            references = (
                replace(each, source=old.source.onto(each.source)) if old.source and each.source else each
                for old, each in zip(decode_as(_OldFields, data).references, entry.references, strict=True)
            )
            claims = tuple(_with_reason(claim, entry) for claim in entry.claims)
            return replace(entry, references=tuple(references) or _listed(entry), claims=claims)
    return entry


def with_facts(result: Result) -> Result:
    """With the fields that its wording stood for."""
    name = result.call.name
    facts: Json = {"is_evidence": name not in ("recall", "find_tools", "delegate")}
    if result.is_error:
        is_interrupted = result.text == "The call was interrupted before it finished."
        facts["halt"] = (
            "interrupted" if is_interrupted else "not_run" if result.text[:8] == "Not run:" else None
        )
    elif name in ("recall", "search_docs"):
        found = list(_quotes(result))
        facts["quotes"] = tuple(quote for quote, _ in found)
        facts["pages"] = tuple(start for _, starts in found for start in starts)
    else:
        facts["pages"] = _page_marks(text := result.text, Span(0, len(text)))
        facts["is_repeat"] = text.startswith("[Not run again:")
    return result.named(result.id, **facts)


def _quotes(result: Result) -> Iterator[tuple[Quote, PageStarts]]:
    text, names = result.text, {source.url for source in result.sources}
    marks = [
        mark
        for mark in _MARK.finditer(text)
        if not mark["name"] or mark["name"] in names or result.call.name == "recall"
    ]
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=False):
        if name := mark["name"]:
            span = Span(mark.end(), mark.end() + len(text[mark.end() : end].rstrip()))
            first = [(span.start, int(mark["page"]))] if mark["page"] else []
            yield Quote(*span, name, int(mark["offset"])), (*first, *_page_marks(text, span))


def _page_marks(text: str, within: Span) -> PageStarts:
    return tuple((found.start(), int(found[1])) for found in _PAGE.finditer(text, *within))


def _summary(fields: Json, log: Log) -> Summary:
    """The first release did not list what was dropped, but the log so far tells."""
    omitted = fields.pop("omitted", None)
    summary = decode_as(Summary, json.dumps(fields | {"omitted": omitted or ()}))
    if omitted is not None:
        return summary
    if summary.origin in ("edit", "restored"):
        versions = (each for _, each in reversed(log.summaries) if each.through == summary.through)
        return replace(summary, omitted=next(versions, summary).omitted)
    before, old = (log.summary.through, log.summary.omitted) if log.summary else (0, ())
    new = (part for turn in log.turns[before : summary.through] for part in turn.dropped)
    return replace(summary, omitted=(*old, *new))


def _listed(end: TurnEnd) -> tuple[Reference, ...]:
    """The first release logged no references, only citations."""
    return tuple(
        Reference("", each.text, each.status, result_ids=(each.result_id,) if each.result_id else ())
        for each in end.citations
        if each.status == "read" or each.status == "seen" or each.status == "never_retrieved"
    )


def _with_reason(claim: Claim, end: TurnEnd) -> Claim:
    """A tick was easier to earn. A figure that was missing is still no judge's to overrule."""
    if claim.status == "matched":
        return replace(claim, reasons=(Reason("loose"),))
    lacked = ", ".join(claim.missing)
    reasons = [Reason("part" if re.search(r"\d", lacked) else "wording", lacked)] if lacked else []
    if claim.status == "unmatched":
        read = {at for at, each in enumerate(end.references) if each.status == "read"}
        reasons.insert(0, Reason("unread" if read.isdisjoint(claim.references) else "absent"))
    return replace(claim, reasons=tuple(reasons))


def _last_reserved(log: Log) -> str:
    money = (each for each in reversed(log.entries) if isinstance(each, Reservation | RequestRecord))
    return last.id if isinstance(last := next(money, None), Reservation) else ""


def upgraded_source(fields: Json) -> Source:
    """From a document index of any version."""
    return msgspec.convert(fields, _Credits).onto(msgspec.convert(fields, Source))
