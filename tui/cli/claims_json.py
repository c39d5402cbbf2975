"""A turn's claims as `--json` prints them."""

from collections.abc import Callable

from agent.history.checks import Claim, Reference, TurnEnd, Verification
from agent.history.entries import Result
from agent.history.messages import Json

FindResult = Callable[[str], Result | None]  # by its id


def claims_json(
    end: TurnEnd | None, find: FindResult, verification: Verification | None = None
) -> list[Json]:
    if end is None:
        return []
    claims: list[Json] = [
        {
            "text": claim.text,
            "sources": [_name(end.references[index]) for index in claim.references],
            "status": claim.status,
            "passage": " … ".join(passage_texts(claim, find)),
            "missing": list(claim.missing),
        }
        for claim in end.claims
    ]
    if verification:
        for verdict in verification.verdicts:
            claims[verdict.claim]["verdict"] = {
                "model": verification.model,
                "judgement": verdict.judgement,
                "reason": verdict.reason,
                "quotation": verdict.quotation,
            }
    return claims


def passage_texts(claim: Claim, find: FindResult) -> list[str]:
    return [result.text[each.start : each.end] for each in claim.passages if (result := find(each.result_id))]


def _name(reference: Reference) -> str:
    if reference.source:
        return reference.source.url
    return reference.address or reference.text or f"[{reference.label}]"
