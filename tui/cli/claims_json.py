"""A turn's claims as `--json` prints them."""

from collections.abc import Callable

from agent.claims.marking import Marked, marked
from agent.history.checks import Reference, TurnEnd, Verification
from agent.history.entries import Result
from agent.history.messages import Json

FindResult = Callable[[str], Result | None]  # by its id


def claims_json(
    end: TurnEnd | None, find: FindResult, verification: Verification | None = None
) -> list[Json]:
    model = verification.model if verification else ""
    return [_claim(each, end, find, model) for each in marked(end, verification)] if end else []


def _claim(each: Marked, end: TurnEnd, find: FindResult, model: str) -> Json:
    claim, verdict = each.claim, each.verdict
    fields: Json = {
        "text": claim.text,
        "sources": [_name(end.references[index]) for index in claim.references],
        "mark": each.mark,
        "marked_by": "judge" if each.judge else "words",
        "reason": each.reason,
        "from_image": claim.is_from_image,
        "status": claim.status,
        "passage": " … ".join(passage_texts(each, find)),
        "page": next((one.page for one in each.passages if one.page), None),
        "missing": list(claim.missing),
    }
    if verdict:
        said = {"judgement": verdict.judgement, "reason": verdict.reason, "quotation": verdict.quotation}
        fields["verdict"] = {"model": model, **said}
    return fields


def passage_texts(claim: Marked, find: FindResult) -> list[str]:
    return [result.text[each.start : each.end] for each in claim.passages if (result := find(each.result_id))]


def _name(reference: Reference) -> str:
    if reference.source:
        return reference.source.url
    return reference.address or reference.text or f"[{reference.label}]"
