"""Notices where a clause has a sentence's words but turns them round, or is surer than they are."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations, product

from agent.claims.matching.alignment import Alignment, Gap, Token, phrase
from agent.claims.matching.words import keys
from agent.history.checks import Reason
from agent.text.amounts import NUMBER_WORDS, Amount, amounts

_NEGATION = re.compile(
    r"\b(?:not(?! only| just)|no(?!\.| \d)|never|neither|none|without|cannot|fail(?:ed|s)? to|unable"
    r"|nicht|kein\w*|nie|ohne|pas|jamais|aucun\w*|sans|nunca|não|niet|geen"
    r"|не|нет|لا|لم|ليس)\b|n['’]t\b|[不没沒未]",
    re.IGNORECASE,
)
_OPPOSITES = [
    [frozenset(keys(side)) for side in sides.split("/")]
    for sides in (
        "increase rise rose risen raise grew grow gain up"
        " / decrease fall fell fallen decline reduce drop down",
        "more high higher greater larger above over / less fewer low lower smaller below under",
        "highest largest most maximum / lowest smallest least minimum",
        "better improve best / worse worsen worst",
        "faster / slower",
        "longer / shorter",
        "positive / negative",
        "before earlier / after later",
        "won win / lost lose",
        "north northern / south southern",
        "east eastern / west western",
        "men male / women female",
        "first / second / third / fourth / fifth / sixth / seventh / eighth / ninth / tenth / last",
    )
]
_OPPOSITE_KEYS = {pair for sides in _OPPOSITES for two in permutations(sides, 2) for pair in product(*two)}
_OPPOSITE_PREFIXES = (
    ("hyper", "hypo"),
    ("over", "under"),
    ("im", "ex"),
    ("in", "ex"),
    ("pre", "post"),
    ("", "un"),
    ("", "in"),
)
_FIGURE = rf"(?:\W?\d|{'|'.join(NUMBER_WORDS)})"
# By how much a statement is claimed. Words of one kind may stand for each other.
_QUALIFIERS = {
    kind: re.compile(rf"\b(?:{words})\b")
    for kind, words in {
        "possible": r"(?-i:may)|might|could|can|possibl[ey]|perhaps|potentially|sometimes|occasionally",
        "likely": r"likely|probabl[ey]|suggest\w*|appears?|seem\w*|expected|estimated|thought to|believed",
        "unlikely": r"unlikely|rarely|seldom|hardly|few",
        "usual": r"usually|often|typically|generally|commonly|frequently|mostly|mainly|largely|tends? to",
        "most": r"(?<!the )(?<!at )(?<!its )(?<!his )(?<!her )most|majority",
        "some": r"some|several|many|partly|partially",
        "all": r"all|every|always|entirely|completely",
        "only": r"(?<!not )only|solely|exclusively",
        "certain": r"certainly|definitely|clearly|prove[dns]?|conclusively|undoubtedly|exactly|precisely",
        "will": r"will|would|shall",
        "must": r"must",
        "should": r"should",
        "significant": r"significant(?:ly)?",
        "nearly": rf"(?:about|around|approximately|roughly|nearly|almost)(?= {_FIGURE})|nearly|almost",
        "above": rf"(?:more than|over|above|at least)(?= {_FIGURE})",
        "below": rf"(?:(?:less|fewer) than|under|below|at most|up to)(?= {_FIGURE})",
    }.items()
}
_HEDGES = {"possible", "likely", "usual", "some", "nearly", "should"}
_LIMITS = _HEDGES | {"unlikely", "most", "not", "above", "below"}
# Before a statement, these show that the source does not make it itself.
_DISTANCING = re.compile(
    r"\b(?:false(?:ly)?|wrong(?:ly)?|mistaken(?:ly)?|incorrect(?:ly)?|myths?|misconceptions?|untrue|claim(?:s|ed)?"
    r"|alleg\w+|rumou?r\w*|den(?:y|ie[sd])|refut\w+|debunk\w+|disprov\w+|doubts?|hypothes\w+|whether)\b"
)
_CONDITION = re.compile(r"\b(?:if|unless)\b|\?")
_CLAUSE_END = re.compile(r"[,;:()，；—]|\b(?:but|and|while|whereas|which|although)\b|$")
_MINUS = re.compile(r"(?<![\w%).-])[-−]$")
_DOWNWARD = re.compile(
    r"\b(?:minus|negativ|below|down|f[ae]ll|de(?:cl|cr|fic)|drop|reduc|lo(?:ss|st|wer)|less|fewer|shr[aiu]nk|contract)"
    r"|\(\W?\d[\d,.]*\)",
    re.IGNORECASE,
)
_ONE_CHANGE = 2  # words
_REACH = 3  # words, from a hedge to what it qualifies
_ALIKE = 5  # letters
_NEARLY_ALL = 0.6  # of a clause's tokens, in the sentence's order


def reversals(aligned: Alignment) -> Iterator[Reason]:
    """A denial or an opposite, in wording that is otherwise the same."""
    is_denied = [bool(_NEGATION.search(text)) for text in (aligned.clause, _around(aligned))]
    # "Men were less likely than women" says what "women were more likely than men" does.
    moved = (each for gap in aligned.gaps for each in gap.said if each.key not in aligned.surplus)
    is_turned = any(each.is_telling and not each.amount for each in moved)
    for gap in aligned.gaps:
        if not gap.is_anchored:
            continue
        is_sure = aligned.share >= _NEARLY_ALL or len(aligned.surplus) <= 1
        for said, found in product(gap.said, gap.found):
            if said.key in aligned.surplus and found.key in aligned.unused and _are_opposite(said, found):
                yield Reason(
                    "direction" if is_sure and not is_turned and is_denied[0] == is_denied[1] else "wording",
                    said.text,
                    found.text,
                )
        if is_sure and is_denied[0] != is_denied[1] and _only_denies(gap, aligned):
            yield Reason("direction", *(_denial(text) for text in (aligned.clause, _around(aligned))))


def qualifications(aligned: Alignment, passages: Sequence[str]) -> Iterator[Reason]:
    """A hedge, a bound or a denial that only one of the two has. `passages` may account for the clause's.

    A rewording may be more careful than its source, and may hedge in other words.
    """
    said, around = aligned.clause, _around(aligned)
    ours, theirs = _qualifiers(said), _qualifiers(around) if aligned.is_copied else _governing(aligned)
    anywhere = _qualifiers(" ".join([around, *passages]))
    added = [kind for kind in ours if kind not in anywhere]
    dropped = [kind for kind in theirs if kind not in ours]
    is_only_change = aligned.is_copied and aligned.surplus.total() <= _ONE_CHANGE
    if not is_only_change:
        is_hedged = not _HEDGES.isdisjoint(ours)
        added = [kind for kind in added if kind not in _HEDGES]
        dropped = [kind for kind in dropped if kind in _LIMITS and not (kind in _HEDGES and is_hedged)]
    here, there = [ours[kind] for kind in added], [theirs[kind] for kind in dropped]
    there += _frames(aligned)
    for gap in aligned.gaps if is_only_change else ():  # one of several may have changed
        own, other = _qualifiers(phrase(gap.said, said)), _qualifiers(phrase(gap.found, aligned.sentence))
        if gap.is_anchored and own.keys() != other.keys() and gap.said and gap.found:
            here += own.values()
            there += other.values()
    if here or there:
        yield Reason("qualifier", "".join(here[:1]), "".join(there[:1]))


def _frames(aligned: Alignment) -> Iterator[str]:
    """The words by which the sentence only reports, asks or supposes what the clause states."""
    said, sentence = aligned.clause.lower(), aligned.sentence.lower()
    for pattern in (_DISTANCING, _CONDITION) if aligned.is_copied else (_DISTANCING,):
        yield from () if pattern.search(said) else pattern.findall(sentence)


def opposites(aligned: Alignment, held: Collection[str]) -> Iterator[Reason]:
    """Wherever they stand: the clause has a word that the passages lack, and the sentence its opposite.

    So too one that only looks like it, as antibiotics does like antibodies.
    """
    own = (each for each in aligned.said if each.key not in held)
    others = [each for each in aligned.found if each.key in aligned.unused]
    for said, found in product(own, others):
        short, long = sorted((said.key, found.key), key=len)
        is_lookalike = short[:_ALIKE] == long[:_ALIKE] and short.isalpha() and not long.startswith(short[:-1])
        if is_lookalike or _are_opposite(said, found):
            yield Reason("wording", said.text, found.text)


def point_the_same_way(one: Token, other: Token) -> bool:
    return any(one.key in side and other.key in side for sides in _OPPOSITES for side in sides)


def has_other_sign(figure: Amount, claim: str, sentence: str) -> bool:
    """One has a minus that the other lacks, and does not put into words."""
    own = [each for each in amounts(sentence) if not figure.values.isdisjoint(each.values)]
    signs = {_is_negative(each, sentence) for each in own}
    if not own or (is_negative := _is_negative(figure, claim)) in signs:
        return False
    return not _DOWNWARD.search(sentence if is_negative else claim)


def _is_negative(amount: Amount, text: str) -> bool:
    return bool(_MINUS.search(text[max(amount.span.start - 2, 0) : amount.span.start]))


def _around(aligned: Alignment) -> str:
    """The shared stretch of the sentence, from the start of its first clause to the end of its last."""
    sentence, (start, end) = aligned.sentence, aligned.stretch
    breaks = [0, *(found.end() for found in _CLAUSE_END.finditer(sentence))]
    return sentence[max(at for at in breaks if at <= start) : min(at for at in breaks if at >= end)]


def _governing(aligned: Alignment) -> dict[str, str]:
    """The sentence's qualifiers that stand just before a shared word. A denial reaches over its clause."""
    said = {each.key for each in aligned.said if each.is_telling}
    shared = [at for at, each in enumerate(aligned.found) if each.key in said]
    reaches = (phrase(aligned.found[max(at - _REACH, 0) : at + 1], aligned.sentence) for at in shared)
    parts = [(len(said.intersection(keys(part))), part) for part in _CLAUSE_END.split(aligned.sentence)]
    least = min(max(count for count, _ in parts), 2)
    in_clauses = _qualifiers(", ".join(part for count, part in parts if count >= least))
    near = _qualifiers(", ".join(reaches))
    return {kind: words for kind, words in in_clauses.items() if kind in near or kind == "not"}


def _qualifiers(text: str) -> dict[str, str]:
    lowered = re.sub(r"\bMay\b", "", text).lower()
    patterns = {**_QUALIFIERS, "not": _NEGATION}
    return {kind: found[0] for kind, pattern in patterns.items() if (found := pattern.search(lowered))}


def _are_opposite(one: Token, other: Token) -> bool:
    if (one.key, other.key) in _OPPOSITE_KEYS:
        return True
    if one.text[-4:].lower() != other.text[-4:].lower():
        return False
    return any(
        first.startswith(a) and len(first) > len(a) + 3 and second == b + first.removeprefix(a)
        for first, second in permutations((one.text.lower(), other.text.lower()))
        for a, b in _OPPOSITE_PREFIXES
    )


def _only_denies(gap: Gap, aligned: Alignment) -> bool:
    """Not so "not allowed" for "banned"."""
    written = f"{phrase(gap.said, aligned.clause)} {phrase(gap.found, aligned.sentence)}"
    others = (each for each in (*gap.said, *gap.found) if not _NEGATION.match(f"{each.text} to"))
    return bool(gap.after and _NEGATION.search(written)) and not any(each.is_telling for each in others)


def _denial(text: str) -> str:
    found = re.search(rf"\w*(?:{_NEGATION.pattern}) ?\w*", text, re.IGNORECASE)
    return found[0] if found else ""
