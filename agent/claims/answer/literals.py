"""Picks out what a source must hold exactly: an answer's figures and its quotations."""

import re
from dataclasses import dataclass
from typing import Literal

from agent.claims.answer.masks import blank, without_code
from agent.text.addresses import addresses, identifiers
from agent.text.amounts import Amount, amounts
from agent.text.passages import Span, sentence_around
from agent.text.terms import UNSPACED

_APPARATUS = re.compile(
    r"^[ \t>#*|-]*+\d{1,3}(?:\.\d{1,2})*[.)、](?!\d)|^#+ +\d{1,2}(?:\.\d{1,2})*\b"  # list and section numbers
    r"|[\[【]\^?\d{1,3}(?:[,–-] ?\d{1,3})*[\]】]|\]\((?:[^()\n]|\([^()\n]*\)){0,500}+\)"  # [1], links
    r"|\b(?i:turns?|pages?|pp?\.|offset|tables?|fig(?:ure|\.)|section|chapter|seiten?) ?\d+(?:[.–-]\d+)?\b"
    r"|第 ?\d+ ?[页頁]",
    re.MULTILINE,
)
_PART_OF_NAME = re.compile(r"(?<=[A-Za-z\d_])|(?<=[A-Za-z]-)|(?<=\d[.,])")  # as in B12 and GPT-4
_QUOTED = re.compile(
    r'(?<![A-Za-z\d])"([^"\n]{1,1500})"|[„“]([^„“”\n]{1,1500})[“”]|«([^«»\n]{1,1500})»|[「『]([^」』\n]{1,1500})[」』]'
    r"|(?<!\w)[‘'](\w(?:[^‘’'\n]|(?<=\w)[’'](?=\w)){1,1500}+)[’'](?!\w)"
    r"|^> ?(?![^\n]*[\"“„«「]|[ \t]*[—–])([^\n]{1,1500})",
    re.MULTILINE,
)
QUOTED_WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
_FEWEST_WORDS = 3  # fewer are a term or irony, not a quotation


@dataclass(frozen=True, slots=True)
class LiteralSpan:
    """A figure, or else a quotation."""

    text: str
    span: Span
    sentence: str  # the answer's words around it
    amount: Amount | None = None

    @property
    def kind(self) -> Literal["figure", "quotation"]:
        return "figure" if self.amount else "quotation"

    @property
    def key(self) -> str:
        """Equal for two spellings of it."""
        return self.amount.value + "%" * (self.amount.unit == "%") if self.amount else wording(self.text)

    @property
    def is_slight(self) -> bool:
        """A bare digit or a number in words. Uncited, it is the model's counting, and every page has one."""
        if self.amount is None or self.amount.scale or self.amount.unit in ("%", "$", "€", "£"):
            return False
        return len(self.amount.number) == 1 or self.amount.number[0].isalpha()


def wording(text: str) -> str:
    return " ".join(QUOTED_WORD.findall(text.lower()))


def literals(answer: str, mark: str = "") -> list[LiteralSpan]:
    """In the answer's order. `mark` is its decimal mark."""
    prose = without_code(answer)
    apparatus = (found.span() for found in _APPARATUS.finditer(prose))
    prose = blank(prose, [*addresses(prose), *identifiers(prose), *apparatus])
    return sorted(_figures(prose, mark) + _quotations(answer, prose), key=lambda each: each.span)


def figures(text: str) -> list[LiteralSpan]:
    """Those of any weight, each once."""
    distinct: dict[str, LiteralSpan] = {}
    for each in literals(text):
        if each.amount and not each.is_slight:
            distinct.setdefault(each.key, each)
    return list(distinct.values())


def quoted(text: str) -> list[Span]:
    return [Span(*found.span(found.lastindex or 0)) for found in _QUOTED.finditer(text)]


def _figures(prose: str, mark: str) -> list[LiteralSpan]:
    return [
        LiteralSpan(amount.span.of(prose), amount.span, sentence_around(prose, amount.span).of(prose), amount)
        for amount in amounts(prose, mark)
        if amount.number.lower() != "one"  # more often a pronoun
        and not _PART_OF_NAME.match(prose, prose.index(amount.number, amount.span.start))
    ]


def _quotations(answer: str, prose: str) -> list[LiteralSpan]:
    return [
        LiteralSpan(span.of(answer).strip(), span, span.of(prose))
        for span in quoted(prose)
        if len(QUOTED_WORD.findall(span.of(prose))) >= _FEWEST_WORDS and not _is_title(span.of(prose))
    ]


def _is_title(quoted_words: str) -> bool:
    """Such as "Master of Puppets". Its words are compared as names, since sources shorten titles."""
    long = [word for word in re.findall(r"[^\W\d]+", quoted_words)[1:] if len(word) > 3]
    return bool(long) and all(word.istitle() for word in long)
