"""Notices a clause that has its source's sentence, but with another name, or two that change places."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import combinations

from agent.claims.matching.alignment import Alignment, Token, phrase
from agent.history.checks import Reason
from agent.text.tokens import is_usually_capitalised

# A name with a number in it, such as GPT-4 or B12, or a power of ten.
_CODE = re.compile(
    r"\b(?P<stem>[A-Z][A-Za-z]*(?=-?\d)|10(?=[\^⁻⁰¹²³⁴-⁹]))"
    r"(?P<number>-?\d+(?:\.\d+)*|\^[({]?[-−]?\d+|[⁻⁰¹²³⁴-⁹]+)"
)
# Between two things that may change places and mean the same.
_MUTUAL = re.compile(r"^\W*$|\b(?:and|or|with|versus|vs|is|was|are|were|met|married|und|et|y)\b|[,&/(]")


def other_names(aligned: Alignment, held: Collection[str]) -> Iterator[Reason]:
    """`held` are the keys of all the passages, which may call one thing by two names."""
    for said, found in aligned.swaps():
        if aligned.share < 0.5 or not all(map(is_name, (*said, *found))):
            continue
        if not any(each.key in held for each in said) and not _may_be_one(said, found):
            yield Reason("name", phrase(said, aligned.clause), phrase(found, aligned.sentence))


def other_codes(clause: str, passage: str) -> Iterator[Reason]:
    """Each is in the passage only with another number."""
    held = {_code(found): found[0] for found in _CODE.finditer(passage)}
    said = {_code(found): found[0] for found in _CODE.finditer(clause)}
    others = {code[0]: written for code, written in held.items() if code not in said}
    for code, written in said.items():
        if code not in held and code[0] in others:
            yield Reason("name", written, others[code[0]])


def changed_places(aligned: Alignment) -> Iterator[Reason]:
    """Two names or two figures have changed places, and the words between them have not."""
    said, found = (
        _joined(*each) for each in ((aligned.said, aligned.clause), (aligned.found, aligned.sentence))
    )
    ours, theirs = ([token.key for token in side] for side in (said, found))
    for first, last in combinations((at for at, each in enumerate(said) if each.amount or is_name(each)), 2):
        one, other = said[first], said[last]
        if one.key == other.key or bool(one.amount) != bool(other.amount):
            continue
        turned = [other.key, *ours[first + 1 : last], one.key]
        at = _index(turned, theirs)
        if at is not None and _index(ours[first : last + 1], theirs) is None:
            between = aligned.clause[one.span.end : other.span.start]
            if last - first > 3 or not _MUTUAL.search(between):
                theirs_said = phrase(found[at : at + len(turned)], aligned.sentence)
                yield Reason("order", phrase([one, other], aligned.clause), theirs_said)


def is_name(token: Token) -> bool:
    """At the start of a sentence, a capital says nothing."""
    if token.amount or not token.is_telling:
        return False
    return token.is_name or (token.text[0].isupper() and is_usually_capitalised(token.text))


def _joined(some: list[Token], text: str) -> list[Token]:
    """A name of several words is one token. A figure loses its scale: "from 35 million to 20"."""
    joined: list[Token] = []
    for token in some:
        last = joined[-1] if joined else None
        if last and text[last.span.end : token.span.start] == " " and token.is_name and is_name(last):
            span = last.span._replace(end=token.span.end)
            joined[-1] = token._replace(span=span, key=f"{last.key} {token.key}")
        else:
            joined.append(token._replace(key=token.amount.plain) if token.amount else token)
    return joined


def _index(run: list[str], keys: list[str]) -> int | None:
    return next((at for at in range(len(keys)) if keys[at : at + len(run)] == run), None)


def _may_be_one(said: list[Token], found: list[Token]) -> bool:
    """An abbreviation, or an adjective such as Austrian."""
    short, long = sorted(("".join(each.text for each in side) for side in (said, found)), key=len)
    is_abbreviation = short.isupper() != long.isupper()
    is_adjective = long.startswith(short[:-2] or short) and long.endswith(("an", "ese", "ish", "i", "ic"))
    return is_abbreviation or is_adjective


def _code(found: re.Match[str]) -> tuple[str, str]:
    number = unicodedata.normalize("NFKC", found["number"]).removeprefix("-").lstrip("^({")
    return found["stem"], number.replace("−", "-")
