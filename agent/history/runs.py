"""The entries of spending caps and research runs. The fields are the stored format, as in entries.py."""

from dataclasses import dataclass
from typing import Literal

DELEGATE = "delegate"
MOST_TASKS = 8  # in one round
Unit = Literal["dollars", "tokens"]  # tokens, in and out, stand in where a price is unknown


@dataclass(frozen=True, slots=True)
class Cap:
    """The most that the open turn may spend, its workers included. A later one replaces it."""

    amount: float
    unit: Unit = "dollars"


@dataclass(frozen=True, slots=True)
class Reservation:
    """The most that the request which is leaving can cost. It counts against the cap until it is settled.

    The record that names it settles it, and a later reservation with its id replaces it. One that is never
    settled, because Satchel was killed, counts for good.
    """

    amount: float
    unit: Unit = "dollars"
    id: str = ""


@dataclass(frozen=True, slots=True)
class Research:
    """Makes the open turn a research run."""

    worker_model: str


@dataclass(frozen=True, slots=True)
class Task:
    worker: str  # w1, w2 and so on within the conversation
    call_id: str  # the lead's call whose result will carry the notes
    text: str
    share: float  # of the cap, in its unit
    origin: Literal["lead", "edited", "added"] = "lead"


@dataclass(frozen=True, slots=True)
class Delegation:
    """One round of a run: the tasks for the latest reply's calls, as the user approved them."""

    tasks: tuple[Task, ...]
