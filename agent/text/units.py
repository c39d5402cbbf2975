"""Reads the unit after a number, in one spelling: µm, um and micrometres are one, and nm another."""

import re
from functools import lru_cache

_PREFIXES = {
    "T": "tera", "G": "giga", "M": "mega", "k": "kilo", "h": "hecto", "d": "deci", "c": "centi",
    "m": "milli", "µ": "micro", "n": "nano", "p": "pico", "f": "femto",
}  # fmt: skip
# Those that take a prefix, each with its name.
_METRIC = {
    "m": "met(?:re|er)", "g": "gram(?:me)?", "s": "sec(?:ond)?", "L": "lit(?:re|er)", "mol": "mole",
    "M": "molar", "Hz": "hertz", "W": "watt", "Wh": "watt[- ]hour", "V": "volt", "A": "amp(?:ere)?",
    "J": "joule", "N": "newton", "Pa": "pascal", "K": "kelvin", "T": "tesla", "Ω": "ohm", "B": "byte",
    "bit": "bit", "eV": "electron[- ]?volt", "cal": "calorie", "t": "ton(?:ne)?", "bar": "bar",
    "Gy": "gray", "Sv": "sievert", "Bq": "becquerel", "Da": "dalton", "F": "farad", "bps": "bps",
}  # fmt: skip
_OTHERS = {
    "%": r"[%％٪]|(?i:per ?cent|pct|pro[cz]ent|pour ?cent|por ?cie?nto|процент\w*)"
    r"|パーセント|퍼센트|(?:في |ب)(?:المئة|المائة)|درصد|प्रतिशत|百分之",
    "point": r"(?:percentage[- ])?points?|pp",
    "$": r"(?:US)?\$|USD|(?i:dollars?)",
    "€": r"€|EUR|(?i:euros?)",
    "£": r"£|GBP",
    "pound": r"lbs?|pounds?",
    "ounce": r"oz|ounces?",
    "inch": r"inch(?:es)?",
    "foot": r"ft|f(?:oo|ee)t",
    "yard": r"yds?|yards?",
    "mile": r"mi|miles?",
    "mile/hour": r"mph",
    "km/hour": r"kph",
    "acre": r"acres?",
    "hectare": r"ha|hectares?",
    "gallon": r"gal(?:lon)?s?",
    "µg": r"mcg",
    "kB": r"KB",
    "dB": r"decibels?",
    "°C": r"[°º] ?C|℃|(?:[°º] ?|degrees? )?(?i:celsius|centigrade)|degrees? C",
    "°F": r"[°º] ?F|℉|(?:[°º] ?|degrees? )?(?i:fahrenheit)|degrees? F",
    "minute": r"min(?:ute)?s?",
    "hour": r"h|hrs?|hours?",
    "day": r"d|days?",
    "week": r"wks?|weeks?",
    "month": r"mo|months?",
    "year": r"yrs?|years?",
    "decade": r"decades?",
}
_SYMBOL = rf"(?P<prefix>[{''.join(_PREFIXES)}μu])?(?P<base>{'|'.join(_METRIC)}|l)"
_NAME = rf"(?i:(?P<long>{'|'.join(_PREFIXES.values())})?(?P<name>{'|'.join(_METRIC.values())})s?)"
_KNOWN = re.sub(r"\?P<\w+>", "?:", "|".join((*_OTHERS.values(), _NAME, _SYMBOL)))
_ONE = rf"(?:{_KNOWN})(?![A-Za-z])(?:\^?[23]\b|[²³])?"
# A symbol that is not listed shows by its shape: mmHg, mEq, mAh, IU/L, cells/µL.
_UNLISTED = r"(?:[a-zµμ]{1,2}[A-Z][A-Za-z]{0,2}|[A-Z]{1,3}(?=/)|IU|pp[mbt]|rpm|bpm|psi|atm)(?![A-Za-z])"
# Not the s of 1990s, nor a time of day.
UNIT = rf"(?!(?<=\d0)s\b|pm\b)(?:{_ONE}|{_UNLISTED})(?:(?:/| per ){_ONE})*"
_SAME = ({"pound", "£"},)


@lru_cache(maxsize=2_000)
def unit_name(written: str) -> str:
    if simple := _simple(written):
        return simple
    parts = re.findall(r"(.+?)\^?([23²³]?)(?:/| per |$)", written)
    return "/".join((_simple(part) or part) + power.translate({178: "2", 179: "3"}) for part, power in parts)


def units_differ(one: str, other: str) -> bool:
    """A bare number may have any unit, and mg may be short for mg/day."""
    shared = zip(one.split("/"), other.split("/"), strict=False)
    return bool(one and other) and any(a != b and {a, b} not in _SAME for a, b in shared)


def names_unit(text: str, unit: str) -> bool:
    """As a table's heading does: "Width (m)"."""
    return any(unit_name(found[0]) == unit for found in re.finditer(rf"(?<![\w'’]){UNIT}", text))


def _simple(written: str) -> str:
    if name := _key_of(written, _OTHERS):
        return name
    if found := re.fullmatch(_NAME, written):
        return _key_of((found["long"] or "").lower(), _PREFIXES) + _key_of(found["name"].lower(), _METRIC)
    if found := re.fullmatch(_SYMBOL, written):
        return re.sub("[uμ]", "µ", found["prefix"] or "") + re.sub("^l$", "L", found["base"])
    return ""


def _key_of(written: str, patterns: dict[str, str]) -> str:
    return next((key for key, pattern in patterns.items() if re.fullmatch(pattern, written)), "")
