"""A cell's value as its number format shows it."""

import datetime
import math
import re
from contextlib import suppress
from functools import cache

from xlfmt import format_value

_LOCALE = re.compile(r"\[\$-[^\]]*\]")  # xlfmt takes it for a dollar sign
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|am/pm|a/p|e[-+]', re.I)
_SECONDS_A_DAY = 86_400
_EPOCH = datetime.datetime(1899, 12, 30)
_DAYS_TO_1904 = 1462
_FIRST_TRUE_DAY = 61  # Excel has a 29 February 1900, so its earlier days are off by one


def shown(value: float | str, number_format: str, is_1904: bool = False) -> str:
    """A whole date is in ISO form, which cannot be misread. What Excel shows as #### is given bare."""
    if number_format.lower() not in ("general", "@", ""):
        codes = _date_codes(number_format)
        if not isinstance(value, str) and {"y", "d"} <= codes and (day := moment(value, is_1904)):
            return day if "h" in codes else day.partition(" ")[0]
        with suppress(ArithmeticError, ValueError):
            # Excel drops the seconds that it does not show, where xlfmt would round them.
            drops_seconds = not isinstance(value, str) and "h" in codes and "s" not in codes
            exact = math.floor(round(float(value) * _SECONDS_A_DAY) / 60) / 1440 if drops_seconds else value
            text = format_value(exact, _LOCALE.sub("", number_format), is_1904)
            if not text.startswith("####"):
                return " ".join(text.split())
    return value if isinstance(value, str) else f"{value:.15g}"


def is_date(number_format: str) -> bool:
    codes = _date_codes(number_format)
    return bool(codes & {"y", "d"}) or codes == {"m"}


def moment(days: float, is_1904: bool) -> str:
    """In ISO form, or empty if no calendar has it."""
    days += _DAYS_TO_1904 if is_1904 else 1 if 1 <= days < _FIRST_TRUE_DAY else 0
    try:
        time = _EPOCH + datetime.timedelta(seconds=round(days * _SECONDS_A_DAY))
    except (OverflowError, ValueError):
        return ""
    return time.isoformat(" ").removesuffix(" 00:00:00") if days >= 1 else ""


def serial(iso: str, is_1904: bool) -> float:
    """Strict files write a date or a time out, where others count days."""
    if iso[2:3] == ":":
        return serial(f"{_EPOCH.date()}T{iso}", is_1904=False)
    days = (datetime.datetime.fromisoformat(iso).replace(tzinfo=None) - _EPOCH) / datetime.timedelta(days=1)
    return days - _DAYS_TO_1904 if is_1904 else days


@cache
def _date_codes(number_format: str) -> frozenset[str]:
    bare = _LITERAL.sub("", number_format).lower().partition(";")[0]
    return frozenset(bare) & frozenset("ymdhs")
