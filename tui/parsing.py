"""Reads values as people type them, on the command line and in slash commands."""

import re
from pathlib import Path

from agent.errors import SatchelError
from agent.providers.names import split

SMALLEST_BUDGET = 100
_AMOUNT = re.compile(
    r"(\d{1,3}(?:[,_ ]\d{3})+|\d{1,12})|(\d{1,9}(?:\.\d+)?) ?([km])", re.ASCII | re.IGNORECASE
)


def whole_number(text: str, least: int = 0) -> int:
    """Such as 20000, 20,000 or 20k."""
    match = _AMOUNT.fullmatch(text.strip())
    if not match:
        raise SatchelError(f"{text[:40]!r} is not a whole number.", "Write it as 20000, 20,000 or 20k.")
    digits, amount, unit = match.groups()
    number = int(re.sub(r"\D", "", digits)) if digits else round(float(amount) * 1000 ** (1 + (unit in "mM")))
    if number < least:
        raise SatchelError(f"{number:,} is too small.", f"Give at least {least:,}.")
    return number


def model_name(text: str) -> str:
    return ":".join(filter(None, split(text)))


def path_from(text: str) -> Path:
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise SatchelError(f"{text!r} names a user who does not exist.", "Give the whole path.") from None
