"""A cell's value with what its format adds: a percentage, a currency, a unit or leading zeros."""

import datetime
import re

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|([$€£¥₹%])')
_DIGITS = re.compile(r"[0#?]")


def shown(value: object, number_format: str) -> str:
    """Dates are in ISO form, which cannot be misread, and numbers are not rounded."""
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, number_format.partition(";")[0])
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case _:
            return str(value)


def _number(value: float, pattern: str) -> str:
    if pattern == "General":
        return f"{value:.15g}"
    bare = _LITERAL.sub(lambda found: " " * len(found[0]), pattern)
    start = first.start() if (first := _DIGITS.search(bare)) else len(bare)
    is_scaled = bool(re.search(r"[0#],+(?![,0#])", bare))  # shown in thousands, to which its unit refers
    before, after = ("", "") if is_scaled else (_literals(pattern[:start]), _literals(pattern[start:]))
    is_percentage = any(found[4] == "%" for found in _LITERAL.finditer(pattern))
    digits = f"{abs(value) * (100 if is_percentage else 1):.15g}"
    if set(pattern) == {"0"} and digits.isdecimal():
        digits = digits.zfill(len(pattern))
    return f"{'-' if value < 0 else ''}{before}{digits}{after}".strip()


def _literals(pattern: str) -> str:
    return "".join("".join(groups) for groups in _LITERAL.findall(pattern))
