"""Reads numbers as any locale writes them, so that 1,234.50, 1.234,5 and ١٢٣٤٫٥ are one figure."""

import re
from functools import lru_cache

# A run of digits and separators. A space joins only groups of three: 1 234 567.
NUMBER = re.compile(
    r"\d(?:\d{0,2}(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d))++|\d{0,40}+)(?:[.,٫٬．]\d{1,40}+){0,12}+"
)
PERCENT = re.compile(
    r"[%％٪]|per ?cent|pro[cz]ent|pour ?cent|por ?cie?nto"
    r"|процент|百分|パーセント|퍼센트|المئة|المائة|درصد|प्रतिशत",
    re.IGNORECASE,
)
_SEPARATORS = str.maketrans("\u00a0\u202f\u2009'’٬٫．", "     ,..")
_GROUPED = re.compile(r"([1-9]\d{0,2}([ ,.])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?")
_PLAIN = re.compile(r"(\d+)()(?:[.,](\d+))?")


@lru_cache(maxsize=20_000)
def value(number: str) -> str:
    """One spelling for each amount. A version or a date, such as 3.11.7, stays as it is."""
    plain = "".join(str(int(each)) if each.isdecimal() else each for each in number.translate(_SEPARATORS))
    parts = _GROUPED.fullmatch(plain) or _PLAIN.fullmatch(plain)
    if not parts:
        return plain
    whole = re.sub(r"\D", "", parts[1]).lstrip("0") or "0"
    return f"{whole}.{parts[3] or ''}".rstrip("0").rstrip(".")


@lru_cache(maxsize=20_000)
def readings(number: str) -> frozenset[str]:
    """What a source may mean by it: in a table or in CSV, spaces and commas also part numbers."""
    amount = value(number)
    parts = re.split("[ ,]", number) if "," in amount else number.split(" ")
    return frozenset((amount, *map(value, parts)))
