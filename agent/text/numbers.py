"""Reads numbers as any locale writes them, so that 1,234.50, 1.234,5 and ١٢٣٤٫٥ are one figure."""

import re
from functools import lru_cache

# A run of digits and separators. A space joins only groups of three: 1 234 567.
NUMBER = re.compile(
    r"\d(?:\d{0,2}(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d))++|\d{0,40}+)(?:[.,·٫٬．]\d{1,40}+){0,12}+"
)
_SEPARATORS = str.maketrans("\u00a0\u202f\u2009'’٬٫．·", "     ,...")
_GROUPED = re.compile(r"([1-9]\d{0,2}([ ,.])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?")
_PLAIN = re.compile(r"(\d+)()(?:[.,](\d+))?")
_AMBIGUOUS = re.compile(r"\d{1,3}[.,]\d{3}")
# Small words of the languages that write 2,5 for two and a half, and of English.
_WITH_COMMA = re.compile(
    r"\b(?:und|der|die|das|ist|hat|les?|la|des?|est|los|el|che|di|il|não|het|och|og|jest|się|ve|yang|[а-я]+)\b"
)
_WITH_POINT = re.compile(r"\b(?:the|and|of|is|was|with|to)\b")
_SAMPLE = 5_000
_ZEROS = "0٠۰०০๐０"
_TO_ASCII = {ord(zero) + digit: str(digit) for zero in _ZEROS for digit in range(10)} | _SEPARATORS
_JOINED, _PARTED = str.maketrans("", "", " ,."), str.maketrans(" ,", "\n\n", ".")


def decimal_mark(text: str) -> str:
    """The one that its language uses, which decides whether 2.125 is about two or about two thousand."""
    sample = text[:_SAMPLE].lower()
    return "," if len(_WITH_COMMA.findall(sample)) > len(_WITH_POINT.findall(sample)) else "."


@lru_cache(maxsize=20_000)
def value(number: str, mark: str = "") -> str:
    """One spelling for each amount, given the decimal mark. A version, such as 3.11.7, stays as it is."""
    plain = "".join(str(int(each)) if each.isdecimal() else each for each in number.translate(_SEPARATORS))
    is_fraction = mark and mark in plain and _AMBIGUOUS.fullmatch(plain)
    parts = (None if is_fraction else _GROUPED.fullmatch(plain)) or _PLAIN.fullmatch(plain)
    if not parts:
        return plain
    whole = re.sub(r"\D", "", parts[1]).lstrip("0") or "0"
    return f"{whole}.{parts[3] or ''}".rstrip("0").rstrip(".")


@lru_cache(maxsize=20_000)
def readings(number: str, mark: str = "") -> frozenset[str]:
    """What a source may mean by it: in a table or in CSV, spaces and commas also part numbers."""
    amount = value(number, mark)
    parts = re.split("[ ,]", number) if "," in amount else number.split(" ")
    return frozenset((amount, *(value(part, mark) for part in parts)))


def significant_digits(amount: str) -> str:
    return re.sub(r"\D", "", amount).strip("0")


def all_digits(text: str) -> set[str]:
    """The significant digits of every one of the text's `readings`, without parsing any."""
    numbers = "\n".join(NUMBER.findall(text)).translate(_TO_ASCII)
    return {
        each.strip("0") for each in {*numbers.translate(_JOINED).split(), *numbers.translate(_PARTED).split()}
    }


def spellings(amount: str) -> re.Pattern[str]:
    """Finds the significant digits of a `value` in any script and at any scale, far faster than parsing."""
    digits = significant_digits(amount) or "0"
    first, *rest = (f"[{''.join(chr(ord(zero) + int(digit)) for zero in _ZEROS)}]" for digit in digits)
    separator = r"[.,·٫٬． \u00a0\u202f\u2009'’]?"
    return re.compile(separator.join((rf"{first}(?<![1-9].)", *rest)) + r"(?!0*+[1-9])")
