"""Prepares a checked answer for display: where its marks go, and which words of a claim to point out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent.history.checks import Claim, Passage, Reference, Stretch, TurnEnd
from agent.history.log import Log
from agent.text.markdown import parser, pin, without_pins

_BRACKETED = re.compile(r"(?:\\?[\[【［][^\[\]/`\n]+[\]】］][ ,]*)+")
_LINKED_NUMBER = re.compile(r"\[\[?(\d+)\]?\]\(.*\)")
_CLOSERS = re.compile(r"[>)`]*")
_LONGEST_PASSAGE = 3_000  # characters


class Marker(NamedTuple):
    """One place where an answer cites."""

    claim: int
    text: str  # such as "[1][2, p. 3]"; empty after a link or an address, which stays in the answer
    link: str = ""  # that link or address, as typed


def annotated(answer: str, end: TurnEnd) -> tuple[str, tuple[Marker, ...]]:
    """The answer without its own list of references, and with pin n in place of marker n."""
    answer, markers = without_pins(answer), list[Marker]()
    edits = [(*end.reference_list, "")] if end.reference_list else []
    for index, claim in enumerate(end.claims):
        for start, stop in _runs(answer, claim.marks):
            typed = answer[start:stop]
            if _BRACKETED.fullmatch(typed):
                marker = Marker(index, typed.replace("\\", "").replace("[^", "["))
            elif number := _LINKED_NUMBER.fullmatch(typed):
                marker = Marker(index, f"[{number[1]}]", typed)
            else:
                marker = Marker(index, "", typed)
                start = stop = stop + len(_CLOSERS.findall(answer, stop, stop + 3)[0])
            edits.append((start, stop, pin(len(markers))))
            markers.append(marker)
    parts, done = list[str](), 0
    for start, stop, replacement in sorted(edits):
        if start >= done:
            parts += answer[done:start], replacement
            done = stop
    return "".join([*parts, answer[done:]]), tuple(markers)


def _runs(answer: str, marks: tuple[Stretch, ...]) -> list[Stretch]:
    """Numbers that stand side by side, such as [1][2], share one mark."""
    runs: list[Stretch] = []
    for start, stop in sorted(marks):
        if runs and _BRACKETED.fullmatch(answer, runs[-1][0], stop):
            start = runs.pop()[0]
        runs.append((start, stop))
    return runs


def split_at_missing(claim: Claim) -> Iterator[tuple[str, bool]]:
    """A claim's text in pieces, each with whether the source lacks it. A missing 14 is not the 14 of 2014."""
    longest_first = sorted(filter(None, claim.missing), key=len, reverse=True)
    whole = [rf"(?<![A-Za-z0-9]){re.escape(each)}(?![A-Za-z0-9])" for each in longest_first]
    patterns = [
        pattern if re.search(pattern, claim.text) else re.escape(each)
        for pattern, each in zip(whole, longest_first, strict=True)
    ]
    pieces = re.split(f"({'|'.join(patterns)})", claim.text) if patterns else [claim.text]
    return ((piece, index % 2 == 1) for index, piece in enumerate(pieces) if piece)


def description(reference: Reference) -> str:
    """What the answer's list says of a reference, without its address and its markup."""
    tokens = parser().parseInline(reference.text)[0].children or ()
    words = "".join(token.content for token in tokens)
    if reference.address:
        words = re.sub(rf"[(<]?(?i:doi:? ?)?{re.escape(reference.address)}[)>]?", "", words)
    return words.strip(" .,;:–—-")


def passage_text(log: Log, passage: Passage) -> str:
    result = log.result(passage.result_id)
    text = result.text[passage.start : passage.end].strip() if result else ""
    return text if len(text) <= _LONGEST_PASSAGE else f"{text[:_LONGEST_PASSAGE]}…"
