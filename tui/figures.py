"""How numbers are written, everywhere. An estimate starts with `~`; a billed figure does not."""

import math
import time
from collections.abc import Iterable

from agent.errors import SatchelError


def compact(tokens: int) -> str:
    if tokens < 1_000:
        return str(tokens)
    if tokens < 999_500:
        return f"{tokens / 1_000:.3g}k"
    return f"{tokens / 1_000_000:.3g}M"


def dollars(cost: float | None, places: int = 0) -> str:
    """In a column, give every cost the same `places`, so that the points line up."""
    if cost is None:
        return "unknown"
    places = places or places_for([cost])
    return f"<${10**-places:.{places}f}" if cost and not round(cost, places) else f"${cost:,.{places}f}"


def places_for(costs: Iterable[float | None]) -> int:
    """Enough for the smallest of them, unless that would make the largest too long."""
    known = [cost for cost in costs if cost] or [1.0]
    wanted = 4 if min(known) < 0.01 else 3 if min(known) < 0.1 else 2
    return min(wanted, 4 if max(known) < 10 else 3 if max(known) < 100 else 2)


def amount_of_dollars(text: str) -> float:
    try:
        amount = float(text.strip().removeprefix("$"))
    except ValueError:
        amount = math.nan
    if not 0 <= amount < math.inf:
        raise SatchelError(f"{text[:40]!r} is not an amount of dollars.", "Write it as 0.50.")
    return amount


def share(part: float, whole: float) -> str:
    fraction = part / whole if whole else 0
    return f"{fraction:.1%}" if 0 < fraction < 0.01 else f"{fraction:.0%}"


def moment(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(parts: Iterable[str]) -> str:
    return " · ".join(part for part in parts if part)
