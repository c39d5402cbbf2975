"""Failures: one is shown to the user, and the other to the model."""


class SatchelError(Exception):
    """Something went wrong that the user can act on: what happened, and what to do about it."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause
        self.remedy = remedy


class ToolError(Exception):
    """A failure that the model is told about, so that it can try something else."""


class Crashed(ToolError):
    """A child process died at its work, which says little about the work."""


class NotRun(ToolError):
    """The call was refused before it could do anything."""


class Unavailable(SatchelError):
    """The model hub cannot be reached, or will not hand this model over. Another model is worth trying."""
