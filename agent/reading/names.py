"""Tells a line of people's names from an affiliation, a date or a subtitle."""

import re

from agent.reading.wrapping import mended

MARKS = re.compile(r"\^\([^)]*\)+|\^[^\s,]+(?:,\w\b)*|[*∗⋆†‡§¶✉#\ufffd\d¹²³⁰-⁹]+")
SEPARATOR = re.compile(r"[,;·•&|]|\b(?:and|und|et|AND)\b")
_ASIDE = re.compile(
    r"(?:\w+:? )?(?:\d\d? )?[A-Z][a-z]{2,8} (?:\d\d?, )?(?:19|20)\d\d\b"  # a date
    r"|(?<!\^)\([^)]*\)|\S+@\S+|^(?:[Bb]y|BY|Authors?:) |\b(?:on behalf of|for the) .*"
)
_HONORIFIC = re.compile(r"^(?:(?:Sir|Dr|Prof|Mr|Mrs|Ms)\.? )+")
_DEGREE = re.compile(
    r"(?:[A-Z]\.?){2,4}|Ph\.?D\.?|[BDM]\.?(?:Sc|Phil|Eng|Res|Med|Ed)\w{0,2}\.?|DrPH|PharmD|MBChB|FRC\w+|Jr\.?"
    r"|(?i:(?:senior |(?:graduate )?student |life )?(?:member|fellow))(?: [A-Z]+)?"
)
_PARTICLE = re.compile(r"v[ao]n|de[lnr]?|della|d[aiou]s?|l[ae]|te[nr]|bin|ibn|al|el|y")
_WORD = re.compile(r"(?:[a-z]{1,2}[-’'])?(\w)[\w.’'‐-]*")
_GROUP = re.compile(
    r"\b(?:consortium|collaboration|investigators|(?:study|working|trial) (?:group|team))$", re.I
)
_NO_PERSON = re.compile(
    r"universi|institut|laborat|\b(?:depart[ae]?ment\w*|dept|school|college|cent(?:er|re)|labs?|research|hospital"
    r"|clinic|faculty|inc|ltd|llc|gmbh|group|unit|sciences?|academy|division|company|report|version|edition"
    r"|draft|article|the|usa|uk|united|team|office|summary|overview|guide|manual|review|quarter|annual|results"
    r"|survey|study|analysis|approach|learning|engineering|medicine|health|systems|street|road|avenue|editors?"
    r"|received|accepted|published|submitted|google|microsoft|facebook|amazon|nvidia|ibm|(?-i:AI|ETH|MIT|UC|TU)"
    r"|\w+(?:tions?|olog(?:y|ies)|[st]ics))\b|\b(?:19|20)\d\d\b",
    re.IGNORECASE,
)


def pieces_of(text: str) -> list[str]:
    """What stands between its commas and marks, less degrees and addresses."""
    parts = SEPARATOR.split(MARKS.sub(",", _ASIDE.sub("", mended(text))))
    pieces = (_HONORIFIC.sub("", " ".join(part.split())) for part in parts)
    return [piece for piece in pieces if len(piece) > 1 and not _DEGREE.fullmatch(piece)]


def names_in(text: str) -> list[str]:
    """Empty unless it holds nothing but names, with perhaps one affiliation after them."""
    pieces = pieces_of(text)
    count = next((index for index, piece in enumerate(pieces) if not is_name(piece)), len(pieces))
    if rest := pieces[count:]:
        before, _, after = text.partition(rest[0])
        is_affiliation = is_no_person(rest[0]) and rest[0][0].isupper() and not before.endswith("and ")
        if not is_affiliation or any(map(is_name, rest[1:-1])) or MARKS.match(after) or after.endswith(","):
            return []
    return [name.title() if name.isupper() else name for name in pieces[:count]]


def is_name(text: str) -> bool:
    words = [_WORD.fullmatch(word) for word in text.split() if not _PARTICLE.fullmatch(word)]
    is_person = 2 <= len(words) <= 5 and all(word and word[1].isupper() for word in words)
    return (is_person and not text.endswith(".") and not is_no_person(text)) or bool(_GROUP.search(text))


def is_no_person(text: str) -> bool:
    return bool(_NO_PERSON.search(text))
