"""Gives a sheet's column a type, from numbers and dates as people write them, and names what is in doubt."""

import datetime
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from agent.reading.table import Cell

Value = float | str | None

_MISSING = re.compile(
    r"|n[./]?[ad]\.?|n\.?r\.?|null|nan|none|nil|missing|unknown|[-–—.?:]+|#[\w/]+[!?]?", re.I
)
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|kr)\.?)"
_NUMBER = re.compile(
    rf"(?P<sign>[-−–+(])?\s*(?P<currency>{_CURRENCY})?\s*(?P<second_sign>[-−(])?"
    r"(?P<digits>[.,]?\d(?:[\d.,'’]|\s(?=\d{3}))*+)(?P<exponent>[eE][-+]?\d{1,3})?"
    r"(?P<last_sign>-)?\)?\s*(?P<unit>[%‰$€£¥₹₩₽₺]|°?[^\W\d_]{1,8}(?:/[^\W\d_]{1,4})?[²³]?\.?)?\)?"
)
_DIGITS = {  # by the decimal mark; India groups by twos
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,'’\s]\d{2,3})*[,'’\s]\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.'’\s]\d{3})+)(,\d+)?"),
}
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_CODE = re.compile(r"0\d+|\d{16,}")  # which a number would change
_TIME = r"(?:[T, ]+(?P<time>\d\d?:\d\d.{0,20}))?"
_DAY = re.compile(rf"(?P<a>\d{{1,4}})(?P<mark>[-/.年]) ?(?P<b>\d\d?)[-/.月] ?(?P<c>\d{{1,4}})日?{_TIME}")
_NAMED_DAY = re.compile(
    rf"(?:[a-z]+,? )?(?:\d\d?(?:st|nd|rd|th|\.)?[- /]?[a-z]{{3,9}}\.?"
    rf"|[a-z]{{3,9}}\.? \d\d?(?:st|nd|rd|th)?(?!\d))"
    rf",?[- /]?(?:\d\d){{1,2}}{_TIME}",
    re.I,
)


class Column(NamedTuple):
    type: str
    values: list[Value]
    unit: str = ""
    doubt: str = ""  # it follows the column's name
    has_strays: bool = False  # some values are not of its type, and are NULL


class Habits(NamedTuple):
    """How a sheet's other columns write what one column leaves open. Empty where they do not agree."""

    decimal_mark: str
    order: str  # "dmy" or "mdy"
    is_continental: bool  # semicolons part the cells where commas are for decimals

    @classmethod
    def of(cls, cells: Iterable[Cell], separator: str) -> "Habits":
        texts = {cell.value for cell in cells if isinstance(cell.value, str)}
        marks, orders = _decimal_marks(texts), _orders(texts)
        return cls(
            marks.pop() if len(marks) == 1 else "", orders.pop() if len(orders) == 1 else "", separator == ";"
        )


def typed(cells: Sequence[Cell], habits: Habits) -> Column:
    plain = [cell if cell.text.isascii() else _narrowed(cell) for cell in cells]
    missing = set(filter(is_missing, set(plain)))
    present = [cell for cell in plain if cell not in missing]
    if not any(_CODE.fullmatch(cell.text) for cell in set(present)):
        for read in (_dates, _numbers):
            if column := read(plain, present, habits):
                return column
    return _as_text(cells)


def is_figure(cell: Cell) -> bool:
    return isinstance(cell.value, float) or bool(_NUMBER.fullmatch(cell.text) or _DAY.fullmatch(cell.text))


def _narrowed(cell: Cell) -> Cell:
    """Japanese and Chinese keyboards type digits at full width."""
    return Cell(text := cell.text.translate(_FULL_WIDTH), text) if cell.value == cell.text else cell


def is_missing(cell: Cell) -> bool:
    return cell.value is None or (isinstance(cell.value, str) and bool(_MISSING.fullmatch(cell.value)))


def _as_text(cells: Sequence[Cell], doubt: str = "") -> Column:
    return Column("TEXT", [cell.text or None for cell in cells], doubt=doubt)


def _numbers(cells: Sequence[Cell], present: list[Cell], habits: Habits) -> Column | None:
    texts = dict.fromkeys(cell.value for cell in present if isinstance(cell.value, str))
    found = {text: match for text in texts if (match := _NUMBER.fullmatch(text))}
    if 2 * sum(isinstance(cell.value, float) or cell.value in found for cell in present) < max(
        len(present), 1
    ):
        return (
            _as_text(cells, "mixes numbers and words, so it is text")
            if found and len(found) * 5 > len(texts)
            else None
        )
    marks, doubts = _decimal_marks(found), []
    mark = next(iter(marks)) if len(marks) == 1 else habits.decimal_mark
    open_ones = [text for text, match in found.items() if len(set(_readings(match).values())) > 1]
    if open_ones and len(marks) > 1:
        return _as_text(
            cells, f"has both decimal points and decimal commas, so {open_ones[0]} is ambiguous: it is text"
        )
    if open_ones and not mark and (habits.is_continental or "," in open_ones[0]):
        mark = "," if habits.is_continental else "."
        reading = _readings(found[open_ones[0]])[mark]
        doubts.append(
            f"is ambiguous: {open_ones[0]} was read as {reading:.15g}, which the user should confirm"
        )
    known: dict[Cell, tuple[float, str]] = {}
    for cell in dict.fromkeys(present):
        if isinstance(cell.value, float):
            known[cell] = _as_shown(cell.value, cell.text)
        elif (match := found.get(cell.text)) and (readings := _readings(match)):
            unit = " ".join(filter(None, match.group("currency", "unit")))
            known[cell] = readings.get(mark or ".", next(iter(readings.values()))), unit
    if len(units := sorted({unit for _, unit in known.values() if unit})) > 1:
        return _as_text(cells, f"mixes units or labels ({', '.join(units[:5])}), so it is text")
    if not known:
        return None
    values = {cell: int(n) if n.is_integer() and abs(n) < 1e15 else n for cell, (n, _) in known.items()}
    kind = "INTEGER" if all(isinstance(each, int) for each in values.values()) else "REAL"
    return _column(kind, cells, present, values, doubts)._replace(unit="".join(units))


def _as_shown(value: float, text: str) -> tuple[float, str]:
    """Excel stores 12% as 0.12, and a time in days."""
    if "%" in text:
        return float(f"{value * 100:.15g}"), "%"
    return (float(f"{value * 24:.12g}"), "hours") if re.match(r"\d+:\d\d", text) else (value, "")


def _readings(number: re.Match[str]) -> dict[str, float]:
    """By each decimal mark with which it makes sense."""
    digits, readings = number["digits"], {}
    is_negative = any(sign not in (None, "+") for sign in number.group("sign", "second_sign", "last_sign"))
    for mark, form in _DIGITS.items():
        if form.fullmatch(digits):
            value = float(re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".") + (number["exponent"] or ""))
            if math.isfinite(value):
                readings[mark] = -value if is_negative else value
    return readings


def _decimal_marks(texts: Iterable[str]) -> set[str]:
    """Those that some number can only be read with."""
    numbers = filter(None, (_NUMBER.fullmatch(text) for text in texts if "." in text or "," in text))
    return {mark for each in numbers if len(readings := _readings(each)) == 1 for mark in readings}


def _dates(cells: Sequence[Cell], present: list[Cell], habits: Habits) -> Column | None:
    texts = dict.fromkeys(cell.value for cell in present if isinstance(cell.value, str))
    days = {text: readings for text in texts if (readings := _days(text))}
    if 2 * sum(cell.value in days for cell in present) <= len(present):
        return None
    orders = _orders(days)
    order = next(iter(orders)) if len(orders) == 1 else "" if orders else habits.order
    if not order and (open_ones := [text for text, each in days.items() if len(set(each.values())) > 1]):
        return _as_text(
            cells, f"is ambiguous, so it is text: in {open_ones[0]} the day or the month may be first"
        )
    chosen = {text: each.get(order) or next(iter(each.values())) for text, each in days.items()}
    values = {cell: chosen[str(cell.value)] for cell in present if cell.value in days}
    return _column("DATE", cells, present, values, [])


def _days(text: str) -> dict[str, str]:
    """In ISO form, by each order of day and month in which it makes sense."""
    days = {}
    if day := _DAY.fullmatch(text):
        a, b, c = day.group("a", "b", "c")
        if len(a) == 4:
            parts = {"": (a, b, c)}
        elif day["mark"] == ".":  # nobody puts the month first there, and 1.2.10 is a version
            parts = {"": (c, b, a)} if len(c) == 4 or len(a + b + c) == 6 else {}
        else:
            parts = {"dmy": (c, b, a), "mdy": (c, a, b)}
        for order, (year, month, number) in parts.items():
            with suppress(ValueError, OverflowError):
                full = int(year) if len(year) == 4 else datetime.datetime.strptime(year, "%y").year
                start = datetime.datetime(full, int(month), int(number))
                days[order] = _iso(_parsed(day["time"], start) if day["time"] else start)
    elif _NAMED_DAY.fullmatch(text):
        with suppress(ValueError, OverflowError):
            days[""] = _iso(_parsed(text))
    return days


def _parsed(text: str, day: datetime.datetime | None = None) -> datetime.datetime:
    from dateutil.parser import parse  # only a child process needs it

    return parse(text, default=day, dayfirst=True)


def _iso(time: datetime.datetime) -> str:
    return time.isoformat(" ").removesuffix(" 00:00:00")


def _orders(texts: Iterable[str]) -> set[str]:
    return {order for text in texts if len(days := _days(text)) == 1 for order in days if order}


def _column(
    kind: str, cells: Sequence[Cell], present: list[Cell], values: Mapping[Cell, Value], doubts: list[str]
) -> Column:
    if strays := [cell.text for cell in present if cell not in values]:
        examples = ", ".join(repr(each[:30]) for each in list(dict.fromkeys(strays))[:3])
        what = "dates" if kind == "DATE" else "numbers"
        doubts = [*doubts, f"is NULL in {len(strays):,} of its rows, which are not {what} ({examples})"]
    return Column(kind, [values.get(cell) for cell in cells], "", ", and ".join(doubts), bool(strays))
