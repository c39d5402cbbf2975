"""A claim's mark, from what its words showed and what a judge said. Every screen and export asks here."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent.claims.legend import JUDGEMENTS, MEANINGS, SYMBOLS, explained
from agent.history.checks import Claim, Mark, Passage, Reason, TurnEnd, Verdict, Verification
from agent.history.turns import Turn

_OF_WORDS: dict[str, Mark] = {"matched": "confirmed", "partial": "unconfirmed", "unmatched": "wrong"}
_MOST_REASONS = 3


class Marked(NamedTuple):
    claim: Claim
    mark: Mark
    reason: str  # whole sentences
    judge: str = ""  # the model, if it was the one that gave the mark
    verdict: Verdict | None = None  # what it said, whether or not that decided

    @property
    def title(self) -> str:
        """Such as "✓ Confirmed, by words"."""
        if self.claim.is_from_image and self.mark == "unconfirmed":
            return f"{SYMBOLS[self.mark]} Read from the image"
        return f"{SYMBOLS[self.mark]} {self.mark.capitalize()}, by {self.judge or 'words'}"

    @property
    def is_on_other_page(self) -> bool:
        if self.judge and self.verdict:
            return self.mark == "unconfirmed" and self.verdict.judgement == "supported"
        return any(each.kind == "other_page" for each in self.claim.reasons)

    @property
    def passages(self) -> tuple[Passage, ...]:
        """The one that the judge quoted comes first."""
        own, quoted = self.claim.passages, self.verdict and self.verdict.passage
        if not quoted:
            return own
        others = (each for each in own if not each.overlaps(quoted))
        return quoted, *others

    @property
    def opinion(self) -> str:
        """The judge's, if it did not decide the mark."""
        if not self.verdict or self.judge:
            return ""
        if self.claim.is_from_image and self.verdict.judgement == "unsupported":  # it saw only the text
            return ""
        return f"The judge: {JUDGEMENTS[self.verdict.judgement]}. {self.verdict.reason}".strip()


def marked(end: TurnEnd | None, verification: Verification | None = None) -> list[Marked]:
    verdicts = {each.claim: each for each in verification.verdicts} if verification else {}
    model = verification.model if verification else ""
    return [_marked(claim, verdicts.get(at), model) for at, claim in enumerate(end.claims if end else ())]


def marked_in(turn: Turn) -> list[Marked]:
    return marked(turn.end, turn.verification)


def tally(claims: Iterable[Marked]) -> dict[Mark, str]:
    """Such as "✓ 4 confirmed", for each mark that occurs, from best to worst."""
    counts = Counter(each.mark for each in claims)
    return {mark: f"{symbol} {counts[mark]} {mark}" for mark, symbol in SYMBOLS.items() if counts[mark]}


def in_doubt(claims: Sequence[Marked]) -> list[int]:
    """The indexes of the wrong claims or, if there are none, of the unconfirmed ones."""
    wrong, unconfirmed = (
        [at for at, each in enumerate(claims) if each.mark == mark] for mark in ("wrong", "unconfirmed")
    )
    return wrong or unconfirmed


def is_settled(claim: Claim) -> bool:
    """Words found a conflict that no judge can overrule. Only a reader can tell that nothing is close."""
    return any(each.is_conflict and each.kind != "absent" for each in claim.reasons)


def _marked(claim: Claim, verdict: Verdict | None, model: str) -> Marked:
    by_words = Marked(claim, _OF_WORDS[claim.status], _reason(claim), verdict=verdict)
    if verdict is None or verdict.judgement == "unconfirmed" or is_settled(claim):
        return by_words
    said = f"{JUDGEMENTS[verdict.judgement].capitalize()}. {verdict.reason}".strip()
    if verdict.judgement == "supported":
        if (
            claim.status == "matched"
            or not verdict.quotation
            or any(each.kind == "part" for each in claim.reasons)
        ):
            return by_words
        if elsewhere := _other_page(claim, verdict):
            return Marked(claim, "unconfirmed", f"{said} {elsewhere}", model, verdict)
        return Marked(claim, "confirmed", said, model, verdict)
    if claim.is_from_image:  # the judge saw only the text
        return by_words
    return Marked(
        claim, "unconfirmed" if verdict.judgement == "partly_supported" else "wrong", said, model, verdict
    )


def _reason(claim: Claim) -> str:
    """The gravest of them, and the first of each kind."""
    grave = [each for each in claim.reasons if each.is_conflict or each.kind == "other_page"]
    first = {each.kind: each for each in reversed(grave or claim.reasons)}
    told = [each for each in claim.reasons if first.get(each.kind) is each]
    return " ".join(dict.fromkeys(map(explained, told[:_MOST_REASONS]))) or MEANINGS[_OF_WORDS[claim.status]]


def _other_page(claim: Claim, verdict: Verdict) -> str:
    if not (found := verdict.passage) or not found.page:
        return ""
    cited = [page for reference, page in claim.pages if reference == found.reference]
    if not cited or found.page in cited:
        return ""
    return explained(Reason("other_page", ", ".join(map(str, cited)), str(found.page)))
