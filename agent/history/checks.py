"""What was found on checking an answer. The fields are the stored format, as in entries.py."""

from dataclasses import dataclass
from typing import Literal, get_args

from agent.history.sources import Source

Stretch = tuple[int, int]  # of the turn's answer, as offsets
Retrieval = Literal["read", "seen", "never_retrieved"]  # seen: in search results only
Match = Literal["matched", "partial", "unmatched"]
Mark = Literal["confirmed", "unconfirmed", "wrong"]
# These make a claim wrong.
Conflict = Literal[
    "figure", "unit", "name", "direction", "order", "no_figure", "no_quotation", "no_page", "unread", "absent"
]
# These only say why words could not confirm it. Only earlier releases logged the last two.
Doubt = Literal[
    "wording", "qualifier", "misplaced", "rounded", "computed", "other_page", "image", "part", "loose"
]
Judgement = Literal["supported", "partly_supported", "unsupported", "contradicted", "unconfirmed"]


@dataclass(frozen=True, slots=True)
class Citation:
    """One source, quotation or figure of an answer, checked against what the conversation retrieved."""

    kind: Literal["source", "quotation", "figure"]
    text: str  # the address, the quoted words or the figure, as the answer has it
    # Sources are read, seen (in search results only) or never_retrieved; the others are found or not_found,
    # or computed from figures that were found.
    status: Literal["read", "seen", "never_retrieved", "found", "computed", "not_found"]
    result_id: str = ""
    start: int = 0  # the supporting passage, as offsets into that result's text
    end: int = 0


@dataclass(frozen=True, slots=True)
class Reference:
    """A source that the answer lists, links or cites by number."""

    label: str  # the answer's own number for it, such as "3"; empty if it has none
    address: str  # its URL, DOI or file, as the answer has it; empty if the answer gives none
    status: Retrieval
    text: str = ""  # its entry in the answer's list, without the number
    source: Source | None = None  # all that is known of it, unless it was never retrieved
    result_ids: tuple[str, ...] = ()  # the results that hold it or list it, newest first


@dataclass(frozen=True, slots=True)
class Passage:
    """Whole sentences or rows of a result, as offsets into its text."""

    result_id: str
    start: int
    end: int
    page: int = 0  # of a PDF
    reference: int = 0  # whose passage it is, as an index into the turn's references

    def overlaps(self, other: "Passage") -> bool:
        return self.result_id == other.result_id and self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Reason:
    """Why words did not confirm a claim. `agent/claims/legend.py` puts each kind into a sentence."""

    kind: Conflict | Doubt
    said: str = ""  # the claim's words, or the page that it cites
    found: str = ""  # what the source has instead

    @property
    def is_conflict(self) -> bool:
        return self.kind in get_args(Conflict)


@dataclass(frozen=True, slots=True)
class Claim:
    """A sentence, list item or table cell that cites a source, checked against that source alone."""

    text: str  # without its citations and its markup
    span: Stretch
    marks: tuple[Stretch, ...]  # where it cites: each `[1]`, `[2, p. 3]`, link or address
    references: tuple[int, ...]  # indexes into the turn's references
    status: Match
    passages: tuple[Passage, ...] = ()  # the closest, in the order in which to read them
    missing: tuple[str, ...] = ()  # the figures, quotations and words of `text` that the passages lack
    reasons: tuple[Reason, ...] = ()  # conflicts first
    pages: tuple[tuple[int, int], ...] = ()  # each cited page, after the index of its reference

    @property
    def is_from_image(self) -> bool:
        return any(each.kind == "image" for each in self.reasons)

    @property
    def has_only_image(self) -> bool:
        """So there is no text for a judge to read."""
        return self.is_from_image and not self.passages


@dataclass(frozen=True, slots=True)
class TurnEnd:
    """Closes a turn: every call has its result, and every large result its receipt."""

    citations: tuple[Citation, ...] = ()
    claims: tuple[Claim, ...] = ()
    references: tuple[Reference, ...] = ()
    reference_list: Stretch | None = None  # the answer's own list with its heading, which `references` repeat

    @property
    def stray_citations(self) -> tuple[Citation, ...]:
        """The figures and quotations that were not found, and that no claim already names as missing."""
        named = {each for claim in self.claims for each in claim.missing}
        return tuple(each for each in self.citations if each.status == "not_found" and each.text not in named)


@dataclass(frozen=True, slots=True)
class Verdict:
    """A model's opinion of one claim. It is `unconfirmed` if there was none, or if its quotation is false."""

    claim: int  # an index into the turn's claims
    judgement: Judgement
    reason: str = ""
    quotation: str = ""  # words of the source that decide it, kept only if they are really there
    passage: Passage | None = None  # where they stand


@dataclass(frozen=True, slots=True)
class Verification:
    """A model's verdicts on a turn's claims. A later one for the same turn replaces it."""

    turn: int
    model: str
    verdicts: tuple[Verdict, ...] = ()
