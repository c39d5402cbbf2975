"""Tells whether a figure that no source has is a rounding of one, or follows from two."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import permutations

from agent.text.amounts import Amount
from agent.text.units import units_differ

_MOST_INPUTS = 8  # among more, some pair gives any figure by chance


def is_rounding(wanted: Amount, found: Amount) -> bool:
    """Such as 200 for 199.8, or 1.2 million for 1,234,567. A year is never rounded."""
    exact = _number(found)
    if exact is None or wanted.is_year or units_differ(wanted.unit, found.unit):
        return False
    return _gives(exact, wanted, is_round=True) and abs(exact - Decimal(wanted.value)) <= exact / 10


def is_within(bound: Amount, found: Amount, is_above: bool) -> bool:
    """As 412 is, for "more than 400"."""
    exact, limit = _number(found), _number(bound)
    if not (exact and limit) or found.is_year != bound.is_year or units_differ(bound.unit, found.unit):
        return False
    return limit < exact < 2 * limit if is_above else limit / 2 < exact < limit


def is_share(one: Amount, other: Amount) -> bool:
    """87% and 0.87."""
    percentage, share = (one, other) if one.unit == "%" else (other, one)
    exact = _number(share)
    return percentage.unit == "%" and not share.unit and exact is not None and _gives(100 * exact, percentage)


def derivation(wanted: Amount, inputs: Sequence[Amount]) -> str:
    """Such as "82.3 − 80.0"; empty if there is none. The likeliest inputs come first."""
    numbers = {number: each for each in inputs if (number := _number(each)) and each.value != wanted.value}
    few = list(numbers.items())[:_MOST_INPUTS]
    for number, each in few:
        if is_share(wanted, each):
            return each.number + each.unit
        if wanted.unit == each.unit == "%" and _gives(100 - number, wanted):
            return f"100 − {each.number}"
    for (a, first), (b, second) in permutations(few, 2):
        if first.is_year == second.is_year and not wanted.is_year:
            for result, formula in _results(a, b, wanted, units_differ(first.unit, second.unit)):
                if _gives(result, wanted):
                    return formula.format(first.number, second.number)
    alike = [(number, each) for number, each in few if each.unit == wanted.unit and not each.is_year]
    total, terms = (
        sum((number for number, _ in alike), Decimal()),
        " + ".join(each.number for _, each in alike),
    )
    if len(alike) > 2 and _gives(total, wanted):
        return terms
    return f"({terms}) / {len(alike)}" if len(alike) > 1 and _gives(total / len(alike), wanted) else ""


def _results(a: Decimal, b: Decimal, wanted: Amount, are_unlike: bool) -> Iterator[tuple[Decimal, str]]:
    if not are_unlike:
        yield from ((a - b, "{} − {}"), (a + b, "{} + {}"))
    if wanted.unit == "%":
        yield from ((100 * a / b, "{} / {}"), (100 * abs(a - b) / b, "the change from {1} to {0}"))
    else:
        yield from ((a / b, "{} / {}"), (a * b, "{} × {}"))


def _gives(exact: Decimal, wanted: Amount, is_round: bool = False) -> bool:
    """To as many places as the figure has. If it `is_round`, its last zeros are no places."""
    if (number := _number(wanted)) is None:
        return False
    plain = Decimal(wanted.plain)
    place = int((plain.normalize() if is_round else plain).as_tuple().exponent) + wanted.scale
    return abs(exact - number) <= Decimal(5).scaleb(place - 1)


def _number(amount: Amount) -> Decimal | None:
    """None for a version, such as 3.11.7."""
    return Decimal(amount.value) if amount.value.replace(".", "", 1).isdecimal() else None
