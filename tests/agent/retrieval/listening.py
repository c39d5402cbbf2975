"""A conversation as a Reader sees it, with no model behind it."""

from dataclasses import dataclass, field

from agent.accounting.limits import Limits
from agent.embedding.meaning import Meaning
from agent.evidence.reader import Reader
from agent.history.log import Log
from agent.settings import Choices


@dataclass
class Listening:
    log: Log = field(default_factory=Log)
    limits: Limits = field(default_factory=Limits)
    meaning: Meaning = field(default_factory=Meaning)
    choices: Choices = field(default_factory=lambda: Choices("compat:fake"))
    last_sent: tuple = ()


def reader(log=None, limit=None, **fields):
    """`limit` is the size of a recall."""
    return Reader(Listening(log or Log(), Limits(chosen_ceiling=limit and limit * 6), **fields))
