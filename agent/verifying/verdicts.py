"""Reads the judge's reply, and believes a verdict only if the words that it quotes are really there."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, get_args

from agent.claims.answer.literals import QUOTED_WORD
from agent.claims.matching.exact import quotation_in
from agent.claims.matching.units import unit_around
from agent.history.checks import Judgement, Passage, Verdict
from agent.sources.places import Places
from agent.text.unicode import mended
from agent.verifying.evidence import Exhibit
from agent.verifying.prompt import Case

_JUDGEMENTS: dict[str, Judgement] = {each: each for each in get_args(Judgement)}
_JUDGEMENTS |= {"partially_supported": "partly_supported", "not_supported": "unsupported"}
# A page that dictates a verdict can also offer the words to quote.
_TO_THE_JUDGE = re.compile(
    r'"verdict"|\bverdict\W+supported|\bclaims?\b.{0,40}\b(?:as|is|are) supported', re.I
)
_FEWEST_WORDS = 2
_LONGEST_REASON = 400  # characters


def verdicts(reply: str, batch: Sequence[Case]) -> list[Verdict]:
    """One for each case. If the judge changes its mind, its last word counts."""
    said = {re.sub(r"\D", "", str(each["claim"])): each for each in _objects(reply) if "claim" in each}
    return [_verdict(case, said.get(str(case.claim + 1), {})) for case in batch]


def _objects(reply: str) -> Iterator[dict[str, Any]]:
    """On lines, in a list or in a code block, and whether or not the reply was cut off."""
    decoder = json.JSONDecoder(strict=False)
    for opening in re.finditer(r'\{\s*"', reply):
        with suppress(ValueError, RecursionError):
            yield decoder.raw_decode(reply, opening.start())[0]


def _verdict(case: Case, said: dict[str, Any]) -> Verdict:
    judgement = _JUDGEMENTS.get(re.sub(r"[ -]", "_", _text(said, "verdict").lower()))
    if judgement is None:
        return Verdict(case.claim, "unconfirmed", "The model gave no verdict.")
    quoted = _text(said, "quotation")
    found = _as_in_source(quoted, case.exhibits)
    quotation = " … ".join(" ".join(part.span.of(part.text).split()) for _, part in found)
    if judgement == "supported" and _TO_THE_JUDGE.search(quotation) and not _TO_THE_JUDGE.search(case.said):
        fault = "the words that it quoted speak to the judge"
    elif found or judgement == "unsupported":
        reason = _text(said, "reason")[:_LONGEST_REASON]
        return Verdict(case.claim, judgement, reason, quotation, _passage(found[0]) if found else None)
    else:
        fault = "the words that it quoted are not in the passages" if quoted else "it quoted nothing"
    return Verdict(case.claim, "unconfirmed", f"The model said {judgement.replace('_', ' ')}, but {fault}.")


def _as_in_source(quoted: str, exhibits: Sequence[Exhibit]) -> list[Exhibit]:
    """In one piece, with whatever an ellipsis left out; or else in pieces, if every one is there."""
    if len(QUOTED_WORD.findall(quoted)) < _FEWEST_WORDS:
        return []
    if whole := _find(quoted, exhibits):
        return [whole]
    pieces = [each for each in re.split(r"\.{3}|…|//", quoted) if QUOTED_WORD.search(each)]
    found = [_find(each, exhibits) for each in pieces if len(QUOTED_WORD.findall(each)) >= _FEWEST_WORDS]
    return [each for each in found if each] if all(found) and len(found) == len(pieces) else []


def _find(quoted: str, exhibits: Sequence[Exhibit]) -> Exhibit | None:
    places = (
        (each, span) for each in exhibits for span in quotation_in(quoted, each.part.text, each.part.span)
    )
    return next((each._replace(part=each.part._replace(span=span)) for each, span in places), None)


def _passage(quoted: Exhibit) -> Passage:
    reference, (result, text, span) = quoted
    page = Places(result).at(span.start).page or 0
    return Passage(result.id, *unit_around(text, span), page, reference)


def _text(said: dict[str, Any], name: str) -> str:
    value = said.get(name)
    return mended(" ".join(value.split())) if isinstance(value, str) else ""
