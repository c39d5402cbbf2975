"""Notices where a claim has a source's words but turns them round. It knows only the plainest ways."""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations

from agent.claims.matching.words import Word, keys, words
from agent.text.amounts import Amount, amounts
from agent.text.passages import Span

_NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no(?!\.| \d)|never|neither|nor|none|without|cannot|fail(?:ed|s)? to|unable"
    r"|lack\w*|nicht|kein\w*|nie|ohne|pas|jamais|aucun\w*|sans|nunca|sin|não|niet|geen"
    r"|не|нет|لا|لم|ليس)\b|n['’]t\b|[不没沒未]",
    re.IGNORECASE,
)
# A claim's "not" may stand for one of these, but a source that has one does not thereby deny the claim.
_DENIAL = re.compile(
    rf"{_NEGATION.pattern}|\b(?:un(?!it|ion|iv|der|til)[a-z]{{4}}|non|absen|against|ban(?:s|ned)?\b|forb[aio]d"
    r"|prohibit|refus|reject|den(?:y|ie)|insignific|ineffect|impossib"
    r"|short(?:age| of)|insuffic|inadequ|missing)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;:.()，。；]|\b(?:but|and|while|whereas)\b")
_REACH = 3  # words that a negation may govern
_OPPOSITES = [
    [frozenset(keys(side)) for side in sides.split("/")]
    for sides in (
        "increase rise rose risen grew grow growth gain / decrease fall fell fallen decline reduce drop",
        "more higher greater larger / less fewer lower smaller",
        "highest largest most maximum / lowest smallest least minimum",
        "better improve best / worse worsen worst",
        "faster / slower",
        "longer / shorter",
        "positive positively / negative negatively",
        "before / after",
        "above / below",
        "won win / lost lose",
        "accept approve / reject",
        "north northern / south southern",
        "east eastern / west western",
        "men male / women female",
        "half halve / twice double",
        "second / third / fourth / fifth / sixth / seventh / eighth / ninth / tenth",
    )
]
_MINUS = re.compile(r"(?<![\w%).-])[-−]$")
_DOWNWARD = re.compile(
    r"\b(?:minus|negativ|below|down|f[ae]ll|de(?:cl|cr|fic)|drop|reduc|lo(?:ss|st|wer)|less|fewer|shr[aiu]nk|contract)"
    r"|\(\W?\d[\d,.]*\)",
    re.IGNORECASE,
)
_WRITTEN = re.compile(r"[a-z]+")


def reversals(claim: str, passages: Sequence[str]) -> Iterator[Span]:
    """The words of the claim that the passages negate, do not negate, or give the opposite of."""
    said = words(claim)
    yield from _negations(claim, said, passages)
    held, claimed = {key for passage in passages for key in keys(passage)}, set(keys(claim))
    pairs = (pair for sides in _OPPOSITES for pair in permutations(sides, 2))
    turned = {
        key for one, other in pairs if not one & held and other & held and not other & claimed for key in one
    }
    yield from (Span(*word.span()) for word in _WRITTEN.finditer(claim) if turned.intersection(keys(word[0])))


def has_other_sign(figure: Amount, claim: str, sentence: str) -> bool:
    """One has a minus that the other lacks, and does not put into words."""
    own = [each for each in amounts(sentence) if not figure.values.isdisjoint(each.values)]
    signs = {_is_negative(each, sentence) for each in own}
    if not own or (is_negative := _is_negative(figure, claim)) in signs:
        return False
    return not _DOWNWARD.search(sentence if is_negative else claim)


def _is_negative(amount: Amount, text: str) -> bool:
    return bool(_MINUS.search(text[max(amount.span.start - 2, 0) : amount.span.start]))


def _negations(claim: str, said: list[Word], passages: Sequence[str]) -> Iterator[Span]:
    wanted = {word.key for word in said}
    if negation := _NEGATION.search(claim):
        denied = {word.key for word in _governed(claim, negation.end())}
        telling = [passage for passage in passages if denied.intersection(keys(passage))]
        if not any(map(_DENIAL.search, telling or passages)):
            yield Span(*negation.span())
        return
    main = max(passages, key=lambda passage: len(wanted.intersection(keys(passage))), default="")
    for negation in _NEGATION.finditer(main):
        first = next((word.key for word in _governed(main, negation.end())), "")
        # The claim may repeat an affirmed use of the same word.
        if first in wanted and list(keys(main)).count(first) == 1:
            yield next(word.span for word in said if word.key == first)


def _governed(text: str, start: int) -> list[Word]:
    end = _CLAUSE_END.search(text, start)
    return words(text[start : end.start() if end else None])[:_REACH]
