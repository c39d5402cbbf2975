"""Reads the judge's reply, and believes a verdict only if the words that it quotes are really there."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, get_args

from agent.claims.answer.literals import QUOTED_WORD
from agent.claims.matching.exact import quotation_in
from agent.history.checks import Judgement, Verdict
from agent.text.passages import Span
from agent.text.unicode import mended
from agent.verifying.prompt import Case

_JUDGEMENTS: dict[str, Judgement] = {each: each for each in get_args(Judgement)}
_JUDGEMENTS |= {"partially_supported": "partly_supported", "not_supported": "unsupported"}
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
    quotation = _as_in_source(quoted, case.passages)
    if quotation or judgement == "unsupported":
        return Verdict(case.claim, judgement, _text(said, "reason")[:_LONGEST_REASON], quotation)
    fault = "the words that it quoted are not in the passages" if quoted else "it quoted nothing"
    return Verdict(case.claim, "unconfirmed", f"The model said {judgement.replace('_', ' ')}, but {fault}.")


def _as_in_source(quoted: str, passages: Sequence[str]) -> str:
    """The source's own words, with whatever an ellipsis left out."""
    if len(QUOTED_WORD.findall(quoted)) < _FEWEST_WORDS:
        return ""
    found = (span.of(text) for text in passages for span in quotation_in(quoted, text, Span(0, len(text))))
    return next(found, "")


def _text(said: dict[str, Any], name: str) -> str:
    value = said.get(name)
    return mended(" ".join(value.split())) if isinstance(value, str) else ""
