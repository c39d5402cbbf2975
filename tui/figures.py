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


def about(tokens: int) -> str:
    """An estimated size."""
    return f"~{counted(tokens, 'token')}"


def joined(parts: Iterable[str]) -> str:
    return " · ".join(part for part in parts if part)
