"""How an amount of dollars is written, everywhere."""

from collections.abc import Iterable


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
