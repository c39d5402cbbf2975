"""A conversation as a Reader sees it, with no model behind it."""

from dataclasses import dataclass, field

from agent.accounting.limits import Limits
from agent.embedding.embedder import Embedder
from agent.history.log import Log
from agent.retrieval.retriever import Retriever
from agent.settings import Choices


@dataclass
class Listening:
    log: Log = field(default_factory=Log)
    limits: Limits = field(default_factory=Limits)
    embedder: Embedder = field(default_factory=Embedder)
    choices: Choices = field(default_factory=lambda: Choices("compat:fake"))
    last_sent: tuple = ()


def reader(log=None, limit=None, **fields):
    """`limit` is the size of a recall."""
    return Retriever(Listening(log or Log(), Limits(chosen_ceiling=limit and limit * 6), **fields))
