"""Notices a true quotation that is given to the wrong speaker."""

import re
from collections.abc import Iterable

from agent.claims.answer.literals import quoted
from agent.claims.answer.masks import blank
from agent.claims.matching.cited_text import Sentence
from agent.claims.matching.words import Word, keys, words

_SPEECH = (
    r"sa(?:id|ys)|told|wr(?:ote|ites)|(?:add|argu|call|claim|comment|declar|describ|explain|not|recall|remark"
    r"|stat|warn)e?[ds]|put it|according to|sagte?|schrieb|laut|selon|dijo|según|a (?:dit|déclaré)"
)
_NAME = r"(?:[A-ZÀ-ÞА-Я][\w'’.-]* ){0,3}[A-ZÀ-ÞА-Я][\w'’-]+"
_SPEAKER = re.compile(
    rf"(?P<before>{_NAME}(?: (?:of|at|from) (?:the )?{_NAME})?)"
    rf"(?:,[^,]{{1,80}},| et al\.| \w+ly| also| later| has| had)? (?:{_SPEECH})\b"
    rf"|\b(?i:{_SPEECH}|words of|—) (?:[a-z]+ )??(?P<after>{_NAME})"
)
_REACH = 4  # sentences back, from a quotation that names nobody


def wrong_speaker(
    claim: str, holders: list[Sentence], byline: frozenset[str], others: Iterable[Sentence]
) -> list[Word]:
    """The name to which the claim gives the words, unless the source does too.

    Where the source gives them to nobody by name, they may be its authors', or those of anyone just named.
    """
    own = {word.key for sentence in holders for word in _speakers(sentence.text)}
    named = _speakers(claim) or (_quoted_elsewhere(claim, others) if own else [])
    nearby, sentence = set(byline), holders[-1].following or holders[-1]
    for _ in range(len(holders) + _REACH):
        nearby.update(keys(sentence.text))
        sentence = sentence.previous or sentence
    return [] if any(word.key in (own or nearby) for word in named) else named


def _quoted_elsewhere(claim: str, sentences: Iterable[Sentence]) -> list[Word]:
    """With no verb of speech, a name is a speaker's if the source quotes that person too."""
    outside = blank(claim, quoted(claim))
    names = [word for word in words(outside) if outside[word.span.start].isupper()]
    wanted = {word.key for word in names}
    naming = (each.text for each in sentences if wanted & each.keys)
    speakers = {word.key for text in naming for word in _speakers(text)}
    return [word for word in names if word.key in speakers]


def _speakers(text: str) -> list[Word]:
    """The words of the first name beside a verb of speech."""
    outside = blank(text, quoted(text))
    for found in _SPEAKER.finditer(outside):
        start, end = found.span(found.lastgroup or 0)
        if named := [word for word in words(outside) if start <= word.span.start < end]:
            return named
    return []
