"""The one bibliographic record. Its fields are the stored format, as in entries.py, and follow CSL's."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from typing import Literal, Self, get_args

import msgspec

from agent.text.unicode import mended

# Where a record came from, least trusted first: the look of a PDF's first page; what a page or a file states
# of itself; a catalogue such as Crossref; the user's reference manager; the user's own correction.
Origin = Literal["guessed", "stated", "catalogue", "user", "corrected"]
UpdateKind = Literal["retraction", "concern", "correction"]

_PARTICLE = re.compile(r"(?i:van|von|de[lnr]?|della|d[aiou]s?|l[ae]|te[nr]|bin|ibn|al|el)")
_SUFFIX = re.compile(r",? (Jr|Sr|II|III|IV)\.?(?=,|$)")
_HONOURS = re.compile(
    r"^(?:(?:Dr|Prof|Professor|Mrs?|Ms|Sir)\.? )+(?=\S+ \S)"
    r"|(?<=\w)(?:,? (?:Ph\.?D|MPH|MSc|MBBS|DPhil|FRCP|PharmD)\b\.?)+|(?<=\w), \d{4}-(?:\d{4})?\.?$"
)
_INITIALS = re.compile(r"(?:[A-ZÀ-Þ][.-]*){1,3}")
_FAMILY_FIRST = re.compile("[\u3040-\u9fff\uac00-\ud7af ]+")
_SURNAMES = {"press", "bank", "on", "the", "staff", "council", "nations"}
_ORGANISATION = re.compile(
    r"(?i)\d|&|\b(the|and|of|for|on|group|team|staff|consortium|collaboration|committee|council|commission"
    r"|association|society|institutes?|university|organi[sz]ation|agency|administration|foundation|office"
    r"|department|ministry|cent(er|re)s?|network|project|investigators|contributors|editors|inc|ltd|llc|gmbh"
    r"|labs?|research|press|news|bank|nations|union|clinic|hospital|school|college|academy|alliance|board"
    r"|bureau|services?|survey|laboratory|corporation|company|government|library|programme|initiative|AI)\b"
)


@dataclass(frozen=True, slots=True)
class Name:
    """A person has a family name. An organisation has only `literal`, which is never taken apart."""

    family: str = ""  # with its particles, as in "van der Berg"
    given: str = ""
    suffix: str = ""  # such as "Jr."
    literal: str = ""

    @classmethod
    def parse(cls, written: str) -> Self:
        """From "Lee, Megan S", "Megan S Lee" or an organisation's name, where a format does not say which."""
        written = " ".join(written.split())
        name = _plain(written)
        suffix = _SUFFIX.search(name)
        name = _SUFFIX.sub("", name)
        family, comma, given = (part.strip() for part in name.partition(","))
        if not comma and len(words := name.split()) > 1:
            family, given = _parted(words)
        # William H. Press is a person, and MIT Press is not.
        is_surname = " " not in family and (comma or re.search(r"\b[A-Z]\b", given))
        is_organisation = _ORGANISATION.search(given if is_surname and family.lower() in _SURNAMES else name)
        if not family or not given or "," in given or is_organisation:
            return cls(literal=written)
        return cls(family, given, suffix[0].lstrip(", ") if suffix else "")

    @classmethod
    def parse_list(cls, written: str) -> list[Self]:
        """From a byline, which may name several: "Megan Lee, Ann Roux and Bo Li", or "Lee M; Roux A"."""
        names = []
        for part in filter(str.strip, re.sub(r"(?i)^by ", "", written).split(";")):
            for separator in (r",? (?:and|&) |, ", r",? (?:and|&) "):
                several = [cls.parse(each) for each in re.split(separator, _plain(part))]
                # "García Márquez, Gabriel José" is one person, so a single comma is not enough.
                is_one = len(several) == 2 and not re.search(r" (and|&) |[A-Z]\b.*,", part)
                if all(each.family for each in several) and not is_one:
                    names += several
                    break
            else:
                names.append(cls.parse(part))
        return names

    @property
    def cited_as(self) -> str:
        return self.family or self.literal

    def __str__(self) -> str:
        return self.literal or ", ".join(filter(None, (self.family, self.given, self.suffix)))


def _plain(name: str) -> str:
    """Without titles, degrees and years of life. After a family name alone, MD is initials."""
    return _HONOURS.sub("", re.sub(r"(\S+ [^\s,]+), M\.?D\b\.?", r"\1", name))


def _parted(words: list[str]) -> tuple[str, str]:
    """The family name and the given ones. PubMed writes "Lee MS", and French lists "ROUX Émile"."""
    for at in range(1, len(words)):
        before, after = " ".join(words[:at]), " ".join(words[at:])
        has_initials = _INITIALS.fullmatch(after.replace(". ", ".")) and not before.isupper()
        if has_initials or _FAMILY_FIRST.fullmatch(before + after):
            return before, after
    if len(words[0]) > 3 and words[0].isalpha() and words[0].isupper() and not words[-1].isupper():
        return words[0], " ".join(words[1:])
    start = next((at for at, word in enumerate(words[1:-1], 1) if _PARTICLE.fullmatch(word)), len(words) - 1)
    return " ".join(words[start:]), " ".join(words[:start])


@dataclass(frozen=True, slots=True)
class Update:
    """A notice that was published about a work."""

    kind: UpdateKind
    doi: str = ""  # of the notice
    date: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """What is known of a work. Whatever is not known is empty."""

    origin: Origin = "guessed"
    type: str = ""  # CSL's word, such as article-journal, paper-conference, chapter, book, thesis or report
    title: str = ""
    authors: tuple[Name, ...] = ()
    editors: tuple[Name, ...] = ()
    year: int | None = None
    container: str = ""  # the journal, the proceedings, or a chapter's book
    volume: str = ""
    issue: str = ""
    pages: str = ""  # within the container, such as "112-130" or "e118"
    publisher: str = ""
    doi: str = ""  # bare, such as 10.7717/peerj-cs.118
    pmid: str = ""
    pmcid: str = ""  # with its "PMC"
    arxiv: str = ""
    isbn: str = ""
    url: str = ""  # the work's own address, which a file on disk may have too
    key: str = ""  # the user's citation key
    updates: tuple[Update, ...] = ()

    def mended(self) -> Self:
        """Metadata in JSON can hold half of a surrogate pair."""
        return msgspec.json.decode(mended(json.dumps(asdict(self), ensure_ascii=False)), type=type(self))


UNKNOWN = Record()


def merged(*records: Record) -> Record:
    """Each field from the most trusted record that has it; among equals, the first. Notices add up."""
    ranked = sorted(records, key=lambda record: -get_args(Origin).index(record.origin))
    known = {
        field.name: value
        for record in reversed(ranked)
        for field in fields(Record)
        if (value := getattr(record, field.name))
    }
    return replace(Record(**known), updates=distinct(each for record in ranked for each in record.updates))


def distinct(updates: Iterable[Update]) -> tuple[Update, ...]:
    """The gravest first. Catalogues list a notice twice, or know only that there is one."""
    kept: list[Update] = []
    for update in sorted(updates, key=lambda each: (not each.doi, not each.date)):
        if not any(
            each.kind == update.kind and update.doi.lower() in ("", each.doi.lower()) for each in kept
        ):
            kept.append(update)
    return tuple(sorted(kept, key=lambda each: (get_args(UpdateKind).index(each.kind), each.date)))
