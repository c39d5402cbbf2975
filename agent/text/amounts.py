"""Reads a number together with its scale and unit, so that $7.3 million is neither $7.3 billion nor €7.3m."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from agent.text.numbers import NUMBER, readings, value
from agent.text.passages import Span
from agent.text.units import UNIT, unit_name

_SCALES = {
    2: r"(?i:hundred)",
    3: r"[kK]|(?i:thousands?|tausend|тыс\w*)|千|ألف|آلاف",
    4: r"[万萬]",
    5: r"(?i:lakhs?)",
    6: r"M|mn|(?i:mill?(?:ion|ón|one|hõe|hão|joen)\w*|mio|mln|млн|миллион\w*)|百万|مليون|ملايين",
    7: r"(?i:crores?)|千万",
    8: r"[亿億]",
    9: r"B|(?i:bn|billions?|mil(?:liard|iard|jard)\w*|mil millones|bilh\w+|mrd|млрд|миллиард\w*)|مليار",
    12: r"T|(?i:tn|trillions?|billionen|трлн)|万亿|兆",
}
_SCALES_OF_MONEY = {"m": 6, "b": 9}  # elsewhere they are metres and bytes
_LETTERS = {3: "K", 6: "M", 12: "T"}
_WORDS = """two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {word: number for number, word in enumerate(["one", *_WORDS.split()], 1)}
NUMBER_WORDS |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_ONES = "|".join(list(NUMBER_WORDS)[:9])
_BELOW_HUNDRED = rf"(?:{'|'.join(_TENS.split())})(?:-(?:{_ONES})| (?:{_ONES})(?!-))|{'|'.join(NUMBER_WORDS)}"
_IN_WORDS = rf"\b(?i:(?:(?:{_ONES})[ -]hundred (?:and )?)?(?:{_BELOW_HUNDRED}))\b"
_AMOUNT = re.compile(
    rf"(?P<currency>US\$|[$€£¥₹%]|百分之)?(?P<number>{NUMBER.pattern}|(?<![\w.])\.\d+|{_IN_WORDS})"
    r"(?:(?(currency)|(?! [KT]\b))"  # 77 K is a temperature, and 77K may be a count
    rf"[\s-]?(?P<scale>{'|'.join(reversed(_SCALES.values()))}|(?(currency)[mb]|(?!)))(?![A-Za-z]))?"
    rf"(?:[^\S\n]?-?(?P<unit>{UNIT}))?"
)
_RANGE = re.compile(r"\s?(?:[-–—~]|to|and|or|bis|und|à|a)\s?")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_YEARS = re.compile(rf"{_YEAR.pattern}[-–/]\d\d")  # as in 2018–19


class Amount(NamedTuple):
    span: Span  # a unit that follows is left out, unless it is per cent
    number: str  # as written
    plain: str  # its value before any scale
    values: frozenset[str]  # all that it may mean
    scale: int = 0  # a power of ten
    unit: str = ""
    end: int = 0  # with its unit

    @property
    def whole(self) -> Span:
        return Span(self.span.start, self.end)

    @property
    def is_year(self) -> bool:
        return not self.unit and bool(_YEAR.fullmatch(self.number))

    @property
    def value(self) -> str:
        return scaled(self.plain, self.scale)

    @property
    def meanings(self) -> frozenset[str]:
        """As an answer means it. Only in a source can `1 234` be two cells."""
        return frozenset((self.value,)) if " " in self.number else self.values

    def has_value_of(self, found: "Amount") -> bool:
        """Whatever their units. The letter of 77K or 5 M may be a scale in one, and a unit in the other."""
        letters = {_LETTERS.get(self.scale, self.unit), _LETTERS.get(found.scale, found.unit)}
        if self.plain == found.plain and letters in ({"K"}, {"M"}, {"T"}):
            return True
        return (self.number, self.scale) == (found.number, found.scale) or bool(self.meanings & found.values)


def amounts(text: str, mark: str = "") -> list[Amount]:
    """`mark` is the text's decimal mark. The start of a range may share the scale and unit of its end."""
    found = list(_each(text, mark))
    for index, (first, last) in enumerate(pairwise(found)):
        if _YEARS.fullmatch(text, first.span.start, last.span.end) and last.number > first.number[2:]:
            found[index + 1] = last._replace(values=last.values | {first.number[:2] + last.number})
        if not first.scale and _RANGE.fullmatch(text, first.span.end, last.span.start):
            values = first.values | {scaled(first.plain, last.scale)}
            found[index] = first._replace(values=values, unit=first.unit or last.unit)
    return found


def scaled(plain: str, scale: int) -> str:
    if not scale or not plain.replace(".", "", 1).isdecimal():
        return plain
    return f"{Decimal(plain).scaleb(scale):f}"


def in_words(plain: str) -> str:
    """The first word of a number below a thousand."""
    number = int(plain) if plain.isdecimal() and len(plain) < 4 else 0
    first = number if number < 20 else number // 10 * 10 if number < 100 else number // 100
    return next((word for word, each in NUMBER_WORDS.items() if each == first), "")


def names_scale(text: str, scale: int) -> bool:
    """As a table's heading does: "Sales (millions)"."""
    return bool(re.search(rf"(?<![A-Za-z])(?:{_SCALES[scale]})(?![A-Za-z])", text))


def _each(text: str, mark: str) -> Iterator[Amount]:
    for found in _AMOUNT.finditer(text):
        number = found["number"]
        if number[0].isalpha():
            hundreds, _, rest = number.lower().rpartition("hundred")
            digits = str(100 * _sum_of_words(hundreds) + _sum_of_words(rest))
        else:
            digits = f"0{number}" if number[0] == "." else number
        scale, unit = _scale(found["scale"]), unit_name(found["currency"] or found["unit"] or "")
        values = frozenset(scaled(each, scale) for each in readings(digits, mark))
        end = found.end() if unit == "%" else max(found.end("number"), found.end("scale"))
        yield Amount(Span(found.start(), end), number, value(digits, mark), values, scale, unit, found.end())


def _sum_of_words(text: str) -> int:
    return sum(NUMBER_WORDS.get(word, 0) for word in re.split("[ -]", text))


def _scale(word: str | None) -> int:
    if not word:
        return 0
    powers = (power for power, pattern in _SCALES.items() if re.fullmatch(pattern, word))
    return _SCALES_OF_MONEY.get(word) or next(powers)
