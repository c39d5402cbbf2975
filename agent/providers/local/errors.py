"""The failure after which another model is worth trying."""

from agent.errors import SatchelError


class Unavailable(SatchelError):
    """The hub cannot be reached, or will not hand this model over."""
