"""Picks out what can be checked in an answer: its figures and its quotations."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from agent.text.addresses import addresses, identifiers
from agent.text.numbers import NUMBER, PERCENT, value
from agent.text.passages import Span, sentence_around
from agent.text.terms import UNSPACED

_CODE = re.compile(r"^[ \t]*(```|~~~)(?s:.*?)(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.MULTILINE)
_APPARATUS = re.compile(
    r"^[ \t>#*|-]*+\d{1,3}(?:\.\d{1,2})*[.)、](?!\d)|^#+ +\d{1,2}(?:\.\d{1,2})*\b"  # list and section numbers
    r"|[\[【]\^?\d{1,3}(?:[,–-] ?\d{1,3})*[\]】]|\]\((?:[^()\n]|\([^()\n]*\)){0,500}+\)"  # [1], links
    r"|\b(?i:turns?|pages?|pp?\.|offset) ?\d+(?:[–-]\d+)?\b",
    re.MULTILINE,
)
_SCALES = {"k": 3, "thousand": 3, "万": 4, "M": 6, "million": 6, "亿": 8, "B": 9, "bn": 9, "billion": 9}
_FIGURE = re.compile(
    rf"(?P<currency>[$€£¥₹])?(?<![A-Za-z\d_])(?<![A-Za-z]-)(?<!\d[.,])(?P<number>{NUMBER.pattern})"
    rf"(?:\s?(?P<percent>(?i:{PERCENT.pattern})(?![a-z]))|\s?(?P<scale>{'|'.join(_SCALES)})(?![A-Za-z]))?"
)
_QUOTED = re.compile(
    r'(?<![A-Za-z\d])"([^"\n]{1,1500})"|[„“]([^„“”\n]{1,1500})[“”]|«([^«»\n]{1,1500})»|[「『]([^」』\n]{1,1500})[」』]'
    r"|(?<!\w)[‘'](\w(?:[^‘’'\n]|(?<=\w)[’'](?=\w)){1,1500}+)[’'](?!\w)"
    r"|^> ?(?![^\n]*[\"“„«「])([^\n]{1,1500})",
    re.MULTILINE,
)
QUOTED_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_FEWEST_WORDS = 3  # fewer are a term or irony, not a quotation


@dataclass(frozen=True, slots=True)
class Claim:
    kind: Literal["quotation", "figure"]
    text: str
    span: Span
    sentence: str  # the answer's words around it
    values: tuple[str, ...] = ()  # of a figure: as written, and multiplied out if it has a scale
    percent: bool = False

    @property
    def key(self) -> str:
        """Equal for two spellings of one claim."""
        return self.values[-1] + "%" * self.percent if self.values else wording(self.text)


def wording(text: str) -> str:
    return " ".join(QUOTED_WORD.findall(text.lower()))


def blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Spaces in place of those spans, so that offsets still hold."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def without_code(answer: str) -> str:
    return blank(answer, (found.span() for found in _CODE.finditer(answer)))


def claims(answer: str) -> list[Claim]:
    """In the answer's order, each once."""
    prose = _prose(answer)
    distinct: dict[str, Claim] = {}
    for claim in sorted(_figures(prose) + _quotations(answer, prose), key=lambda claim: claim.span):
        distinct.setdefault(claim.key, claim)
    return list(distinct.values())


def figures(text: str) -> list[Claim]:
    return [claim for claim in claims(text) if claim.kind == "figure"]


def _prose(answer: str) -> str:
    prose = without_code(answer)
    apparatus = (found.span() for found in _APPARATUS.finditer(prose))
    return blank(prose, [*addresses(prose), *identifiers(prose), *apparatus])


def _figures(prose: str) -> list[Claim]:
    found = []
    for figure in _FIGURE.finditer(prose):
        if len(figure[0]) == 1:  # a bare digit is usually the model's own counting, and every page has one
            continue
        values = [value(figure["number"])]
        if figure["scale"] and values[0].replace(".", "", 1).isdecimal():
            values.append(f"{Decimal(values[0]).scaleb(_SCALES[figure['scale']]):f}")
        span = Span(*figure.span())
        sentence = sentence_around(prose, span).of(prose)
        found.append(Claim("figure", figure[0], span, sentence, tuple(values), bool(figure["percent"])))
    return found


def _quotations(answer: str, prose: str) -> list[Claim]:
    spans = [Span(*found.span(found.lastindex or 0)) for found in _QUOTED.finditer(prose)]
    return [
        Claim("quotation", span.of(answer).strip(), span, span.of(prose))
        for span in spans
        if len(QUOTED_WORD.findall(span.of(prose))) >= _FEWEST_WORDS
    ]
