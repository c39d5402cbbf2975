"""Reads which turns a report is to hold."""

import re

from agent.errors import SatchelError
from agent.history.log import Log
from agent.history.turns import Turn

_PART = r"(\d{1,9}|last)(?:(-)(\d{1,9}|last)?)?"
_REMEDY = "Write them as 3, 2-4, 1,3,5-, last or all."


def chosen_turns(log: Log, text: str) -> list[Turn]:
    """In the order given, each once."""
    if not log.turns:
        raise SatchelError("This conversation has no turn yet.", "Ask a question first.")
    wanted = re.sub(r"\s*(?:[-–—]|\.\.)\s*", "-", text.lower()).replace("all", "1-")
    parts = re.findall(r"[^\s,;]+", wanted) or [wanted]
    numbers = dict.fromkeys(number for part in parts for number in _numbers(part, len(log.turns)))
    return [log.turns[number - 1] for number in numbers]


def _numbers(part: str, count: int) -> range:
    if not (found := re.fullmatch(_PART, part)):
        raise SatchelError(f"{part[:40]!r} does not name turns.", _REMEDY)
    ends = found[1], (found[3] or "last") if found[2] else found[1]
    first, last = (count if each == "last" else int(each) for each in ends)
    for number in (first, last):
        if not 1 <= number <= count:
            raise SatchelError(f"There is no turn {number}.", f"This conversation has {count}.")
    if first > last:
        raise SatchelError(f"Turns {part} run backwards.", _REMEDY)
    return range(first, last + 1)
